format: 1
title: The kind of answer that a question asks for
source: A task of He et al. 2025, in modcirc's wording. Data by Voorhees and Tice 2000, labelled by Li and Roth 2002.
# The dataset's main branch is a script, which modcirc never runs.
dataset:
  hub: CogComp/trec
  revision: refs/convert/parquet
  split: test
  columns: {label: coarse_label}
choices:
  question: "Question: {text}\nWhat kind of answer does it ask for?"
  names: {ABBR: abbreviation, DESC: description, ENTY: entity, HUM: human, LOC: location, NUM: number}
pairs: {evaluation: 48, discovery: 48}
