format: 1
title: The gender of a reflexive, from a noun
family: reference
source: Written for modcirc. The corrupted prompt has a noun of the other gender.
dataset: reflexive-gender.csv
pairs: {column: split}
