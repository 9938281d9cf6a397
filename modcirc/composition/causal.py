"""The share of a task's causal effect that some components hold."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from modcirc.claims.claim_form import Level
from modcirc.claims.components import Component
from modcirc.claims.models import Model
from modcirc.claims.spaces import Mask, space_of
from modcirc.composition.figures import Draws, Figure
from modcirc.composition.overlap import UNITS, Units
from modcirc.conventions import RANDOM_SETS
from modcirc.measurements.effects import Effects, Method, effects
from modcirc.measurements.lab import Lab
from modcirc.measurements.sampling import (
    Floats,
    random_orders,
)
from modcirc.tasks.task import Task

_LARGEST_NAMED = 5


@dataclass(frozen=True)
class CausalContribution:
    """Σ over U of |effect| / Σ over all of |effect|. For several tasks, the mean of the tasks' shares."""

    model: Model
    tasks: Sequence[Effects]
    shares: dict[Units, Floats]
    """Each component's share. The first row is the estimate, and the others are the bootstrap's."""

    @classmethod
    def on(cls, model: Model, task: Effects) -> Self:
        heads = (sizes := _sizes(task)) * _is_head(model)
        return cls(model, [task], {Units.ALL: normalise(sizes), Units.HEADS: normalise(heads)})

    @classmethod
    def mean_of(cls, parts: Iterable[Self]) -> Self:
        """Of single tasks, which are taken one at a time: a suite's would fill the memory."""
        tasks: list[Effects] = []
        sums: dict[Units, Any] = dict.fromkeys(UNITS, 0.0)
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


def draws_of_one(model: Model, task: Effects, component: Component) -> Draws:
    """What `CausalContribution.draws` gives for one component, without the work on all the others."""
    sizes, column = _sizes(task), model.components.index(component)
    totals = _totals(sizes)[:, 0]
    drawn = _random_places(model, task.seed)[component.is_mlp][0]
    return Draws((sizes[:, column] * (1 / totals))[None], (sizes[0, drawn] * (1 / totals[0]))[None])


def causal_measures(
    lab: Lab, model: Model, tasks: Sequence[Task], methods: Sequence[Method]
) -> list[CausalContribution]:
    """One for each method whose measurements are all at hand."""
    found = lab.map(lambda method: lab.map(lambda task: effects(lab, task, method), tasks), methods)
    complete = [by_task for by_task in found if all(by_task)]
    parts = [(CausalContribution.on(model, task) for task in by_task if task) for by_task in complete]
    return [next(each) if len(tasks) == 1 else CausalContribution.mean_of(each) for each in parts]


def _sizes(task: Effects) -> Floats:
    """Of each component's effect: the estimate, and then the bootstrap's."""
    sizes = np.empty((1 + len(task.resampled), len(task.mean)))
    np.abs(task.mean, out=sizes[0])
    np.abs(task.resampled, out=sizes[1:])
    return sizes


@lru_cache(maxsize=4)
def _is_head(model: Model) -> Mask:
    return np.array([not component.is_mlp for component in model.components])


@lru_cache(maxsize=4)
def _random_places(model: Model, seed: int) -> list[NDArray[np.intp]]:
    """For heads and for MLPs, [place, sets]: the column that stands there."""
    return np.split(random_orders(model, RANDOM_SETS, seed).T.copy(), [model.layers * model.heads])


def normalise(sizes: Floats) -> Floats:
    """In place, so that each row sums to 1."""
    sizes *= 1 / _totals(sizes)
    return sizes


def _totals(sizes: Floats) -> Floats:
    totals = (sizes @ np.ones(sizes.shape[-1]))[..., None]
    return np.where(totals > 0, totals, 1)


def _running_sums(shares: Floats, orders: NDArray[np.intp]) -> Floats:
    sums = np.zeros((1 + len(orders), orders.shape[1]))
    shares.take(orders, out=sums[1:], mode="clip")
    for before, row in pairwise(sums):  # np.cumsum down the rows is several times slower.
        row += before
    return sums
