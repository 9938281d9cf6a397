format: 1
title: Determiner-noun agreement across an adjective
family: syntax
source: Written for modcirc. The corrupted prompt has the determiner in the other number.
dataset: determiner-agreement.csv
pairs: {column: split}
