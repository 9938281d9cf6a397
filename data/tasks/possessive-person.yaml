format: 1
title: The possessive that matches the subject's person
family: reference
source: Written for modcirc. The corrupted prompt has another pronoun as its subject.
dataset: possessive-person.csv
pairs: {column: split}
