format: 1
title: The preposition that a verb takes
family: syntax
source: Written for modcirc. The corrupted prompt has a verb that takes another preposition.
dataset: verb-preposition.csv
pairs: {column: split}
