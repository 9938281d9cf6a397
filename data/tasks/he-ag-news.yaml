format: 1
title: The topic of a news item
source: A task of He et al. 2025, in modcirc's wording. Data by Zhang et al. 2015, for non-commercial use.
dataset:
  hub: fancyzhx/ag_news
  split: test
choices:
  question: "News: {text}\nWhat is the topic?"
  names: {Sci/Tech: Technology}
pairs: {evaluation: 48, discovery: 48}
