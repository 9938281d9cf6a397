format: 1
id: google/gemma-2-2b
title: Gemma 2 2B
aliases: [gemma-2-2b, gemma2]
revision: c5ebcd40d208330abc697524c919956e692655cf
layers: 26
heads: 8
d_model: 2304
d_mlp: 9216
