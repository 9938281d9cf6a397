format: 1
title: The capital of a country
family: facts
source: The capitals are from dariusk/corpora; see CREDITS.md. The corrupted prompt has another country.
dataset: country-capital.csv
pairs: {column: split}
