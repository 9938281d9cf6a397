format: 1
title: "Sequence continuation: number words"
family: numbers and sequences
source: After Lan et al. 2024 (arXiv 2311.04131). The corrupted prompt has random members of the sequence.
# The names and things are modcirc's own. Twelve members give only eight runs, so the splits share runs and differ in
# the other words. The last two random members are never consecutive.
dataset: number-words.csv
clean: "{a} {verb} in {first}. {b} {verb} in {second}. {c} {verb} in {third}. {d} {verb} in {last}. {e} {verb} in"
corrupted: "{a} {verb} in {random1}. {b} {verb} in {random2}. {c} {verb} in {random3}. {d} {verb} in {random4}. {e} {verb} in"
correct: "{next}"
incorrect: "{last}"
pairs: {evaluation: 64, discovery: 64}
