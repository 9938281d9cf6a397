format: 1
title: The polarity of an opinion
source: A task of He et al. 2025, in modcirc's wording. Data by Wiebe et al. 2005.
# The data has two labels. The third option, neutral, is never right.
dataset:
  hub: jxm/mpqa
  split: test
  columns: {text: sentence}
choices:
  question: "Phrase: {text}\nWhat is its sentiment?"
  names: {"0": negative, "1": positive}
  also: [neutral]
pairs: {evaluation: 48, discovery: 48}
