format: 1
title: The position signal as attention-output features
model: openai-community/gpt2
task: ioi
source:
  authors: Connor Kissane and Robert Krzyzanowski and Joseph Bloom and Arthur Conmy and Neel Nanda
  year: 2024
  title: Interpreting Attention Layer Outputs with Sparse Autoencoders
  url: "https://arxiv.org/abs/2406.17759"
  checked: primary
  via: ckkissane/attention-output-saes, ioi_circuit_analysis.py
view: feature
site: {at: heads, layers: [5], position: S2}
variable: whether the repeated name stood before or after "and"
pairs: ioi-name-order
dictionary: ckkissane/attn-saes-gpt2-small-all-layers, the layer 5 sparse autoencoder of 49,152 features
evidence:
  - {kind: ablation, checked: primary, note: "Each live feature is zero-ablated in turn."}
  - kind: activation-patching
    checked: primary
    note: "The attention outputs of layers 5 and 6 are patched from prompts with 'alongside' for 'and'."
notes: >-
  The feature ids were not found. The patching tests the variable on whole layers, not on the features. The pairs
  are modcirc's choice: swapping the two names moves the repeated one across "and".
