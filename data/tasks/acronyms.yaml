format: 1
title: The third letter of an acronym
family: in-context copying
source: After García-Carrasco et al. 2024 (arXiv 2405.04156). The corrupted prompt has other words and their letters.
# The paper scores all three letters, each against the best of the other 25 capitals, and resamples the current word,
# the earlier words and the earlier letters separately. Here the three are resampled at once, and the third letter is
# scored against the corrupted prompt's. The nouns are modcirc's own. In GPT-2 each is two tokens, its capital and the
# rest, and each letter of the acronym is one.
dataset: acronyms.csv
join: none
clean: "The {words} ({letters}"
corrupted: "The {other_words} ({other_letters}"
correct: "{third}"
incorrect: "{other_third}"
pairs: {evaluation: 64, discovery: 64}
