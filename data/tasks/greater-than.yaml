format: 1
title: Greater-than on years
family: numbers and sequences
source: Hanna et al. 2023 (arXiv 2305.00586). The rows are from hannamw/EAP-IG; see CREDITS.md.
metric: probability-difference
dataset: greater-than.csv
clean: "The {noun} lasted from the year {century}{yy} to the year {century}"
corrupted: "The {noun} lasted from the year {century}01 to the year {century}"
correct: {digits: 2, above: "{yy}"}
incorrect: {digits: 2, up_to: "{yy}"}
pairs: {evaluation: 112, discovery: 256}
positions:
  YY: yy
