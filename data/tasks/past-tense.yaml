format: 1
title: The past tense of a verb
family: morphology
source: The verbs are from Hernandez et al. 2024; see CREDITS.md. The corrupted prompt has another verb.
dataset: past-tense.csv
pairs: {column: split}
