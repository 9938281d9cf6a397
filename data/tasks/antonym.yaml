format: 1
title: The opposite of a word
family: facts
source: Written for modcirc. The corrupted prompt has an unrelated word.
dataset: antonym.csv
pairs: {column: split}
