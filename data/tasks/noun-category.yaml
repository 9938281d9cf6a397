format: 1
title: The category of a noun
family: facts
source: Written for modcirc. The corrupted prompt has a noun of another category.
dataset: noun-category.csv
pairs: {column: split}
