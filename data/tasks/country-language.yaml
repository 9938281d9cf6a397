format: 1
title: The language of a country
family: facts
source: Written for modcirc. The corrupted prompt has a country with another language.
dataset: country-language.csv
pairs: {column: split}
