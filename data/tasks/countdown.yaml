format: 1
title: Counting down
family: numbers and sequences
source: Written for modcirc. The corrupted prompt counts down from another number.
dataset: countdown.csv
pairs: {column: split}
