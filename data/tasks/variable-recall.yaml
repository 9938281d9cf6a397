format: 1
title: The argument of a function, used in its body
family: in-context copying
source: Written for modcirc. The corrupted prompt names the argument differently.
dataset: variable-recall.csv
pairs: {column: split}
