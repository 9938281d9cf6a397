format: 1
title: Subject-verb agreement across an attractor
family: syntax
source: After Linzen et al. 2016 (arXiv 1611.01368) and Finlayson et al. 2021 (arXiv 2106.06087). The corrupted prompt
  has the subject in the other number.
# The nouns are modcirc's own, and only "is" and "are" are scored. In the clean prompt the attractor always has the
# other number than the subject. Each noun, in both numbers, is one token in GPT-2, Pythia and SmolLM2.
dataset: subject-verb-agreement.csv
pairs: {evaluation: 112, discovery: 256}
templates:
  - clean: "The {singular} near the {attractor}s"
    corrupted: "The {plural} near the {attractor}s"
    correct: is
    incorrect: are
    group: singular
  - clean: "The {plural} near the {attractor}"
    corrupted: "The {singular} near the {attractor}"
    correct: are
    incorrect: is
    group: plural
  - clean: "The {singular} behind the {attractor}s"
    corrupted: "The {plural} behind the {attractor}s"
    correct: is
    incorrect: are
    group: singular
  - clean: "The {plural} behind the {attractor}"
    corrupted: "The {singular} behind the {attractor}"
    correct: are
    incorrect: is
    group: plural
  - clean: "The {singular} beside the {attractor}s"
    corrupted: "The {plural} beside the {attractor}s"
    correct: is
    incorrect: are
    group: singular
  - clean: "The {plural} beside the {attractor}"
    corrupted: "The {singular} beside the {attractor}"
    correct: are
    incorrect: is
    group: plural
  - clean: "The {singular} next to the {attractor}s"
    corrupted: "The {plural} next to the {attractor}s"
    correct: is
    incorrect: are
    group: singular
  - clean: "The {plural} next to the {attractor}"
    corrupted: "The {singular} next to the {attractor}"
    correct: are
    incorrect: is
    group: plural
