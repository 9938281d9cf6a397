"""Many prompts as one run of tokens with no padding, and attention within each prompt.

Every layer but attention treats tokens alike, so it sees a tensor [replicas, tokens, width]. Attention gathers the
tokens into rows. A row's queries are the tokens that it added; its keys are those and all that came before them, which
may belong to another row or to a `Memory` that an earlier run left. Shared prefixes are thus computed once.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AttentionInterface

ATTENTION = "modcirc"
Memory = list[tuple[Tensor, Tensor]]
"""For each layer, the keys and values of earlier tokens, as [1, tokens, heads, width]."""


class Packer:
    """Hands out a slot to each new token. Slots below `first` belong to the memory."""

    def __init__(self, first: int = 0) -> None:
        self.first = first
        self.positions: list[int] = []
        self._rows: list[tuple[list[int], int]] = []
        self._children: dict[tuple[int, int], int] = {}

    def extend(self, before: list[int], count: int) -> list[int]:
        """The slots `before`, followed by `count` new ones."""
        start = self.first + len(self.positions)
        slots = [*before, *range(start, start + count)]
        if count:
            self.positions += range(len(before), len(slots))
            self._rows.append((slots, count))
        return slots

    def share(self, before: list[int], tokens: Sequence[int]) -> tuple[list[int], Sequence[int]]:
        """Like `extend`, but reuses the slots of equal continuations. Also gives the tokens that were new."""
        slots, known = list(before), 0
        while known < len(tokens) and (step := (slots[-1] if slots else -1, tokens[known])) in self._children:
            slots.append(self._children[step])
            known += 1
        slots = self.extend(slots, len(tokens) - known)
        for at, token in enumerate(tokens[known:], start=len(before) + known):
            self._children[slots[at - 1] if at else -1, token] = slots[at]
        return slots, tokens[known:]

    def packing(self, device: torch.device) -> "Packing":
        most_keys, most_queries = max(len(slots) for slots, _ in self._rows), max(count for _, count in self._rows)
        keys = np.zeros((len(self._rows), most_keys), np.int64)
        queries = np.zeros((len(self._rows), most_queries), np.int64)
        unpad: list[int] = []
        for row, (slots, count) in enumerate(self._rows):
            keys[row, : len(slots)] = slots
            queries[row] = slots[-1] - self.first
            queries[row, :count] = np.subtract(slots[-count:], self.first)
            unpad += range(row * most_queries, row * most_queries + count)
        tensor = partial(torch.as_tensor, device=device)
        return Packing(tensor(self.positions), tensor(keys), tensor(queries), tensor(unpad))


@dataclass(frozen=True)
class Packing:
    positions: Tensor
    keys: Tensor
    queries: Tensor
    unpad: Tensor
    _masks: dict[int | None, Tensor] = field(default_factory=dict)
    _copies: dict[torch.device, "Packing"] = field(default_factory=dict)

    def on(self, device: torch.device) -> "Packing":
        if device != self.keys.device and device not in self._copies:
            to = partial(torch.as_tensor, device=device)
            self._copies[device] = Packing(to(self.positions), to(self.keys), to(self.queries), to(self.unpad))
        return self._copies.get(device, self)

    def mask(self, window: int | None) -> Tensor:
        """Additive, as [rows, 1, queries, keys]. A key's place in its row is its position, so padding lies ahead."""
        if window not in self._masks:
            back = self.positions[self.queries][:, None, :, None] - torch.arange(self.keys.shape[1]).to(self.keys)
            seen = (back >= 0) & (back < window) if window else back >= 0
            self._masks[window] = torch.where(seen, 0.0, -torch.inf)
        return self._masks[window]

    def attend(
        self, q: Tensor, k: Tensor, v: Tensor, scale: float | None, window: int | None, cap: float | None
    ) -> Tensor:
        """All tensors are [replicas, tokens, heads, width]."""
        replicas = q.shape[0]
        q, k, v = _rows(q, self.queries), _rows(k, self.keys), _rows(v, self.keys)
        mask = self.mask(window).to(q.dtype).repeat(replicas, 1, 1, 1)
        if cap:
            k, v = (x.repeat_interleave(q.shape[1] // k.shape[1], dim=1) for x in (k, v))
            scores = torch.tanh(q @ k.mT * (scale or q.shape[-1] ** -0.5) / cap) * cap
            mixed = (scores + mask).softmax(-1) @ v
        else:
            mixed = torch.nn.functional.scaled_dot_product_attention(
                q, k, v, mask, scale=scale, enable_gqa=q.shape[1] != k.shape[1]
            )
        return mixed.transpose(1, 2).reshape(replicas, -1, q.shape[1], v.shape[-1]).index_select(1, self.unpad)


def _rows(tokens: Tensor, slots: Tensor) -> Tensor:
    """[replicas, tokens, heads, width] as [replicas × rows, heads, slots, width]."""
    return tokens.index_select(1, slots.flatten()).reshape(-1, slots.shape[1], *tokens.shape[2:]).transpose(1, 2)


def _attention(module: Any, q: Tensor, k: Tensor, v: Tensor, *_: Any, **kwargs: Any) -> tuple[Tensor, None]:
    q, k, v = (x.transpose(1, 2) for x in (q, k, v))
    options = (kwargs.get(name) for name in ("scaling", "sliding_window", "softcap"))
    return kwargs["modcirc_attend"](q, k, v, *options), None


AttentionInterface.register(ATTENTION, _attention)
