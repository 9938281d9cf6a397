format: 1
title: Python functions from HumanEval
source: Chen et al. 2021, under the MIT licence; see CREDITS.md.
dataset: code.jsonl
text: "{text}"
max_tokens: 64
