format: 1
title: The form of a verb after an auxiliary
family: syntax
source: Written for modcirc. The corrupted prompt has "has" or "had" for a modal, or the reverse.
dataset: auxiliary-verb-form.csv
pairs: {column: split}
