"""The nodes of He et al. (2025): attention heads and three kinds of neuron, numbered layer by layer."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modcirc.claims.components import Component, head
from modcirc.claims.models import Model
from modcirc.errors import InputError

Numbers = NDArray[np.intp]


class NodeKind(IntEnum):
    """In the order in which a layer runs them. The name is the letter in a node's name."""

    H = 0
    """An attention head."""
    O = 1  # noqa: E741
    """An attention-output neuron: one dimension of what the layer's heads write together."""
    N = 2
    """An MLP input neuron: a hidden unit, after its activation function."""
    D = 3
    """An MLP output neuron: one dimension of what the MLP writes."""


KIND_NAMES = ("head", "attention-output neuron", "MLP input neuron", "MLP output neuron")


class Node(NamedTuple):
    layer: int
    kind: NodeKind
    unit: int

    def __str__(self) -> str:
        return f"L{self.layer}{self.kind.name}{self.unit}"


def parse_node(text: str) -> Node:
    if match := re.fullmatch(r"L(\d{1,4})([HOND])(\d{1,7})", text):
        return Node(int(match[1]), NodeKind[match[2]], int(match[3]))
    raise InputError(f"{text!r} is not a node. Write L3H4, L3O42, L3N42 or L3D42.")


def heads_among(nodes: Iterable[Node]) -> frozenset[Component]:
    return frozenset(head(node.layer, node.unit) for node in nodes if node.kind is NodeKind.H)


@dataclass(frozen=True)
class Nodes:
    """All of a model's nodes. Code passes their numbers around, and files hold their names."""

    model: Model

    @cached_property
    def widths(self) -> Numbers:
        """How many of each kind a layer has."""
        return np.array([self.model.heads, self.model.d_model, self.model.d_mlp or 0, self.model.d_model])

    @cached_property
    def _starts(self) -> Numbers:
        return np.concatenate([[0], self.widths.cumsum()])

    def __len__(self) -> int:
        return self.model.layers * int(self._starts[-1])

    def places(self, numbers: Numbers) -> tuple[Numbers, Numbers, Numbers]:
        """Each one's layer, kind and unit."""
        layers, within = np.divmod(numbers, self._starts[-1])
        kinds = np.searchsorted(self._starts, within, side="right") - 1
        return layers, kinds, within - self._starts[kinds]

    def named(self, numbers: Numbers) -> list[Node]:
        return [Node(layer, NodeKind(kind), unit) for layer, kind, unit in np.transpose(self.places(numbers)).tolist()]

    def numbers(self, nodes: Iterable[Node]) -> Numbers:
        return np.array([n.layer * self._starts[-1] + self._starts[n.kind] + n.unit for n in nodes], np.intp)

    def holds(self, node: Node) -> bool:
        return bool(node.layer < self.model.layers and node.unit < self.widths[node.kind])

    def flows(self, numbers: Numbers) -> NDArray[np.bool_]:
        """[sources, targets]: where one feeds the other directly.

        Heads and MLP input neurons read the residual stream, so all that ran before feeds them. An output neuron reads
        only its own layer's heads or hidden units.
        """
        layers, kinds, _ = self.places(numbers)
        stages = 2 * layers + (kinds >= NodeKind.N)
        order = layers if self.model.parallel else stages
        reads = kinds % 2 == 0
        flows: NDArray[np.bool_] = np.where(reads, order[:, None] < order, (stages[:, None] == stages) & reads[:, None])
        return flows
