format: 1
title: The setting that goes with a job
family: topic and sentiment
source: Written for modcirc. The corrupted prompt has a job that is done elsewhere.
dataset: job-workplace.csv
pairs: {column: split}
