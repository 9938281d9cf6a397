"""Tower's three denominators (2026, appendix B). To add one, write its class and list it in `coverage.py`."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, Literal, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from modcirc.claims.claim_form import Level
from modcirc.claims.components import Component
from modcirc.claims.evidence import Denominator
from modcirc.claims.models import Model
from modcirc.claims.spaces import Mask, space_of
from modcirc.composition.overlap import Units, total_units
from modcirc.conventions import RANDOM_SETS
from modcirc.measurements.effects import Effects
from modcirc.measurements.lab import Lab
from modcirc.measurements.sampling import (
    Chance,
    Floats,
    Interval,
    central_range,
    interval_around,
    random_orders,
    size_of,
)
from modcirc.measurements.variance import variance, variance_by_chance
from modcirc.tasks.task import Corpus

VERSUS_CHANCE = {"above": "above chance", "within": "no better than chance", "below": "below chance"}
_LARGEST_NAMED = 5


@dataclass(frozen=True)
class LayerFigure:
    layer: int
    value: float
    interval: Interval
    chance: Chance


@dataclass(frozen=True)
class Figure:
    value: float
    interval: Interval
    chance: Chance
    sample: dict[str, int] = field(default_factory=dict)
    """What it was counted or measured on."""
    largest: dict[str, float] = field(default_factory=dict)
    """The components that contribute most."""
    layers: list[LayerFigure] = field(default_factory=list)
    corpus: str | None = None

    @property
    def versus_chance(self) -> Literal["above", "within", "below"]:
        rounding = 1e-9
        return (
            "above"
            if self.value > self.chance.high + rounding
            else "below"
            if self.value < self.chance.low - rounding
            else "within"
        )


def exactly(value: float, sample: dict[str, int]) -> Figure:
    return Figure(value, (value, value), Chance(value, value, value), sample)


class Measure(Protocol):
    @property
    def denominator(self) -> Denominator: ...

    @property
    def method(self) -> str: ...

    def __call__(self, union: Set[Component], units: Units) -> Figure | None:
        """None if a measurement that it needs is missing. With heads as the units, `union` holds only heads."""


@dataclass(frozen=True)
class ComponentCount:
    """|U| / number of components. It is exact, and every set of that size gives the same."""

    model: Model
    denominator = Denominator.COUNT
    method = "count"

    def __call__(self, union: Set[Component], units: Units) -> Figure | None:
        total = total_units(self.model, units)
        return exactly(len(union) / total, {"held": len(union), "of": total}) if total else None


@dataclass(frozen=True)
class ResidualVariance:
    """Mean over layers of 1 − ablated / intact variance of the residual stream, with U mean-ablated."""

    lab: Lab
    corpus: Corpus
    denominator = Denominator.VARIANCE
    method = "mean-ablation"

    def __call__(self, union: Set[Component], units: Units) -> Figure | None:
        if not union:
            return replace(exactly(0.0, {}), corpus=self.corpus.name)
        found, random = (
            variance(self.lab, self.corpus, union),
            variance_by_chance(self.lab, self.corpus, size_of(union)),
        )
        if found is None or random is None:
            return None
        curve, curves = found.arrays["curve"].astype(float), random.arrays["curves"].astype(float)
        by_layer = zip(curve.tolist(), found.arrays["curve_range"].T, central_range(curves).T.tolist(), strict=True)
        layers = [LayerFigure(n, v, interval_around(v, r), Chance(*c)) for n, (v, r, c) in enumerate(by_layer)]
        value, chance = float(curve.mean()), Chance(*central_range(curves.mean(1)).tolist())
        interval = interval_around(value, found.arrays["range"])
        return Figure(value, interval, chance, found.facts, layers=layers, corpus=self.corpus.name)


@dataclass(frozen=True)
class Draws:
    """The shares of some unions, with one row for each. Draws of several tasks can be summed and averaged."""

    totals: Floats
    """The first column is the estimate, and the others are the bootstrap's."""
    random: Floats
    """Of random sets with as many heads and as many MLPs."""

    def __add__(self, other: "Draws") -> "Draws":
        return Draws(self.totals + other.totals, self.random + other.random)

    def __truediv__(self, tasks: int) -> "Draws":
        return Draws(self.totals / tasks, self.random / tasks)

    def __getitem__(self, rows: slice) -> "Draws":
        return Draws(self.totals[rows].copy(), self.random[rows].copy())

    def figures(self) -> list[Figure]:
        values, spreads = self.totals[:, 0].tolist(), central_range(self.totals[:, 1:].T).T
        figures = []
        for value, spread, chance in zip(values, spreads, central_range(self.random.T).T.tolist(), strict=True):
            low, high = interval_around(value, spread)
            figures.append(Figure(value, (max(low, 0.0), max(value, min(high, 1.0))), Chance(*chance)))
        return figures


