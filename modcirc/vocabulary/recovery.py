"""How many of a claim's heads a vocabulary holds, and how many as many random heads would."""

from collections.abc import Callable, Hashable, Set
from dataclasses import dataclass
from functools import reduce

import numpy as np

from modcirc.claims.components import Component, heads_of, names
from modcirc.claims.models import Model
from modcirc.measurements.sampling import hypergeometric


@dataclass(frozen=True)
class Recovery:
    claim: str
    held: int
    """The vocabulary's heads."""
    claimed: int
    recovered: int
    chance: float
    p: float
    chance_by_layer: float
    """With as many random heads in each layer."""
    p_by_layer: float
    heads: list[str]
    missed: list[str]


def recovery(model: Model, held: Set[Component], id: str, claimed: Set[Component]) -> Recovery:
    found = held & claimed

    def null(stratum: Callable[[Component], Hashable]) -> tuple[float, float]:
        groups = [heads_of(model.components), held, claimed]
        counts = [[sum(stratum(h) == s for h in group) for group in groups] for s in set(map(stratum, groups[0]))]
        mass = reduce(np.convolve, [np.array(hypergeometric(total, *sorted(sizes))) for total, *sizes in counts])
        return float(mass @ np.arange(len(mass))), min(float(mass[len(found) :].sum()), 1.0)

    chance = (*null(lambda _: 0), *null(lambda head: head.layer))
    return Recovery(id, len(held), len(claimed), len(found), *chance, names(found), names(claimed - held))
