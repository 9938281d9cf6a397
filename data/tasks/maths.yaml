format: 1
title: Word problems and their solutions from GSM8K
source: Cobbe et al. 2021, under the MIT licence; see CREDITS.md.
dataset: maths.jsonl
text: "{text}"
max_tokens: 64
