"""Plain local search: move a node to a neighbouring part, or swap it with one there, while the objective falls."""

import numpy as np

from modcirc.vocabulary.objective import Partition

_TRIED = 3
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
    graph, near = objective.graph, np.setdiff1d(labels[objective.graph.neighbours[node]], [own])
    partners = np.flatnonzero(np.isin(labels, near))
    targets = np.concatenate([labels[partners], near[: len(near) * partition.can_leave(node)]])
    left, joined = partition.members[np.full(len(targets), own)], partition.members[targets]
    left[:, node], joined[:, node] = False, True
    left[np.arange(len(partners)), partners], joined[np.arange(len(partners)), partners] = True, False
    changes = objective.costs(left) + objective.costs(joined) - partition.costs[own] - partition.costs[targets]
    tried = 0
    for step in np.argsort(changes, kind="stable").tolist():
        parts, members = [own, int(targets[step])], np.stack([left[step], joined[step]])
        if any(
            len(graph.pieces(new)) > len(graph.pieces(old))
            for new, old in zip(members, partition.members[parts], strict=True)
        ):
            continue
        if (changed := partition.with_parts(parts, members)).value < partition.value - 1e-7:
            return changed
        if (tried := tried + 1) == _TRIED:
            break
    return partition
