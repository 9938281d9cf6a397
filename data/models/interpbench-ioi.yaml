format: 1
id: interpbench-ioi
title: InterpBench's IOI model, as MIB uses it
aliases: [interpbench]
layers: 6
heads: 4
d_model: 64
unavailable: Its weights are published in TransformerLens's own format, which transformers cannot load.
