format: 1
title: The verdict of a short review
family: topic and sentiment
source: Written for modcirc. The corrupted prompt has an adjective of the opposite sentiment.
dataset: review-sentiment.csv
pairs: {column: split}
