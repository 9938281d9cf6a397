"""A variable that the tiny GPT-2 holds in one direction: whether the last word is a or b."""

import torch

from tests import tiny


@torch.no_grad()
def last_word_pairs():
    """32 prompts that end in a, as ids, and the two answers that b in its place turns over most often."""
    model, words = tiny.model("gpt2"), torch.randint(4, 28, (32, 2), generator=torch.Generator().manual_seed(0))
    clean = torch.cat([torch.zeros(32, 1), words, torch.full((32, 1), 2)], 1).long()
    a, b = (model(ids).logits[:, -1, 2:] for ids in (clean, clean + (clean == 2)))
    turns = ((a[:, :, None] > a[:, None]) & (b[:, :, None] < b[:, None])).sum(0)
    return clean, [index + 2 for index in divmod(int(turns.argmax()), 26)]
