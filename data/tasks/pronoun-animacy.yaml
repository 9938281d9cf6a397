format: 1
title: A pronoun for a person or for a thing
family: reference
source: Written for modcirc. The corrupted prompt has a thing for a person, or the reverse.
dataset: pronoun-animacy.csv
pairs: {column: split}
