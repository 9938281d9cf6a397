"""What set overlap cannot show: what knocking out two circuits does, together and apart (Tower 2026, section 4).

A set's loss is the share of clean − corrupted that goes when it takes its corrupted values. The interaction is
loss(A | B) − loss(A) − loss(B) + loss(A & B): zero when losses add up, whatever the two circuits share.
"""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from modcirc.claims.claim import Claim
from modcirc.claims.claim_form import Level
from modcirc.claims.components import Component, names
from modcirc.claims.spaces import space_of
from modcirc.composition.figures import Figure
from modcirc.composition.overlap import Units, units_of
from modcirc.composition.scopes import Scope
from modcirc.conventions import CONTROL_PAIRS, INTERACTION, RANDOM_CIRCUITS_BESIDE
from modcirc.errors import InputError
from modcirc.measurements.kept import kept_metrics
from modcirc.measurements.lab import Lab, Provenance
from modcirc.measurements.sampling import (
    Chance,
    Floats,
    Interval,
    central_range,
    interval_around,
    random_orders,
    random_sets,
    resampled_means,
    size_of,
)
from modcirc.measurements.skill import skill
from modcirc.tasks.task import Task

VERDICTS = ("interfering", "redundant", "shared", "inconclusive", "independent")
"""A pair's verdict is the first of these that either of its tasks gives."""


@dataclass(frozen=True)
class Loss:
    value: float
    interval: Interval
    chance: Chance | None = None
    versus_chance: str | None = None


@dataclass(frozen=True)
class KnockOut:
    """On the task of `circuit`."""

    circuit: str
    other: str
    task: str
    pairs: int
    shared: list[str]
    own_loss: Loss
    other_loss: Loss
    """Chance is a random set of the other's size."""
    joint_loss: Loss
    shared_loss: Loss
    interaction: Loss
    """Chance keeps what the two share, and draws the rest of the other at random from outside the circuit."""
    verdict: str


@dataclass(frozen=True)
class CircuitPair:
    a: str
    b: str
    verdict: str


@dataclass(frozen=True)
class Interference:
    model: str
    units: Units
    threshold: float
    circuits: list[str]
    pairs: list[CircuitPair]
    knock_outs: list[KnockOut]
    left_out: dict[str, str]
    measurements: list[Provenance]


def largest_for_each_task(scope: Scope) -> list[Claim]:
    by_size = sorted((claim for claim in scope.claims if claim.heads), key=lambda c: (len(c.heads), c.id))
    return sorted({claim.task: claim for claim in by_size}.values(), key=lambda claim: claim.id)


def interference(lab: Lab, claims: Sequence[Claim], tasks: Mapping[str, Task | None], units: Units) -> Interference:
    """`tasks` are the claims' own, and None where modcirc has no prompts."""
    left_out = {c.id: f"modcirc has no prompts for {c.task}" for c in claims if not tasks[c.task]}
    left_out |= {
        c.id: f"it holds no {'head' if units is Units.HEADS else 'component'}" for c in claims if not units_of(c, units)
    }
    circuits, rows, pairs = [claim for claim in claims if claim.id not in left_out], [], []
    ways = [(x, y, task) for a, b in combinations(circuits, 2) for x, y in ((a, b), (b, a)) if (task := tasks[x.task])]
    results = lab.map(lambda way: _knock_out(lab, *way, units), ways)
    for (a, b), *found in zip(combinations(circuits, 2), results[::2], results[1::2], strict=True):
        left_out |= {claim.id: row for claim, row in zip((a, b), found, strict=True) if isinstance(row, str)}
        rows += (measured := [row for row in found if isinstance(row, KnockOut)])
        if len(measured) == 2:
            pairs.append(CircuitPair(a.id, b.id, min((row.verdict for row in measured), key=VERDICTS.index)))
    ids, provenance = [claim.id for claim in circuits], list(lab.provenance.values())
    return Interference(lab.subject.model.id, units, INTERACTION, ids, pairs, rows, left_out, provenance)


def verdict(interaction: Loss, shared: Loss, is_nested: bool) -> str:
    """Where one circuit holds the other, the interaction is zero by definition, and says nothing."""
    low, high = interaction.interval
    if low > INTERACTION and interaction.versus_chance == "above":
        return "redundant"
    if high < -INTERACTION and interaction.versus_chance == "below":
        return "interfering"
    if is_nested or shared.interval[0] > INTERACTION or shared.interval[1] < -INTERACTION:
        return "shared"
    return "independent" if max(map(abs, (low, high, *shared.interval))) <= INTERACTION else "inconclusive"


