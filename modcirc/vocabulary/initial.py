"""The initial partition (He et al., algorithm 1).

Parts grow from seeds, one neighbour each in turn, and a part with no free neighbour takes a node from a larger one.
All reusable subgraphs are labelled at once, on their union, so that two nodes are together in all of them or in none.
"""

from collections.abc import Sequence
from functools import reduce
from operator import and_

import numpy as np

from modcirc.claims.nodes import Numbers
from modcirc.vocabulary.graphs import Graph, union

_FREE = -1


def initial_partition(reusable: Sequence[Graph], size: int, rng: np.random.Generator) -> Numbers:
    """For each place of the subgraphs' union, its part. Parts are connected, and hold about `size` nodes."""
    graph, common = union(reusable), reduce(and_, reusable)
    labels = np.full(len(graph), _FREE)
    for part, places in enumerate(common.pieces()):
        labels[graph.places(common.numbers[places])] = part
    for places in graph.pieces():
        _add_seeds(graph, labels, places, max(1, round(len(places) / size)), rng)
    while (labels == _FREE).any():
        for part in range(labels.max() + 1):
            _grow(graph, labels, part, rng)
    return _without_single_nodes(graph, labels, rng)


def _add_seeds(graph: Graph, labels: Numbers, places: Numbers, wanted: int, rng: np.random.Generator) -> None:
    """Farthest-point sampling. The paper's seeds alone are one or none, which leaves no boundary to move."""
    distances = graph.hops[np.ix_(places, places[labels[places] != _FREE])].min(1, initial=np.inf)
    while len(set(labels[places].tolist()) - {_FREE}) < wanted:
        farthest_first = places[np.lexsort((rng.random(len(places)), -distances))]
        seed = next((v for v in farthest_first if labels[v] == _FREE or _can_leave(graph, labels, v)), None)
        if seed is None:
            return
        labels[seed], distances = labels.max() + 1, np.minimum(distances, graph.hops[places, seed])


def _can_leave(graph: Graph, labels: Numbers, node: int) -> bool:
    rest = labels == labels[node]
    rest[node] = False
    return bool(rest.any()) and graph.is_connected(rest)


def _grow(graph: Graph, labels: Numbers, part: int, rng: np.random.Generator) -> bool:
    """Gives whether the part grew."""
    around = rng.permutation(np.flatnonzero(graph.neighbours[labels == part].any(0) & (labels != part)))
    takeable = around[labels[around] == _FREE].tolist()
    if not takeable:
        sizes = np.bincount(labels[labels != _FREE])
        larger = sorted((v for v in around if sizes[labels[v]] > sizes[part] + 1), key=lambda v: -sizes[labels[v]])
        takeable = next(([v] for v in larger if _can_leave(graph, labels, v)), [])
    labels[takeable[:1]] = part
    return bool(takeable)


def _without_single_nodes(graph: Graph, labels: Numbers, rng: np.random.Generator) -> Numbers:
    """Balances the parts. One that still has a single node, as a leaf of a star may, joins its smallest neighbour."""
    while True:
        labels = np.unique(labels, return_inverse=True)[1]
        while sum(_grow(graph, labels, part, rng) for part in range(labels.max() + 1)):
            pass
        sizes = np.bincount(labels)
        if not len(alone := np.flatnonzero(sizes[labels] == 1)):
            return labels
        labels[alone[0]] = min(labels[graph.neighbours[alone[0]]], key=lambda part: sizes[part])


def random_partition(nodes: int, parts: int, rng: np.random.Generator) -> Numbers:
    """Balanced, but blind to the edges."""
    return rng.permutation(nodes) % parts
