format: 1
title: A word's part of speech
source: A task of He et al. 2025, in modcirc's wording. Data by Silveira et al. 2014 (UD English EWT, CC BY-SA 4.0).
# The paper does not say what it asks of the treebank.
dataset:
  hub: universal-dependencies/universal_dependencies
  config: en_ewt
  split: test
  columns: {text: tokens, word: tokens, label: upos}
choices:
  question: "Sentence: {text}\nWhat part of speech is the word {word} here?"
  word: word
  names:
    ADJ: adjective
    ADP: preposition
    ADV: adverb
    AUX: auxiliary
    CCONJ: coordinating conjunction
    DET: determiner
    INTJ: interjection
    NOUN: noun
    NUM: numeral
    PART: particle
    PRON: pronoun
    PROPN: proper noun
    PUNCT: punctuation
    SCONJ: subordinating conjunction
    SYM: symbol
    VERB: verb
    X: other
pairs: {evaluation: 48, discovery: 48}
