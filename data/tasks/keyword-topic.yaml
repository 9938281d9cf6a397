format: 1
title: The topic of three words
family: topic and sentiment
source: Written for modcirc. The corrupted prompt has words from another topic.
dataset: keyword-topic.csv
pairs: {column: split}