def _knock_out(lab: Lab, circuit: Claim, other: Claim, task: Task, units: Units) -> KnockOut | str | None:
    """Text says why the task cannot be used. None if a measurement is missing."""
    a, b = (frozenset(units_of(claim, units)) for claim in (circuit, other))
    what = f"knock-outs of {circuit.id} and {other.id} on {task.name}"
    metrics = _without(lab, task, [a, b, a | b, a & b], what)
    if metrics is not None and (fault := skill(task.metric, metrics[:, 0], metrics[:, 1], lab.seed).fault):
        return f"the model cannot do {task.name}: {fault}"
    sample = np.linspace(0, len(task.pairs) - 1, min(CONTROL_PAIRS, len(task.pairs))).astype(int).tolist()
    others, anywhere = _random(lab, b - a, outside=a), _random(lab, b, outside=frozenset())
    drawn = [a, a & b, *(a | each for each in others), *(a & b | each for each in others)]
    control = _without(lab, task, drawn, f"random {what}", sample)
    alike = _without(lab, task, anywhere, f"knock-outs of random sets of {size_of(b)} on {task.name}", sample)
    if metrics is None or control is None or alike is None:
        return None
    own, theirs, joint, shared = _losses(np.vstack([metrics.mean(0), resampled_means(metrics, lab.seed)])).T
    own_there, shared_there, *random = _losses(control.mean(0))
    random_joint, random_theirs = np.split(np.array(random), 2)
    by_chance = random_joint - own_there - random_theirs + shared_there
    interaction = _loss(joint - own - theirs + shared, by_chance)
    # The control ran on a sample of the pairs, so the interaction is set against it on those.
    there = _loss(np.full(2, _losses(metrics[sample].mean(0)) @ [-1, -1, 1, 1]), by_chance)
    interaction = replace(interaction, versus_chance=there.versus_chance)
    return KnockOut(
        circuit=circuit.id,
        other=other.id,
        task=task.name,
        pairs=len(task.pairs),
        shared=names(a & b),
        own_loss=_loss(own),
        other_loss=_loss(theirs, _losses(alike.mean(0))),
        joint_loss=_loss(joint),
        shared_loss=_loss(shared),
        interaction=interaction,
        verdict=verdict(interaction, _loss(shared), a <= b or b <= a),
    )


def _random(lab: Lab, like: Set[Component], outside: Set[Component]) -> list[frozenset[Component]]:
    """Sets with as many heads and as many MLPs."""
    model = lab.subject.model
    orders = random_orders(model, RANDOM_CIRCUITS_BESIDE, lab.seed)
    is_barred = np.array([(component.is_mlp, component in outside) for component in model.components]) @ [2, 1]
    allowed_first = np.take_along_axis(orders, np.argsort(is_barred[orders], axis=1, kind="stable"), axis=1)
    return [frozenset(model.components[n] for n in row) for row in random_sets(model, allowed_first, size_of(like))]


def _without(
    lab: Lab, task: Task, sets: Sequence[Set[Component]], what: str, sample: Sequence[int] | None = None
) -> Floats | None:
    space = space_of(lab.subject.model, Level.COMPONENT)
    try:
        return kept_metrics(lab, task, space, [~space.mask(each) for each in sets], what, sample=sample)
    except InputError:
        if lab.stored_only:
            return None
        raise


def _losses(means: Floats) -> Floats:
    """From the clean metric, the corrupted one, and then each knock-out's, along the last axis."""
    clean, gap = means[..., :1], means[..., :1] - means[..., 1:2]
    losses: Floats = (clean - means[..., 2:]) / np.where(gap == 0, np.inf, gap)
    return losses


def _loss(draws: Floats, random: Floats | None = None) -> Loss:
    """`draws` are the estimate, then the bootstrap's."""
    value, interval = float(draws[0]), interval_around(float(draws[0]), central_range(draws[1:]))
    if random is None:
        return Loss(value, interval)
    figure = Figure(value, interval, Chance(*central_range(random).tolist()))
    return Loss(value, interval, figure.chance, figure.versus_chance)
