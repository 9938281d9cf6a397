format: 1
title: Which abstract is an article's own
source: A task of He et al. 2025, in modcirc's wording. Data by Cohan et al. 2018.
# Only the openings of the article and of three abstracts are shown.
dataset:
  hub: ccdv/pubmed-summarization
  config: section
  split: test
choices:
  question: "Article: {article}\nHow does its summary begin?"
  label: abstract
  most_option_words: 16
pairs: {evaluation: 48, discovery: 48}
