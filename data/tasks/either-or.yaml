format: 1
title: The second half of either-or and neither-nor
family: syntax
source: Written for modcirc. The corrupted prompt has the other conjunction.
dataset: either-or.csv
pairs: {column: split}
