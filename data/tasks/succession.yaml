format: 1
title: The next member of an ordered list
family: numbers and sequences
source: After Gould et al. 2024 (arXiv 2312.09230). The corrupted prompt has another run from the same list.
# The paper scores heads from their weights, one token at a time, so the prompts and the corruption are modcirc's own.
# Each member is one token in Pythia. The lists give 96 runs.
dataset: succession.csv
clean: "Order: {run},"
corrupted: "Order: {other_run},"
correct: "{next}"
incorrect: "{other_next}"
pairs: {evaluation: 64, discovery: 32}
