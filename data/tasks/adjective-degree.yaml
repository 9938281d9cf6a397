format: 1
title: The comparative or superlative of an adjective
family: morphology
source: The adjectives are from Hernandez et al. 2024; see CREDITS.md. The corrupted prompt calls for the other degree.
dataset: adjective-degree.csv
pairs: {column: split}
