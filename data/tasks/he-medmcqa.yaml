format: 1
title: Medical entrance exam questions
source: A task of He et al. 2025, in modcirc's wording. Data by Pal et al. 2022 (MIT).
# Two of a question's three wrong options are kept. The test split has no labels.
dataset:
  hub: openlifescienceai/medmcqa
  split: validation
  columns: {options: [opa, opb, opc, opd], label: cop}
choices:
  question: "Question: {question}"
  options: options
  label_is_letter: true
  cut: false
pairs: {evaluation: 48, discovery: 48}
