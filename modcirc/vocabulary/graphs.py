"""Graphs over a model's nodes, and the reusable subgraphs that tasks share (He et al., section 4.3.1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from modcirc.claims.nodes import Numbers
from modcirc.claims.spaces import Mask
from modcirc.measurements.sampling import Floats


@dataclass(frozen=True)
class Graph:
    """A node's *place* is its index in `numbers`, which ascend."""

    numbers: Numbers
    edges: Mask
    """[sources, targets]"""

    def __len__(self) -> int:
        return len(self.numbers)

    @cached_property
    def neighbours(self) -> Mask:
        return self.edges | self.edges.T

    def places(self, numbers: Numbers) -> Numbers:
        return np.searchsorted(self.numbers, numbers)

    def among(self, places: Numbers) -> "Graph":
        return Graph(self.numbers[places], self.edges[np.ix_(places, places)])

    def __and__(self, other: "Graph") -> "Graph":
        """The edges that both have, and their ends."""
        numbers, here, there = np.intersect1d(self.numbers, other.numbers, return_indices=True)
        shared = Graph(numbers, self.among(here).edges & other.among(there).edges)
        return shared.among(np.flatnonzero(shared.neighbours.any(0)))

    @cached_property
    def hops(self) -> Floats:
        """[places, places], whichever way the edges point. Infinite between components."""
        hops: Floats = np.full(self.edges.shape, np.inf)
        reached, steps, neighbours = np.eye(len(self), dtype=bool), 0, self.neighbours.astype(np.float32)
        while reached.any():  # From all nodes at once: on these dense graphs, far quicker than networkx.
            hops[reached], steps = steps, steps + 1
            reached = (reached @ neighbours > 0) & np.isinf(hops)
        return hops

    def is_connected(self, members: Mask) -> bool:
        return bool(self._reached(members).sum() == members.sum())

    def pieces(self, members: Mask | None = None) -> list[Numbers]:
        """The places of each weakly connected component of some members, by default of all."""
        left, found = np.ones(len(self), bool) if members is None else members.copy(), []
        while left.any():
            found.append(np.flatnonzero(reached := self._reached(left)))
            left &= ~reached
        return found

    def _reached(self, members: Mask) -> Mask:
        """From the first member. The partitioners ask this at every step, so it builds no networkx graph."""
        reached, size = np.zeros_like(members), 0
        reached[members.argmax()] = True
        while size < (size := int(reached.sum())):
            reached |= self.neighbours[reached].any(0) & members
        return reached


def reusable_subgraphs(subgraphs: Sequence[Graph], shared_by: int = 2) -> list[Graph]:
    """What each pair of tasks shares, where that is more than single nodes.

    Among many tasks, any two share some nodes by accident. So a node must be in `shared_by` of them, or in a quarter.
    """
    numbers, counts = np.unique(np.concatenate([graph.numbers for graph in subgraphs]), return_counts=True)
    common = numbers[counts >= min(shared_by, len(subgraphs) / 4)]
    kept = [graph.among(np.flatnonzero(np.isin(graph.numbers, common))) for graph in subgraphs]
    return [shared for a, b in combinations(kept, 2) if len(shared := a & b)]


def union(graphs: Sequence[Graph]) -> Graph:
    numbers = np.unique(np.concatenate([np.zeros(0, np.intp), *(graph.numbers for graph in graphs)]))
    whole = Graph(numbers, np.zeros((len(numbers), len(numbers)), bool))
    for graph in graphs:
        places = whole.places(graph.numbers)
        whole.edges[np.ix_(places, places)] |= graph.edges
    return whole
