format: 1
title: The condition that an abstract is about
source: A task of He et al. 2025, in modcirc's wording. Data by Schopf et al. 2023 (CC BY-SA 3.0).
dataset:
  hub: TimSchopf/medical_abstracts
  split: test
  columns: {text: medical_abstract, label: condition_label}
choices:
  question: "Abstract: {text}\nWhat is it about?"
  names:
    "1": neoplasms
    "2": digestive system diseases
    "3": nervous system diseases
    "4": cardiovascular diseases
    "5": general pathological conditions
pairs: {evaluation: 48, discovery: 48}
