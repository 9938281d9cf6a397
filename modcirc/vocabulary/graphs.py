"""Graphs over a model's nodes, and the reusable subgraphs that tasks share (He et al., section 4.3.1)."""

from collections.abc import Iterator, Sequence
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
        return self.count_pieces(members) <= 1

    def count_pieces(self, members: Mask) -> int:
        return sum(1 for _ in self._pieces(members))

    def pieces(self, members: Mask | None = None) -> list[Numbers]:
        """The places of each weakly connected component of some members, by default of all."""
        return [np.sort(piece) for piece in self._pieces(np.ones(len(self), bool) if members is None else members)]

    @cached_property
    def _adjacent(self) -> list[set[int]]:
        return [set(np.flatnonzero(row).tolist()) for row in self.neighbours]

    def _pieces(self, members: Mask) -> Iterator[list[int]]:
        """The partitioners ask this of a few members at every step, so it builds no networkx graph."""
        left = set(members.nonzero()[0].tolist())
        while left:
            left.remove(first := min(left))
            for place in (piece := [first]):
                piece += (near := left & self._adjacent[place])
                left -= near
            yield piece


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
