"""Plain local search: move a node to a neighbouring part, or swap it with one there, while the objective falls."""

from itertools import islice

import numpy as np

from modcirc.claims.nodes import Numbers
from modcirc.claims.spaces import Mask
from modcirc.vocabulary.objective import EMPTY, Partition

_TRIED = 2
"""Of a node's steps, this many that look best without composability get the whole objective."""


def local_search(partition: Partition, rng: np.random.Generator) -> Partition:
    before = np.inf
    while partition.value < before:
        before = partition.value
        for node in rng.permutation(len(partition.labels)).tolist():
            partition = _step(partition, node)
    return partition


def _step(partition: Partition, node: int) -> Partition:
    objective, labels, own = partition.objective, partition.labels, int(partition.labels[node])
    graph, stays = objective.graph, partition.members[own] & (np.arange(len(labels)) != node)
    is_near = np.bincount(labels[graph.neighbours[node]], minlength=len(partition.members)) > 0
    is_near[own] = False
    partners = np.flatnonzero(is_near[labels] & graph.neighbours[stays].any(0))
    movable = np.flatnonzero(is_near & partition.can_leave(node))
    # A plain move is a swap with no partner.
    targets, partners = np.concatenate([labels[partners], movable]), np.append(partners, np.full_like(movable, EMPTY))
    left = _swapped(partition.slots[np.full_like(targets, own)], np.full_like(targets, node), partners)
    joined = _swapped(partition.slots[targets], partners, np.full_like(targets, node))
    changes = objective.costs(left) + objective.costs(joined) - partition.costs[own] - partition.costs[targets]

    def step(n: int) -> tuple[list[int], Mask]:
        members = np.zeros((2, len(labels)), bool)
        for row, slots in zip(members, (left[n], joined[n]), strict=True):
            row[slots[slots != EMPTY]] = True
        return [own, int(targets[n])], members

    steps = map(step, np.argsort(changes, kind="stable"))
    for parts, members in islice((step for step in steps if partition.holds_together(*step)), _TRIED):
        if (changed := partition.with_parts(parts, members)).value < partition.value - 1e-7:
            return changed
    return partition


def _swapped(slots: Numbers, leaving: Numbers, joining: Numbers) -> Numbers:
    slots = np.sort(np.hstack([np.where(slots == leaving[:, None], EMPTY, slots), joining[:, None]]), axis=1)
    return slots[:, (slots != EMPTY).any(0)]
