format: 1
title: The diagnosis for a description of symptoms
source: A task of He et al. 2025, in modcirc's wording. Data by Gretel.ai 2022.
dataset:
  hub: gretelai/symptom_to_diagnosis
  split: test
  columns: {text: input_text, label: output_text}
choices:
  question: "Patient: {text}\nWhat is the diagnosis?"
pairs: {evaluation: 48, discovery: 48}
