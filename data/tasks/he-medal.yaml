format: 1
title: What a medical abbreviation stands for
source: A task of He et al. 2025, in modcirc's wording. Data by Wen et al. 2020, courtesy of the U.S. National Library of Medicine.
# The paper calls this abstract classification; the dataset's labels are the abbreviations' meanings.
# The dataset's main branch is a script, which modcirc never runs. The download is several gigabytes.
dataset:
  hub: McGill-NLP/medal
  revision: refs/convert/parquet
  split: test[:5000]
  columns: {word_index: location}
choices:
  question: "Abstract: {text}\nWhat does {word} stand for?"
  word_index: word_index
pairs: {evaluation: 48, discovery: 48}
