format: 1
title: Negotiation dialogues from CaSiNo
source: Chawla et al. 2021, under CC BY 4.0; see CREDITS.md.
dataset: dialogue.jsonl
text: "{text}"
max_tokens: 64
