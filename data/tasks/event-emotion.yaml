format: 1
title: How an event makes someone feel
family: topic and sentiment
source: Written for modcirc. The corrupted prompt has an event of the opposite sentiment.
dataset: event-emotion.csv
pairs: {column: split}
