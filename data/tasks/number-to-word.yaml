format: 1
title: A numeral in words
family: numbers and sequences
source: Written for modcirc. The corrupted prompt has another numeral.
dataset: number-to-word.csv
pairs: {column: split}
