"""Tower's three denominators (2026, appendix B). To add one, write its class and list it in `coverage.py`."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Protocol

import numpy as np

from modcirc.claims.components import Component
from modcirc.claims.evidence import Denominator
from modcirc.claims.models import Model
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
    random_sets,
    size_of,
)
from modcirc.measurements.variance import variance, variance_by_chance
from modcirc.tasks.task import Corpus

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
            return exactly(0.0, {})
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
        return Figure(value, interval_around(value, found.arrays["range"]), chance, found.facts, layers=layers)


@dataclass(frozen=True)
class CausalContribution:
    """Σ over U of |effect| / Σ over all of |effect|. For several tasks, the mean of the tasks' shares."""

    model: Model
    tasks: Sequence[Effects]
    denominator = Denominator.CAUSAL

    @property
    def method(self) -> str:
        return self.tasks[0].method

    @cached_property
    def shares(self) -> dict[Units, Floats]:
        """Each component's share. The first row is the estimate, and the others are the bootstrap's."""
        sizes = [np.abs(np.vstack([task.mean, task.resampled])) for task in self.tasks]
        is_head = np.array([not component.is_mlp for component in self.model.components])
        return {
            units: np.mean([_normalised(size * counted) for size in sizes], axis=0)
            for units, counted in ((Units.ALL, True), (Units.HEADS, is_head))
        }

    def __call__(self, union: Set[Component], units: Units) -> Figure:
        shares = self.shares[units]
        columns = [n for n, component in enumerate(self.model.components) if component in union]
        totals = shares[:, columns].sum(1)
        value = float(totals[0])
        orders = random_orders(self.model, RANDOM_SETS, self.tasks[0].seed)
        random = shares[0][random_sets(self.model, orders, size_of(union))].sum(1)
        largest = sorted(columns, key=lambda n: -shares[0, n])[:_LARGEST_NAMED]
        low, high = interval_around(value, central_range(totals[1:]))
        return Figure(
            value,
            (max(low, 0.0), max(value, min(high, 1.0))),
            Chance(*central_range(random).tolist()),
            {"pairs": sum(len(task.task.pairs) for task in self.tasks)},
            {str(self.model.components[n]): float(shares[0, n]) for n in largest},
        )


def _normalised(sizes: Floats) -> Floats:
    totals = sizes.sum(-1, keepdims=True)
    shares: Floats = np.divide(sizes, totals, out=np.zeros_like(sizes), where=totals > 0)
    return shares
