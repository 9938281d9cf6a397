"""Plain local search: move a node to a neighbouring part, or swap it with one there, while the objective falls."""

from itertools import islice

import numpy as np

from modcirc.vocabulary.objective import Partition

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
    is_near = partition.members[:, graph.neighbours[node]].any(1) & (np.arange(len(partition.members)) != own)
    partners = np.flatnonzero(is_near[labels] & graph.neighbours[stays].any(0))
    targets = np.concatenate([labels[partners], np.flatnonzero(is_near & partition.can_leave(node))])
    left, joined, swaps = np.tile(stays, (len(targets), 1)), partition.members[targets], np.arange(len(partners))
    joined[:, node], left[swaps, partners], joined[swaps, partners] = True, True, False
    changes = objective.costs(left) + objective.costs(joined) - partition.costs[own] - partition.costs[targets]
    steps = (([own, int(targets[n])], np.stack([left[n], joined[n]])) for n in np.argsort(changes, kind="stable"))
    for parts, members in islice((step for step in steps if partition.holds_together(*step)), _TRIED):
        if (changed := partition.with_parts(parts, members)).value < partition.value - 1e-7:
            return changed
    return partition
