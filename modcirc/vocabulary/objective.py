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
from modcirc.vocabulary.information import composability, kernels, mutual_information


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

    def locality(self, members: Mask) -> Floats:
        """[2, modules], equation 3: distances within a module, over distances from it to all other nodes."""
        slots, is_member = _slots(members)
        pairs = is_member[:, :, None] & is_member[:, None]
        within = (self.distances[:, slots[:, :, None], slots[:, None]] * pairs).sum((2, 3))
        outwards = (self._totals[:, slots] * is_member).sum(2) - within
        locality: Floats = np.divide(within, outwards, out=np.zeros_like(within), where=outwards > 1e-9)
        return locality


def _slots(members: Mask) -> tuple[Numbers, Mask]:
    """Each module's places in a padded row, so that the work grows with its size and not with the graph's."""
    modules, places = np.divmod(np.flatnonzero(members), members.shape[1])
    sizes = np.bincount(modules, minlength=len(members))
    is_member = np.arange(sizes.max(initial=0)) < sizes[:, None]
    slots = np.zeros(is_member.shape, np.intp)
    slots[is_member] = places
    return slots, is_member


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

    def costs(self, members: Mask) -> Floats:
        """[modules]: all but composability, which belongs to no single module."""
        semantic, physical = self.features.locality(members)
        slots, is_member = _slots(members)
        reused = np.where(is_member, self.presence[:, slots], 1).prod(2).mean(0)
        unused = is_member.sum(1) / len(self.graph) * (1 - reused)
        costs: Floats = semantic + self.physical_weight * physical + self.reuse_weight * unused
        return costs

    def of(self, labels: Numbers) -> "Partition":
        members = np.unique(labels)[:, None] == labels
        densities = kernels(self.activations, members)
        return Partition(self, members, self.costs(members), densities, mutual_information(densities, densities))


@dataclass(frozen=True)
class Partition:
    """With the terms of its objective, so that a step computes only those that it changes."""

    objective: Objective
    members: Mask
    """[parts, nodes]"""
    costs: Floats
    densities: Floats
    information: Floats

    @cached_property
    def labels(self) -> Numbers:
        labels: Numbers = self.members.argmax(0)
        return labels

    @cached_property
    def value(self) -> float:
        composed = composability(self.information, self.members, self.objective.graph.edges)
        return float(self.costs.sum()) + COMPOSABILITY_WEIGHT / (1 + composed)

    def with_parts(self, parts: list[int], members: Mask) -> "Partition":
        all_members, costs = self.members.copy(), self.costs.copy()
        densities, information = self.densities.copy(), self.information.copy()
        all_members[parts], costs[parts] = members, self.objective.costs(members)
        densities[:, parts] = changed = kernels(self.objective.activations, members)
        information[parts] = mutual_information(changed, densities)
        information[:, parts] = information[parts].T
        return Partition(self.objective, all_members, costs, densities, information)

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
        pieces = self.objective.graph.pieces
        changes = zip(members, self.members[parts], strict=True)
        return all((count := len(pieces(new))) == 1 or count <= len(pieces(old)) for new, old in changes)

    def modules(self) -> list[Numbers]:
        """Node numbers. A part that is not connected gives several modules, and a single node gives none."""
        graph = self.objective.graph
        return [graph.numbers[places] for part in self.members for places in graph.pieces(part) if len(places) > 1]
