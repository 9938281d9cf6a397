format: 1
title: Indirect object identification in GPT-2 Small
model: openai-community/gpt2
behaviour: [ioi]
members:
  tasks: [ioi]
  overlapping: [wang2023-ioi]
  vocabularies: [gpt2-small-modules]
related: [merullo2024-ioi, tigges2024-ioi, franco2026-ioi-pythia]
open_questions:
  - question: ABBA and BABA prompts give different circuits, so IOI may not have a single one.
    source: {authors: Franco et al., year: 2026, url: "https://arxiv.org/abs/2602.13483", checked: secondary}
