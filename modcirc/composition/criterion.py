"""The composition criterion (Tower 2026, criterion 5.1): coherence, validity and coverage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from modcirc.claims.claim import Claim
from modcirc.claims.claim_form import Origin
from modcirc.claims.cluster import Cluster
from modcirc.claims.evidence import Kind, Outcome, Tier
from modcirc.composition.coherence import coherence, measured_coherence
from modcirc.composition.conditions import Condition, Status, Step, step
from modcirc.composition.coverage import Coverage
from modcirc.composition.denominators import CAUSAL
from modcirc.composition.lacking import with_role_claims
from modcirc.composition.overlap import Units
from modcirc.composition.scopes import Scope, cluster_scopes
from modcirc.conventions import VALIDITY_NEAR_PASS, VALIDITY_PARTIAL
from modcirc.words import counted, listed


@dataclass(frozen=True)
class Verdict:
    coherence: Condition
    validity: Condition
    coverage: Condition

    @property
    def conditions(self) -> dict[str, Condition]:
        return vars(self)

    @property
    def steps(self) -> list[Step]:
        return [step for condition in self.conditions.values() for step in condition.next]

    @property
    def passed(self) -> int:
        return sum(condition.status is Status.PASS for condition in self.conditions.values())

    @property
    def passes(self) -> bool:
        return self.passed == len(self.conditions)


@dataclass(frozen=True)
class Criterion:
    published: Verdict
    """From what the sources report."""
    measured: Verdict
    """With modcirc's own measurements added."""


def criterion(
    cluster: Cluster,
    claims: Sequence[Claim],
    headline: Scope,
    measured: Coverage,
    tier: Tier,
    related: Sequence[Claim],
    lacking: Sequence[tuple[str, str]],
) -> Criterion:
    """`claims` are those that the verdict is on. `lacking` are the pairs of them that have yet to be reconciled."""
    tested = measured_coherence(with_role_claims(claims, related, cluster), cluster, lacking)
    reported, coherent = [claim.as_reported for claim in claims], coherence(claims, cluster)
    as_reported = cluster_scopes(reported, cluster.stated.behaviour, cluster.stated.focus, tier)[0]
    return Criterion(
        Verdict(coherent, validity(reported, cluster), published_coverage(reported, as_reported, cluster)),
        Verdict(tested, measured_validity(claims, cluster), measured_coverage(measured, headline, cluster)),
    )


def measured_validity(claims: Sequence[Claim], cluster: Cluster) -> Condition:
    """As published, with each tier moved by modcirc's tests. A claim that is not tested keeps its tier."""
    condition, tested = validity(claims, cluster), [claim for claim in claims if claim.findings]
    moves = {claim.id: claim.tier.rank - claim.as_reported.tier.rank for claim in tested}
    groups = {
        "Raised by modcirc's tests": [id for id, move in moves.items() if move > 0],
        "Lowered by them": [id for id, move in moves.items() if move < 0],
        "Changed since they were tested": [claim.id for claim in claims if claim.is_stale],
    }
    reasons = [f"{label}: {listed(ids)}." for label, ids in groups.items() if ids]
    if untested := len(claims) - len(tested):
        reasons.append(f"{untested:,} of them are not tested by modcirc, and keep their reported tier.")
    testable = [c for c in claims if c.components and not c.findings and not c.model.unavailable]
    weak = [claim for claim in testable if claim.is_stale or claim.tier.rank < Tier.CAUSAL.rank]
    steps = [step(f"Test {claim.id} on the model.", "verify", claim.id) for claim in weak[:1]]
    return replace(condition, reasons=[*condition.reasons, *reasons], next=steps or condition.next)


def validity(claims: Sequence[Claim], cluster: Cluster) -> Condition:
    """Each claim has a weight of 1, divided among its roles."""
    weights = dict.fromkeys(Tier, Fraction(0))
    weak: dict[str, str] = {}
    for claim in claims:
        for tier in claim.role_tiers.values():
            weights[tier] += Fraction(1, len(claim.role_tiers) * len(claims))
        if roles := [role for role, tier in claim.role_tiers.items() if tier.rank < Tier.CAUSAL.rank]:
            weak[claim.id] = claim.id if len(roles) == len(claim.role_tiers) else f"{claim.id} ({listed(roles)})"
    share = float(weights[Tier.CAUSAL] + weights[Tier.MECHANISTIC])
    graded = {"share": share, "tiers": {str(tier): float(weight) for tier, weight in weights.items()}}
    if not claims:
        add = step("Add a claim with its source and evidence.", *_add_claim(cluster))
        return Condition(Status.FAIL, ["The cluster has no published claim."], graded, [add])
    marks = {Status.PASS: 1, Status.NEAR_PASS: VALIDITY_NEAR_PASS, Status.PARTIAL: VALIDITY_PARTIAL, Status.FAIL: 0}
    status = next(status for status, mark in marks.items() if share >= mark)
    rounded_down = int(share * 1000 + 1e-9) / 10  # A share just short of a mark must not print as that mark.
    reasons = [f"{rounded_down:g}% of the weight of {counted(len(claims), 'claim')} is at {Tier.CAUSAL} or above."]
    if not weak:
        return Condition(status, reasons, graded)
    reasons.append(f"Below {Tier.CAUSAL}: {listed(weak.values())}.")
    return Condition(status, reasons, graded, _raising([claim for claim in claims if claim.id in weak])[:1])


