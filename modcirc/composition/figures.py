"""A share with its interval and what chance gives, and the draws that those come from."""

from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Literal

from modcirc.conventions import CONFIDENCE
from modcirc.measurements.sampling import (
    Chance,
    Floats,
    Interval,
    central_range,
    interval_around,
)

VERSUS_CHANCE = {"above": "above chance", "within": "no better than chance", "below": "below chance"}
STANDARD_ERRORS = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
"""To each side of an estimate, where there is no bootstrap."""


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
