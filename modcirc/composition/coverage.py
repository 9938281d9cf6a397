"""Deduplicated coverage of some scopes, what each claim adds to it, and what no claim covers."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from modcirc.claims.components import Component, names
from modcirc.claims.models import Model
from modcirc.composition.causal import CausalContribution
from modcirc.composition.denominators import DENOMINATORS, Measure, Setting
from modcirc.composition.figures import Figure, LayerFigure, exactly
from modcirc.composition.overlap import UNITS, Units
from modcirc.composition.scopes import Scope
from modcirc.composition.scores import TaskSummary, summarise
from modcirc.measurements.effects import Method
from modcirc.measurements.lab import Lab, Provenance
from modcirc.measurements.sampling import Chance, Interval, central_range, interval_around
from modcirc.tasks.task import Corpus, Task

METHODS = (Method.EAP_IG, Method.PATCHING, Method.GATE_IG)
"""The first gives the headline, and the others its range."""
_UNCLAIMED_NAMED = 10


@dataclass(frozen=True)
class CoverageRow:
    denominator: str
    scope: str
    units: Units
    method: str
    value: float
    interval: Interval
    chance: Chance
    versus_chance: str
    upper_bound: bool
    sample: dict[str, int]
    largest: dict[str, float]
    layers: list[LayerFigure]
    corpus: str | None


@dataclass(frozen=True)
class ScopeRow:
    scope: str
    claims: list[str]
    left_out: dict[str, str]
    components: list[str]
    upper_bound: bool


@dataclass(frozen=True)
class Marginal:
    """What a scope loses without one claim."""

    claim: str
    scope: str
    components: list[str]
    count: float
    causal: float | None
    interval: Interval | None
    chance: Chance | None


@dataclass(frozen=True)
class ComponentEffect:
    component: str
    effect: float | None
    """Signed. None for several tasks, whose metrics cannot be averaged."""
    share: float
    interval: Interval
    chance: float
    """The share of a component drawn at random."""
    covered: bool


@dataclass(frozen=True)
class Coverage:
    model: str
    tasks: list[TaskSummary]
    corpus: str
    scopes: list[ScopeRow]
    coverage: list[CoverageRow]
    marginal: list[Marginal]
    effects: list[ComponentEffect]
    unclaimed: list[ComponentEffect]
    """The strongest components outside the first scope."""
    cannot_run: list[str]
    measurements: list[Provenance]

    def row(self, denominator: str, units: Units = Units.ALL, scope: str | None = None) -> CoverageRow | None:
        """By the headline method, and by default in the headline scope."""
        wanted = (denominator, units, scope or self.scopes[0].scope)
        return next((row for row in self.coverage if (row.denominator, row.units, row.scope) == wanted), None)


def coverage(
    lab: Lab,
    model: Model,
    scopes: Sequence[Scope],
    tasks: Mapping[str, Task | None],
    corpus: Corpus,
    methods: Sequence[Method],
) -> Coverage:
    """A task is None where modcirc has no prompts for it."""
    cannot_run = [f"{model.name} cannot be run: {model.unavailable}"] if model.unavailable else []
    cannot_run += [f"modcirc has no prompts for the task {name}." for name, task in tasks.items() if task is None]
    setting = Setting(lab, model, [task for task in tasks.values() if task], [corpus], methods)
    at_hand = {"shape": True, "model": not model.unavailable, "tasks": not cannot_run}
    measures = [(name, m) for name, d in DENOMINATORS.items() if at_hand[d.needs] for m in d.measures(setting)]
    rows = coverage_rows(lab, [(name, measure, scope) for scope in scopes for name, measure in measures])
    headline = next((measure for _, measure in measures if isinstance(measure, CausalContribution)), None)
    by_component = component_effects(headline, scopes[0]) if headline else []
    return Coverage(
        model=model.id,
        tasks=[summarise(task) for task in headline.tasks] if headline else [],
        corpus=corpus.name,
        scopes=list(map(scope_row, scopes)),
        coverage=rows,
        marginal=[row for scope in scopes for row in marginals(scope, model, headline)],
        effects=by_component,
        unclaimed=strongest_unclaimed(by_component),
        cannot_run=cannot_run,
        measurements=list(lab.provenance.values()),
    )


def scope_row(scope: Scope) -> ScopeRow:
    return ScopeRow(scope.name, [c.id for c in scope.claims], scope.left_out, names(scope.union), scope.is_upper_bound)


def coverage_rows(lab: Lab, wanted: Sequence[tuple[str, Measure, Scope]]) -> list[CoverageRow]:
    """Of each denominator's measure on a scope: for all components, and for heads alone."""

    def row(denominator: str, measure: Measure, scope: Scope, units: Units) -> CoverageRow | None:
        figure = measure(scope.holding(units), units)
        return coverage_row(denominator, measure, scope, units, figure) if figure else None

    return list(filter(None, lab.map(lambda each: row(*each), [(*one, units) for one in wanted for units in UNITS])))


def coverage_row(denominator: str, measure: Measure, scope: Scope, units: Units, figure: Figure) -> CoverageRow:
    return CoverageRow(
        denominator,
        scope.name,
        units,
        measure.method,
        versus_chance=figure.versus_chance,
        upper_bound=scope.is_upper_bound,
        **vars(figure),
    )


def marginals(scope: Scope, model: Model, causal: CausalContribution | None) -> list[Marginal]:
    holders: Counter[Component] = Counter(component for claim in scope.claims for component in claim.components)
    held_once = {component for component, claims in holders.items() if claims == 1}
    rows, nothing, total = [], exactly(0.0, {}), len(model.components)
    for claim in scope.claims:
        alone = claim.components & held_once
        lost = causal and (causal(alone, Units.ALL) if alone else nothing)
        figures = (lost.value, lost.interval, lost.chance) if lost else (None, None, None)
        rows.append(Marginal(claim.id, scope.name, names(alone), len(alone) / total, *figures))
    return rows


def component_effects(causal: CausalContribution, scope: Scope) -> list[ComponentEffect]:
    components, shares = causal.model.components, causal.shares[Units.ALL]
    signed = causal.tasks[0].mean.tolist() if len(causal.tasks) == 1 else [None] * len(components)
    rows = []
    for component, effect, share, spread in zip(
        components, signed, shares[0].tolist(), central_range(shares[1:]).T, strict=True
    ):
        low, high = np.clip(interval_around(share, spread), 0, 1).tolist()
        rows.append(
            ComponentEffect(str(component), effect, share, (low, high), 1 / len(components), component in scope.union)
        )
    return rows


def strongest_unclaimed(effects: Sequence[ComponentEffect]) -> list[ComponentEffect]:
    return sorted((row for row in effects if not row.covered), key=lambda row: -row.share)[:_UNCLAIMED_NAMED]
