format: 1
title: The sport of an athlete
family: facts
source: Written for modcirc. The corrupted prompt has an athlete of another sport.
dataset: athlete-sport.csv
pairs: {column: split}
