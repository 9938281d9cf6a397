format: 1
title: Sparse autoencoder features of the IOI heads
model: openai-community/gpt2
task: ioi
source:
  authors: Aleksandar Makelov and Georg Lange and Neel Nanda
  year: 2024
  title: Towards Principled Evaluations of Sparse Autoencoders for Interpretability and Control
  url: "https://arxiv.org/abs/2405.08366"
  checked: primary
  via: amakelov/sae, circuit_utils.py
view: feature
site: {at: heads, layers: [7, 8], position: END}
variable: the indirect object's name, the subject's name, and their order
pairs: ioi-name-order
dictionary: sparse autoencoders for the queries, keys, values and outputs of the IOI heads, trained on IOI or OpenWebText
evidence:
  - {kind: correlation, checked: primary, note: "Features are matched to the three attributes by F1 score."}
  - kind: faithfulness
    checked: primary
    note: "Keeping only the features with F1 of 0.6 or more often preserves much of the performance."
  - {kind: necessity, checked: primary, note: "Removing those features often degrades it."}
  - kind: interchange
    outcome: inconclusive
    checked: primary
    note: "Edits control the order, but the indirect object only a little; unclear for the subject. Supervised features do better."
notes: >-
  The claim spans many sites, and no feature ids were found. The interventions are those on autoencoders trained on
  IOI; the OpenWebText ones do worse. In a later version, gated and top-k autoencoders come close to the supervised
  features. The site and pairs given here are one part of the claim, chosen by modcirc: the order of the names, in the
  outputs of the S-inhibition heads' layers. The authors train one autoencoder for each head.
