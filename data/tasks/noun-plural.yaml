format: 1
title: The number of a noun that was just named
family: morphology
source: Written for modcirc. The corrupted prompt has "one" for a larger number, or the reverse.
dataset: noun-plural.csv
pairs: {column: split}
