format: 1
title: The ending that three examples give a verb
family: morphology
source: Written for modcirc. The corrupted prompt's examples have the other ending.
dataset: suffix-analogy.csv
pairs: {column: split}
