format: 1
title: Subject-verb agreement across a relative clause
family: syntax
source: Written for modcirc. The corrupted prompt has the subject in the other number.
dataset: relative-clause-agreement.csv
pairs: {column: split}
