format: 1
title: The value of a key that was listed
family: in-context copying
source: Written for modcirc. The corrupted prompt asks for another of the three keys.
dataset: key-value-lookup.csv
pairs: {column: split}
