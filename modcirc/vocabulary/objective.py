"""What a partitioner minimises (He et al., section 4.3.4): Σ locality + λ / (1 + composability).

The default recipe adds the reusability that the paper leaves out, as a weight × the share of nodes not reused.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modcirc.claims.nodes import Numbers
from modcirc.claims.spaces import Mask
from modcirc.conventions import COMPOSABILITY_WEIGHT
from modcirc.measurements.sampling import Floats
from modcirc.vocabulary.graphs import Graph
from modcirc.vocabulary.information import composability, feeding, kernels, mutual_information

EMPTY = np.iinfo(np.intp).max
"""An unused slot. It sorts last."""


def slots_of(members: Mask) -> Numbers:
    """Each module's places in a padded row, so that the work grows with its size and not with the graph's."""
    modules, places = np.divmod(np.flatnonzero(members), members.shape[1])
    sizes = np.bincount(modules, minlength=len(members))
    slots = np.full((len(members), sizes.max(initial=0)), EMPTY)
    slots[np.arange(slots.shape[1]) < sizes[:, None]] = places
    return slots


@dataclass(frozen=True)
class Features:
    """Of some nodes."""

    semantic: Floats
    """[nodes, size]"""
    grid: Floats
    """[nodes, 2]: the layer, and the position within it from 0 to 1."""

    @cached_property
    def joined(self) -> Floats:
        """Both, each with a total variance of 1."""
        parts = [part - part.mean(0) for part in (self.semantic, self.grid)]
        return np.hstack([part / max(np.sqrt(part.var(0).sum()), 1e-12) for part in parts])

    @cached_property
    def distances(self) -> Floats:
        """[2, nodes, nodes]: semantic, then physical. As in the paper, the second counts only layers."""
        squares = np.square(self.semantic).sum(1)
        semantic = np.sqrt(np.maximum(squares[:, None] + squares - 2 * self.semantic @ self.semantic.T, 0))
        np.fill_diagonal(semantic, 0)
        return np.stack([semantic, np.abs(self.grid[:, :1] - self.grid[:, 0])])

    @cached_property
    def _totals(self) -> Floats:
        totals: Floats = self.distances.sum(2)
        return totals

    def locality(self, slots: Numbers) -> Floats:
        """[2, modules], equation 3: distances within a module, over distances from it to all other nodes."""
        slots = np.where(is_member := slots != EMPTY, slots, 0)
        # An empty slot points at the first node's distance to itself, which is 0.
        pairs = (slots[:, :, None] * len(self.grid) + slots[:, None]) * (is_member[:, :, None] & is_member[:, None])
        within = self.distances.reshape(2, -1).take(pairs, axis=1).sum((2, 3))
        outwards = (self._totals.take(slots, axis=1) * is_member).sum(2) - within
        locality: Floats = np.divide(within, outwards, out=np.zeros_like(within), where=outwards > 1e-9)
        return locality


@dataclass(frozen=True)
class Objective:
    graph: Graph
    features: Features
    activations: Floats
    """[samples, nodes], standardised."""
    presence: Floats
    """[tasks, nodes]: from 0 to 1, how surely a node is in a task's subgraph."""
    physical_weight: float
    reuse_weight: float
    min_size: int = 2

    def costs(self, slots: Numbers) -> Floats:
        """[modules]: all but composability, which belongs to no single module."""
        semantic, physical = self.features.locality(slots)
        is_member = slots != EMPTY
        reused = np.where(is_member, self.presence.take(slots * is_member, axis=1), 1).prod(2).mean(0)
        unused = is_member.sum(1) / len(self.graph) * (1 - reused)
        costs: Floats = semantic + self.physical_weight * physical + self.reuse_weight * unused
        return costs

    def of(self, labels: Numbers) -> "Partition":
        members = np.unique(labels)[:, None] == labels
        densities = kernels(self.activations, members)
        information, feeds = mutual_information(densities, densities), feeding(members, members, self.graph.edges)
        unchanged = _Densities((densities, densities.sum(2)), [], densities[:, :0])
        return Partition(self, members, self.costs(slots_of(members)), information, feeds, unchanged)


@dataclass(frozen=True)
class _Densities:
    """Each part's kernels, and their sums. They are large, so they are copied only for a step that is taken."""

    earlier: tuple[Floats, Floats]
    parts: list[int]
    changed: Floats

    @cached_property
    def now(self) -> tuple[Floats, Floats]:
        densities, marginals = (array.copy() for array in self.earlier)
        densities[:, self.parts], marginals[:, self.parts] = self.changed, self.changed.sum(2)
        return densities, marginals


@dataclass(frozen=True)
class Partition:
    """With the terms of its objective, so that a step computes only those that it changes."""

    objective: Objective
    members: Mask
    """[parts, nodes]"""
    costs: Floats
    information: Floats
    feeds: Mask
    densities: _Densities

    @cached_property
    def labels(self) -> Numbers:
        labels: Numbers = self.members.argmax(0)
        return labels

    @cached_property
    def slots(self) -> Numbers:
        return slots_of(self.members)

    @cached_property
    def value(self) -> float:
        return float(self.costs.sum()) + COMPOSABILITY_WEIGHT / (1 + composability(self.information, self.feeds))

    def with_parts(self, parts: list[int], members: Mask) -> "Partition":
        objective, edges = self.objective, self.objective.graph.edges
        every, costs = self.members.copy(), self.costs.copy()
        information, feeds = self.information.copy(), self.feeds.copy()
        every[parts], costs[parts] = members, objective.costs(slots_of(members))
        feeds[parts], feeds[:, parts] = feeding(members, every, edges), feeding(members, every, edges.T).T
        rows = mutual_information(changed := kernels(objective.activations, members), *self.densities.now)
        rows[:, parts] = mutual_information(changed, changed, changed.sum(2))
        information[parts], information[:, parts] = rows, rows.T
        return Partition(objective, every, costs, information, feeds, _Densities(self.densities.now, parts, changed))

    def moved(self, node: int, part: int) -> "Partition":
        parts = [int(self.labels[node]), part]
        members = self.members[parts]
        members[:, node] = False, True
        return self.with_parts(parts, members)

    def can_leave(self, node: int) -> bool:
        """Not if it is an articulation node of its part, or if too few nodes would stay."""
        rest = self.members[part := int(self.labels[node])] & (np.arange(len(self.labels)) != node)
        return bool(rest.sum() >= self.objective.min_size) and self.holds_together([part], rest[None])

    def holds_together(self, parts: list[int], members: Mask) -> bool:
        """Whether, with these members, no part falls into more pieces than it has. A random start has several."""
        pieces = self.objective.graph.count_pieces
        changes = zip(members, self.members[parts], strict=True)
        return all((count := pieces(new)) == 1 or count <= pieces(old) for new, old in changes)

    def modules(self) -> list[Numbers]:
        """Node numbers. A part that is not connected gives several modules, and a single node gives none."""
        graph = self.objective.graph
        return [graph.numbers[places] for part in self.members for places in graph.pieces(part) if len(places) > 1]
