"""The only code that touches a model or a tokenizer. Most modules in here load torch, so import them late."""
