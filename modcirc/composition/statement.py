"""Three sentences for a methods section (Tower 2026, section 8.5)."""

from collections.abc import Iterable
from dataclasses import dataclass

from modcirc.claims.claim import Claim, merge_copies
from modcirc.claims.claim_form import Level
from modcirc.claims.evidence import Outcome, Tier
from modcirc.claims.reconciliations import Relation
from modcirc.claims.spaces import space_of
from modcirc.composition.causal import causal_measures
from modcirc.composition.coherence import DISTINCT, INDIRECT, NOTED, RECONCILED, Reconciliations, tests_among
from modcirc.composition.figures import VERSUS_CHANCE
from modcirc.composition.overlap import Units, total_units
from modcirc.composition.scores import summarise
from modcirc.conventions import CONFIDENCE
from modcirc.measurements.effects import Method, effects
from modcirc.measurements.lab import Lab, Provenance
from modcirc.measurements.subject import Dtype
from modcirc.tasks.task import Task
from modcirc.words import counted, listed


@dataclass(frozen=True)
class Statement:
    claim: str
    sentences: list[str]
    statement: str
    measurements: list[Provenance]


def statement(lab: Lab, claim: Claim, registry: Iterable[Claim], task: Task | None, method: Method) -> Statement:
    published = [c for c in registry if c.is_published and c.model.key == claim.model.key and c.id != claim.id]
    sentences = [_declaration(claim), _overlaps(claim, merge_copies(published)), _coverage(lab, claim, task, method)]
    return Statement(claim.id, sentences, " ".join(sentences), list(lab.provenance.values()))


def _declaration(claim: Claim) -> str:
    protocol, model = claim.stated.protocol, claim.model
    ablation = f"under {protocol.ablation} ablation" if protocol and protocol.ablation else "with no ablation stated"
    revision = f", revision {model.revision[:7]}" if model.revision else ""
    name = f"{model.name} ({model.id}{revision})" if model.title and not model.is_local else model.name
    if claim.findings:
        figures = listed(f"{finding.test} {finding.result:.0%}" for finding in claim.findings)
        verdict = "support" if claim.outcome is Outcome.SUPPORTS else "do not support"
        tests = f"causal tests with modcirc ({figures}; {claim.findings[0].readings[0].protocol})"
        support = f"{tests} {verdict} it, and its tier is {claim.tier}"
    elif claim.tier.rank < Tier.CAUSAL.rank:
        support = f"it is unverified: no intervention supports it, so its tier is {claim.tier}"
    else:
        support = f"the evidence reported for it, not verified by modcirc, makes it {claim.tier}"
    frame = f"under the {claim.view} view, at the {claim.level} level, {ablation}"
    return f"This circuit in {name} is stated {frame}; {support}."


def _overlaps(claim: Claim, published: list[Claim]) -> str:
    if not published:
        return (
            f"The modcirc registry has no other published claim on {claim.model.name}, so no overlap could be checked."
        )
    known = Reconciliations([claim, *published], tests := tests_among([claim, *published]))
    groups: dict[str, list[str]] = {RECONCILED: [], INDIRECT: [], DISTINCT: [], NOTED: []}
    for other in sorted(published, key=lambda other: -len(other.components & claim.components)):
        standing = known.standing(claim, other)
        shared = len(other.components & claim.components)
        if shared or standing != NOTED:
            groups[standing].append(f"{other.id} ({shared if other.components else f'{other.view} view'})")
    parts = [f"its overlap with {listed(ids, len(ids))} is {standing}" for standing, ids in groups.items() if ids]
    if not parts:
        others = counted(len(published), "published claim")
        return f"It shares no component with the {others} on this model in the modcirc registry."
    is_tested = any(claim.id in (test.a, test.b) and test.verdict is not Relation.INCONCLUSIVE for test in tests)
    basis = (
        ", and by modcirc's tests, where fitted subspaces and dictionaries may stand in for the authors'" * is_tested
    )
    return f"Among published claims (shared components in brackets){basis}, {'; '.join(parts)}."


def _coverage(lab: Lab, claim: Claim, task: Task | None, method: Method) -> str:
    if not claim.components:
        return "It names no heads or MLPs, so it has no share of the model's components or of their causal effect."
    heads = total_units(claim.model, Units.HEADS)
    subject = (
        "Its components account for"
        if claim.level is Level.COMPONENT
        else "The components that it touches give an upper bound of"
    )
    start = f"{subject} {len(claim.heads) / heads:.1%} of the model's attention heads ({len(claim.heads)} of {heads})"
    measures = causal_measures(lab, claim.model, [task], [method]) if task and not claim.model.unavailable else []
    if not measures:
        return f"{start}; its share of the causal effect on {claim.task} has not been measured."
    figure, summary = measures[0](claim.components, Units.ALL), summarise(measures[0].tasks[0])
    caveat = (
        "" if summary.separates else ", though the model does not do better on the clean prompts than on the corrupted"
    )
    dtype = "" if lab.subject.dtype is Dtype.FLOAT32 else f" in {lab.subject.dtype}"
    return (
        f"{start} and {figure.value:.1%} of the total absolute causal effect of heads and MLPs "
        f"on {claim.task}, by {method}{dtype} "
        f"on {counted(summary.pairs, 'prompt pair')} ({CONFIDENCE:.0%} bootstrap interval {figure.interval[0]:.1%} to "
        f"{figure.interval[1]:.1%}; random sets of the same size give {figure.chance.low:.1%} to "
        f"{figure.chance.high:.1%}), which is {VERSUS_CHANCE[figure.versus_chance]}{caveat}"
        f"{_own_level(lab, claim, measures[0].tasks[0].task)}."
    )


def _own_level(lab: Lab, claim: Claim, task: Task) -> str:
    """An edge or neuron claim's own figure."""
    found = None if claim.level is Level.COMPONENT else effects(lab, task, Method.EAP_IG, claim.level)
    if found is None:
        return ""
    held, sizes = space_of(claim.model, claim.level).claimed(claim), abs(found.mean)
    return (
        f"; at its own level, its {counted(int(held.sum()), claim.level)} "
        f"carry {sizes[held].sum() / sizes.sum():.1%} of all "
        f"{claim.level}s' absolute eap-ig effect, where as many random ones carry {held.mean():.1%}"
    )
