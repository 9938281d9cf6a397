"""Faithfulness at ten sizes, and MIB's two areas under it (Mueller et al. 2025)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from modcirc.circuits.faithfulness import DIGITS, Runs, control, control_sample, estimate
from modcirc.circuits.ranking import Ranking
from modcirc.claims.claim_form import Level
from modcirc.claims.findings import Finding, Reading, Test
from modcirc.claims.spaces import Mask, Space
from modcirc.conventions import RANDOM_RANKINGS
from modcirc.measurements.kept import kept_metrics
from modcirc.measurements.lab import Lab
from modcirc.measurements.sampling import Floats
from modcirc.tasks.task import Task

SHARES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)


def cpr(faithfulness: Floats) -> float:
    """Circuit performance ratio: the area under the curve, on a linear axis. Higher is better."""
    return float(np.trapezoid(faithfulness, SHARES))


def cmd(faithfulness: Floats) -> float:
    """Circuit-model distance: the area between the curve and 1. Lower is better."""
    return float(np.trapezoid(np.abs(1 - faithfulness), SHARES))


def _runs(
    lab: Lab, task: Task, space: Space, circuits: list[Mask], what: str, sample: Sequence[int] | None = None
) -> Runs:
    """MIB measures from the empty circuit. Only for edges is that the corrupted run."""
    if space.level is Level.EDGE:
        return Runs(kept_metrics(lab, task, space, circuits, what, sample=sample), lab.seed)
    metrics = kept_metrics(lab, task, space, [np.zeros(len(space), bool), *circuits], what, sample=sample)
    return Runs(np.delete(metrics, 1, axis=1), lab.seed)


def faithfulness_curve(lab: Lab, task: Task, space: Space, ranking: Ranking, protocol: str, **about: Any) -> Finding:
    """CMD ranks by the size of a score, and CPR by its sign, most helpful first."""
    sizes = [int(share * len(space)) for share in SHARES]
    orders = {"by size": ranking.by_size, "by sign": ranking.by_sign}
    if ranking.by_sign is ranking.by_size:
        orders = {"learned": ranking.by_size}
    circuits = [space.top(order, size) for order in orders.values() for size in sizes]
    runs = _runs(lab, task, space, circuits, "the faithfulness curve")

    # The whole model is the same in any order.
    rng = np.random.default_rng(lab.seed)
    random = [space.top(order, size) for order in rng.random((RANDOM_RANKINGS, len(space))) for size in sizes[:-1]]
    by_chance = _runs(
        lab, task, space, random, "the curves of random rankings", control_sample(task, lab.seed)
    ).faithfulness[0]
    by_chance = by_chance.reshape(RANDOM_RANKINGS, -1)
    by_chance = np.hstack([by_chance, np.ones((RANDOM_RANKINGS, 1))])

    readings = []
    for column, circuit in enumerate(circuits):
        order, point = divmod(column, len(sizes))
        value, interval = estimate(runs.faithfulness[:, column])
        place: dict[str, Any] = {"subject": list(orders)[order], "asked": sizes[point], "size": int(circuit.sum())}
        chance = control(by_chance[:, point])
        readings.append(
            Reading(protocol=protocol, value=value, interval=interval, control=chance, pairs=len(task.pairs), **place)
        )
    areas: dict[str, float] = {}
    for name, area, columns in (("cpr", cpr, slice(-len(sizes), None)), ("cmd", cmd, slice(len(sizes)))):
        value, (low, high) = estimate(np.array([area(row) for row in runs.faithfulness[:, columns]]))
        chance_area = round(float(np.mean([area(row) for row in by_chance])), DIGITS)
        areas |= {name: value, f"{name}_low": low, f"{name}_high": high, f"{name}_chance": chance_area}
    return Finding(test=Test.CURVE, areas=areas, readings=tuple(readings), task=task.name, seed=lab.seed, **about)
