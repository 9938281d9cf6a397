format: 1
title: Closing the bracket that is open
family: syntax
source: Written for modcirc. The corrupted prompt opens the other kind of bracket.
dataset: bracket-closing.csv
join: none
pairs: {column: split}