@dataclass(frozen=True)
class CausalContribution:
    """Σ over U of |effect| / Σ over all of |effect|. For several tasks, the mean of the tasks' shares."""

    model: Model
    tasks: Sequence[Effects]
    shares: dict[Units, Floats]
    """Each component's share. The first row is the estimate, and the others are the bootstrap's."""
    denominator = Denominator.CAUSAL

    @classmethod
    def on(cls, model: Model, task: Effects) -> Self:
        sizes = np.vstack([task.mean, task.resampled])
        heads = np.abs(sizes, out=sizes) * _is_head(model)
        return cls(model, [task], {Units.ALL: normalise(sizes), Units.HEADS: normalise(heads)})

    @classmethod
    def mean_of(cls, parts: Iterable[Self]) -> Self:
        """Of single tasks, which are taken one at a time: a suite's would fill the memory."""
        tasks: list[Effects] = []
        sums: dict[Units, Any] = dict.fromkeys((Units.ALL, Units.HEADS), 0.0)
        for part in parts:
            tasks += part.tasks
            for units in sums:
                sums[units] += part.shares[units]
        return cls(part.model, tasks, {units: total / len(tasks) for units, total in sums.items()})

    @property
    def method(self) -> str:
        return self.tasks[0].method

    def draws(self, unions: Mask, units: Units) -> Draws:
        """`unions` are [unions, components]. With heads as the units, their MLPs count for nothing."""
        shares, is_head = self.shares[units], _is_head(self.model)
        heads, mlps = self._random_sums[units]
        random = heads[unions[:, is_head].sum(1)] + mlps[unions[:, ~is_head].sum(1)]
        return Draws(unions.astype(float) @ shares.T, random)

    @cached_property
    def _random_sums(self) -> dict[Units, list[Floats]]:
        """For heads and for MLPs, [1 + their number, sets]: the share of the first so many in a random order."""
        parts = _random_places(self.model, self.tasks[0].seed)
        return {units: [_running_sums(shares[0], part) for part in parts] for units, shares in self.shares.items()}

    def __call__(self, union: Set[Component], units: Units) -> Figure:
        held, shares = space_of(self.model, Level.COMPONENT).mask(union), self.shares[units][0]
        largest = sorted(np.flatnonzero(held), key=lambda n: -shares[n])[:_LARGEST_NAMED]
        return replace(
            self.draws(held[None], units).figures()[0],
            sample={"pairs": sum(len(task.task.pairs) for task in self.tasks)},
            largest={str(self.model.components[n]): float(shares[n]) for n in largest},
        )


@lru_cache(maxsize=4)
def _is_head(model: Model) -> Mask:
    return np.array([not component.is_mlp for component in model.components])


@lru_cache(maxsize=4)
def _random_places(model: Model, seed: int) -> list[NDArray[np.intp]]:
    """For heads and for MLPs, [place, sets]: the column that stands there."""
    return np.split(random_orders(model, RANDOM_SETS, seed).T.copy(), [model.layers * model.heads])


def normalise(sizes: Floats) -> Floats:
    """In place, so that each row sums to 1."""
    totals = (sizes @ np.ones(sizes.shape[-1]))[..., None]
    sizes *= 1 / np.where(totals > 0, totals, 1)
    return sizes


def _running_sums(shares: Floats, orders: NDArray[np.intp]) -> Floats:
    sums = np.zeros((1 + len(orders), orders.shape[1]))
    shares.take(orders, out=sums[1:], mode="clip")
    for before, row in pairwise(sums):  # np.cumsum down the rows is several times slower.
        row += before
    return sums
