format: 1
title: The next day of the week
family: numbers and sequences
source: Written for modcirc. The corrupted prompt has two other days. Both splits use all seven.
dataset: next-weekday.csv
pairs: {column: split}
