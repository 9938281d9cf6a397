format: 1
title: Induction heads
model: olsson2022-models
task: induction
source:
  authors: Catherine Olsson and Nelson Elhage and Neel Nanda and others
  year: 2022
  title: In-context Learning and Induction Heads
  url: "https://arxiv.org/abs/2209.11895"
  checked: secondary
  via: elliottower/mechanistic-validity, claims/induction.yaml
view: role
role: induction
definition: >-
  An induction head completes A B ... A with B. On repeated random tokens it attends to the token that followed the
  current token's earlier occurrence (prefix matching), and raises that token's logit (copying).
evidence:
  - {kind: attention-pattern, checked: secondary, note: "Prefix-matching scores in 34 models."}
  - {kind: weights, checked: secondary, note: "A weight-level account for two-layer models."}
  - kind: training-dynamics
    checked: secondary
    note: "The heads form in the phase change in which in-context learning appears."
  - {kind: ablation, checked: secondary, note: "Heads are knocked out one at a time, in the 12 small models only."}
notes: >-
  The paper gives no heads of GPT-2 Small, although such lists are often credited to it. Previous-token heads feed the
  induction heads through their keys.
