format: 1
title: Yes, no or maybe to a research question
source: Not among the tasks of He et al. 2025, but in their form. Data by Jin et al. 2019 (MIT).
# The abstract's conclusion is shown, which states the answer. Its other parts do not fit in so few words.
dataset:
  hub: qiaojin/PubMedQA
  config: pqa_labeled
  columns: {conclusion: long_answer, label: final_decision}
choices:
  question: "Finding: {conclusion}\nQuestion: {question}"
  cut: false
pairs: {evaluation: 48, discovery: 48}
