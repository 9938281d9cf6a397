format: 1
title: The surname of a person who was named before
family: in-context copying
source: Written for modcirc. The corrupted prompt ends in the other person's first name.
dataset: surname-recall.csv
pairs: {column: split}
