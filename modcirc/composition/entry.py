"""One component's entry in the connectome: its roles, connections and explained effect (Tower 2026, section 4)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from modcirc.claims.claim import Claim
from modcirc.claims.components import Component
from modcirc.claims.evidence import Tier
from modcirc.claims.models import Model
from modcirc.composition.causal import draws_of_one
from modcirc.composition.connections import Connection, Connections
from modcirc.composition.figures import Draws, Figure
from modcirc.composition.participation import arranged
from modcirc.composition.roles import Conflict, Role, conflicts, roles_given
from modcirc.composition.scopes import Scope
from modcirc.composition.suite import claims_for, suite_scopes, union_for
from modcirc.conventions import RANDOM_SETS
from modcirc.measurements.edges import edge_effects
from modcirc.measurements.effects import Method
from modcirc.measurements.lab import Lab, Provenance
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
from modcirc.measurements.suite import LeftOut, Trial, try_suite
from modcirc.tasks.suite import Families


@dataclass(frozen=True)
class TaskEffect:
    task: str
    family: str
    effect: float
    """In the task's metric. Positive helps."""
    effect_interval: Interval
    share: float
    """Of the task's causal effect."""
    interval: Interval
    chance: Chance
    """Of a random head, or for an MLP of a random MLP."""
    versus_chance: str
    claims: list[str]
    """The counted claims about this task that hold it."""


@dataclass(frozen=True)
class Entry:
    component: str
    model: str
    model_name: str
    roles: list[Role]
    conflicts: list[Conflict]
    inputs: list[Connection]
    outputs: list[Connection]
    effects: list[TaskEffect]
    """The largest share first."""
    explained: float | None
    """Of its shares summed over the tasks, the part on tasks where a counted claim about that task holds it."""
    explained_interval: Interval | None
    explained_chance: Chance | None
    """With each task's claims replaced by a random set of as many heads and MLPs."""
    explained_versus_chance: str | None
    left_out: list[LeftOut]
    measurements: list[Provenance]


def connections_on(lab: Lab, model: Model, trials: Sequence[Trial]) -> Connections:
    """There are none unless every task's edges are at hand."""
    found = lab.map(lambda trial: edge_effects(lab, trial.effects.task), trials)
    return Connections(model, [task for task in found if task] if all(found) else [])


def entry(lab: Lab, model: Model, component: Component, members: Sequence[Claim], suite: Families, tier: Tier) -> Entry:
    trials, left_out = try_suite(lab, suite, Method.EAP_IG)
    claims = arranged(members, tasks := [trial.name for trial in trials])
    behaviour, cluster, *_ = suite_scopes(claims, tasks, tier)
    measured = [_task_effect(model, component, trial, behaviour) for trial in trials]
    effects, roles = [row for row, _ in measured], roles_given({component}, claims, cluster)[component]
    explained = _explained(model, component, measured, behaviour, lab.seed)
    connections = connections_on(lab, model, trials)
    return Entry(
        component=str(component),
        model=model.id,
        model_name=model.name,
        roles=roles,
        conflicts=conflicts(roles, {row.task: row.effect_interval for row in effects}),
        inputs=connections.inputs(component),
        outputs=connections.outputs(component),
        effects=sorted(effects, key=lambda row: -row.share),
        explained=explained.value if explained else None,
        explained_interval=explained.interval if explained else None,
        explained_chance=explained.chance if explained else None,
        explained_versus_chance=explained.versus_chance if explained else None,
        left_out=left_out,
        measurements=list(lab.provenance.values()),
    )


def _task_effect(model: Model, component: Component, trial: Trial, behaviour: Scope) -> tuple[TaskEffect, Floats]:
    """With the estimate and the bootstrap of its share."""
    effects, column = replace(trial.effects), model.components.index(component)
    draws, effect = draws_of_one(model, effects, component), float(effects.mean[column])
    (share,) = draws.figures()
    interval = interval_around(effect, central_range(effects.resampled[:, column]))
    holders = [claim.id for claim in claims_for(behaviour, trial.name) if component in claim.components]
    figures = share.value, share.interval, share.chance, share.versus_chance
    return TaskEffect(trial.name, trial.family, effect, interval, *figures, holders), draws.totals[0]


def _explained(
    model: Model, component: Component, measured: Sequence[tuple[TaskEffect, Floats]], behaviour: Scope, seed: int
) -> Figure | None:
    if not any(row.share for row, _ in measured):
        return None
    shares = np.array([draws for _, draws in measured])
    orders, column = random_orders(model, RANDOM_SETS, seed), model.components.index(component)
    held = np.array([bool(row.claims) for row, _ in measured])
    sizes = [size_of(union_for(behaviour, row.task)) for row, _ in measured]
    drawn = {size: (random_sets(model, orders, size) == column).any(1) for size in set(sizes)}
    by_chance = np.array([drawn[size] for size in sizes])
    totals = np.maximum(shares.sum(0), np.finfo(float).tiny)
    return Draws((held @ shares / totals)[None], (shares[:, 0] @ by_chance / totals[0])[None]).figures()[0]
