format: 1
title: The city that a person was said to live in
family: in-context copying
source: Written for modcirc. The corrupted prompt gives the person another city.
dataset: attribute-recall.csv
pairs: {column: split}
