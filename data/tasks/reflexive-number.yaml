format: 1
title: The number of a reflexive
family: reference
source: Written for modcirc. The corrupted prompt has the subject in the other number.
dataset: reflexive-number.csv
pairs: {column: split}