def _raising(weak: Sequence[Claim]) -> list[Step]:
    """No source reports on a discovered claim, and none outweighs modcirc's own test."""
    ranked = sorted(weak, key=lambda claim: -claim.tier.rank)
    return [
        step(f"Record any published patching or interchange that supports {claim.id}.", "claim", "edit", claim.id)
        for claim in ranked
        if not claim.findings and claim.origin is not Origin.DISCOVERED
    ] + [
        step(f"See why the tests do not support {c.id}.", "verify", c.id)
        for c in ranked
        if c.outcome is Outcome.INCONCLUSIVE
    ]


def published_coverage(claims: Sequence[Claim], headline: Scope, cluster: Cluster) -> Condition:
    """A source must state a share of the whole union, with its denominator. Faithfulness is not coverage."""
    shares, reasons, shortfalls = [], [], []
    for claim in claims:
        for item in claim.reported(Kind.COVERAGE):
            union = claim.components.union(*(c.components for c in claims if any(map(c.answers_to, item.claims))))
            if item.outcome is not Outcome.SUPPORTS or item.reported is None or not item.denominator:
                shortfalls.append(f"{claim.id} reports coverage, but gives no share with its denominator.")
            elif claim.task not in cluster.stated.behaviour:
                shortfalls.append(f"{claim.id} reports coverage of {claim.task}, which is another behaviour.")
            elif missing := headline.union - union:
                shortfalls.append(
                    f"{claim.id} reports coverage, but without {counted(len(missing), 'component')} of the union."
                )
            else:
                shares.append(item.reported)
                reasons.append(f"{claim.id} states {item.reported:.1%} by {item.denominator} for the union.")
    if shares:
        return Condition(Status.PASS, reasons, {"range": (min(shares), max(shares))})
    reasons = ["No source states a deduplicated share of the behaviour with its denominator.", *shortfalls]
    if any(claim.reported(Kind.FAITHFULNESS) for claim in claims):
        reasons.append("Some report faithfulness, which is not coverage.")
    why = "Publish the measured share. Add that paper's claim, with evidence of kind coverage (see docs/formats.md)."
    return Condition(Status.FAIL, reasons, {"range": None}, [step(why, "claim", "add", "FILE")])


def measured_coverage(measured: Coverage, headline: Scope, cluster: Cluster) -> Condition:
    tasks = listed(cluster.stated.behaviour)
    if measured.cannot_run:
        write = step(
            f"Write prompt pairs for {tasks} in data/tasks/, and try them.",
            *("score", cluster.stated.behaviour[0], "--model", cluster.stated.model),
        )
        move = step("Find the circuit in a model that modcirc can run, and add it as a claim.", "claim", "add", "FILE")
        return Condition(
            Status.FAIL, measured.cannot_run, {"range": None}, [move if cluster.model.unavailable else write]
        )
    if not headline.union:
        reasons = [f"No claim about {tasks} counts, so the union is empty."]
        why = f"Add a published claim about {tasks} with patching evidence, or record such evidence for one."
        steps = [step(why, *_add_claim(cluster))]
        if headline.left_out:
            steps.append(
                step("See what claims of any tier would cover.", "audit", cluster.id, "--tier", Tier.DESCRIPTIVE)
            )
        return Condition(Status.FAIL, reasons, {"range": None}, steps)
    if measured.row(CAUSAL) is None:
        measure = step("Measure it.", "audit", cluster.id)
        return Condition(
            Status.FAIL, [f"The effects on {tasks} have not been measured yet."], {"range": None}, [measure]
        )
    values = [row.value for row in measured.coverage if row.scope == headline.name and row.units is Units.ALL]
    reasons = [
        f"The union covers {min(values):.0%} to {max(values):.0%}, depending on the denominator and the method.",
        "It passes by being measured, not by being large.",
    ]
    if headline.is_upper_bound:
        reasons.append("These are upper bounds: an edge or neuron claim counts all the components that it touches.")
    return Condition(Status.PASS, reasons, {"range": (min(values), max(values))})


def _add_claim(cluster: Cluster) -> list[str]:
    about = ["--model", cluster.stated.model, "--task", cluster.stated.behaviour[0]]
    return ["claim", "add", "ID", *about, "--components", "HEADS", "--authors", "NAMES", "--evidence", "path-patching"]
