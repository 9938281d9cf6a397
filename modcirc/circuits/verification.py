"""Causal tests of a claim: faithfulness, necessity, its members' and roles' contributions, and stability."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from modcirc.circuits.faithfulness import Runs, control, control_sample, estimate
from modcirc.circuits.protocols import Protocol
from modcirc.claims.claim import Claim
from modcirc.claims.evidence import Outcome, Tier
from modcirc.claims.findings import DECISIVE, Finding, Reading, Test
from modcirc.claims.spaces import Mask, Space, space_of
from modcirc.conventions import FAITHFUL, PROTOCOLS_IN_DEPTH, RANDOM_CIRCUITS, RANDOM_CIRCUITS_BESIDE
from modcirc.measurements.kept import kept_metrics
from modcirc.measurements.lab import Lab, Provenance
from modcirc.measurements.sampling import Floats
from modcirc.tasks.task import Task


@dataclass(frozen=True)
class Verification:
    claim: str
    model: str
    task: str
    protocol: str
    faithfulness: float
    necessity: float
    outcome: Outcome
    tier: Tier
    reported_tier: Tier
    moves_tier: bool
    """Whether it is kept as evidence: only for a claim in the registry, on its own task."""
    findings: list[Finding]
    measurements: list[Provenance]

    @classmethod
    def of(cls, lab: Lab, claim: Claim, task: Task, findings: list[Finding], moves_tier: bool) -> Self:
        tested, (kept, needed, *_) = replace(claim, findings=tuple(findings[: len(DECISIVE)])), findings
        assert tested.outcome and kept.result is not None and needed.result is not None
        return cls(
            claim=claim.id,
            model=claim.model.id,
            task=task.name,
            protocol=kept.readings[0].protocol,
            faithfulness=kept.result,
            necessity=needed.result,
            outcome=tested.outcome,
            tier=(tested if moves_tier else claim).tier,
            reported_tier=claim.as_reported.tier,
            moves_tier=moves_tier,
            findings=findings,
            measurements=list(lab.provenance.values()),
        )


@dataclass(frozen=True)
class _Trial:
    """One claim under one protocol."""

    lab: Lab
    claim: Claim
    task: Task
    protocol: Protocol
    random_sets: int

    @cached_property
    def space(self) -> Space:
        return space_of(self.claim.model, self.claim.level)

    @cached_property
    def claimed(self) -> Mask:
        return self.protocol.claimed(self.claim, self.space)

    @cached_property
    def alone(self) -> Mask:
        return self.protocol.alone(self.claimed, self.space)

    @cached_property
    def others(self) -> Mask:
        """Everything else. A member is ablated at every token, wherever it is said to act."""
        kept = np.zeros_like(self.claimed)
        kept[0] = ~self.claimed.any(0)
        return kept

    def run(self, circuits: Sequence[Mask], what: str, sample: Sequence[int] | None = None) -> Runs:
        label, protocol = f"{what} of {self.claim.id} ({self.protocol})", self.protocol
        metrics = kept_metrics(
            self.lab, self.task, self.space, circuits, label, protocol.ablation, protocol.positions, sample
        )
        return Runs(metrics, self.lab.seed)

    def whole(self) -> Runs:
        return self.run([self.alone, self.others], "faithfulness and necessity").checked(self.task)

    def on_sample(self, circuits: Sequence[Mask], what: str) -> Runs:
        runs = self.run(circuits, what, control_sample(self.task, self.lab.seed))
        return runs if runs.separates else self.run(circuits, what)

    def by_chance(self, circuit: Mask, test: Test) -> Floats:
        rng = np.random.default_rng(self.lab.seed)
        circuits = [circuit[:, self.space.shuffled(rng)] for _ in range(self.random_sets)]
        if test is Test.FAITHFULNESS:  # Dead ends add nothing but work.
            circuits = [np.stack([self.space.pruned(row) for row in circuit]) for circuit in circuits]
        values: Floats = self.on_sample(circuits, f"{test} of random sets in place").faithfulness[0]
        return values

    def reading(self, values: Floats, runs: Runs, **more: Any) -> Reading:
        value, interval = estimate(values)
        return Reading(protocol=str(self.protocol), value=value, interval=interval, pairs=len(runs.metrics), **more)

    def faithfulness(self) -> list[Reading]:
        whole, chance = self.whole(), self.by_chance(self.alone, Test.FAITHFULNESS)
        return [self.reading(whole.faithfulness[:, 0], whole, control=control(chance))]

    def necessity(self) -> list[Reading]:
        whole, chance = self.whole(), self.by_chance(self.others, Test.NECESSITY)
        return [self.reading(1 - whole.faithfulness[:, 1], whole, control=control(1 - chance))]

    def contributions(self) -> Iterator[Reading]:
        """The faithfulness that is lost without each role, and then without each member."""
        roles = {f"role: {role}": members for role, members in self.claim.roles.items() if role}
        parts = roles | {str(member): frozenset([member]) for member in sorted(self.claim.components)}
        runs = self.on_sample(
            [self.alone, *(self.alone & ~self.space.touching(p) for p in parts.values())], "the parts"
        )
        for column, name in enumerate(parts, start=1):
            yield self.reading(runs.faithfulness[:, 0] - runs.faithfulness[:, column], runs, subject=name)

    def stability(self) -> Iterator[Reading]:
        """Faithfulness within each group and each template, where the model can do those prompts."""
        metrics = self.whole().metrics
        groups = [pair.group and f"group: {pair.group}" for pair in self.task.pairs]
        templates = [f"template {pair.template + 1}" for pair in self.task.pairs]
        for labels in (groups, templates):
            for label in dict.fromkeys(filter(None, labels)) if len(set(labels)) > 1 else ():
                runs = Runs(metrics[[own == label for own in labels]], self.lab.seed)
                if runs.separates:
                    yield self.reading(runs.faithfulness[:, 0], runs, subject=label)


_TESTS: dict[Test, Callable[[_Trial], Iterable[Reading]]] = {
    Test.FAITHFULNESS: _Trial.faithfulness,
    Test.NECESSITY: _Trial.necessity,
    Test.CONTRIBUTION: _Trial.contributions,
    Test.STABILITY: _Trial.stability,
}


def run_tests(
    lab: Lab, claim: Claim, task: Task, protocols: Sequence[Protocol], fingerprint: str, in_depth: bool = True
) -> list[Finding]:
    """The first protocol decides. Without `in_depth`, only faithfulness and necessity are tested."""
    trials = [
        _Trial(lab, claim, task, p, RANDOM_CIRCUITS_BESIDE if n else RANDOM_CIRCUITS) for n, p in enumerate(protocols)
    ]
    tests = list(_TESTS if in_depth else DECISIVE)
    jobs = [(test, t) for test in tests for t in (trials if test is Test.FAITHFULNESS else trials[:PROTOCOLS_IN_DEPTH])]
    readings: dict[Test, list[Reading]] = {test: [] for test in tests}
    for (test, _), found in zip(jobs, lab.map(lambda job: list(_TESTS[job[0]](job[1])), jobs), strict=True):
        readings[test] += found
    about: dict[str, Any] = {"claim": claim.id, "fingerprint": fingerprint, "task": task.name, "seed": lab.seed}
    return [_finding(test, found, about) for test, found in readings.items()]


def _finding(test: Test, readings: list[Reading], about: dict[str, Any]) -> Finding:
    if test not in DECISIVE:
        return Finding(test=test, readings=tuple(readings), **about)
    value, chance = readings[0].value, readings[0].control
    assert chance
    if test is Test.FAITHFULNESS:
        threshold, supports = FAITHFUL, value >= FAITHFUL and value > chance.high
    else:
        # Below the range, a set supports its claim only if it works against the task. Being idle is no evidence.
        threshold, supports = None, value > chance.high or value < min(chance.low, 0)
    outcome = Outcome.SUPPORTS if supports else Outcome.INCONCLUSIVE
    return Finding(
        test=test, result=value, control=chance, threshold=threshold, outcome=outcome, readings=tuple(readings), **about
    )
