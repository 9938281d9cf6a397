format: 1
title: The start year in the residual stream
model: openai-community/gpt2
task: greater-than
origin: discovered
view: subspace
site: {at: residual-mid, layers: [9], position: END}
variable: the last two digits of the start year
dimensions: 4
notes: >-
  It checks, on a second task, the thresholds that were chosen on IOI. The site is the first after all the heads that Hanna
  et al. name. Site and size were set before the fit.
