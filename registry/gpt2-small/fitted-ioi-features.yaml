format: 1
title: Name position as features of the residual stream
model: openai-community/gpt2
task: ioi
origin: discovered
view: feature
site: {at: residual, layers: [8], position: END}
variable: whether the indirect object is the first or the second name
pairs: ioi-name-order
dictionary: a small one that modcirc trains
notes: >-
  No published feature claim shares a site with a published subspace. This one lies at the site of
  makelov2023-ioi-residual, for the comparison that Tower (2026, section 8.2) proposes.
