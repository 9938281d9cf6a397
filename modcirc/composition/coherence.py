"""Parcellation coherence: do the claims about one task speak of comparable things? (Tower 2026, criterion 5.1)"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product
from math import comb

from modcirc.claims.claim import Claim
from modcirc.claims.cluster import Cluster
from modcirc.claims.evidence import Kind, Outcome
from modcirc.claims.reconciliations import Reconciliation, Relation
from modcirc.composition.conditions import Condition, Status, Step, step
from modcirc.words import counted, listed

RECONCILED, INDIRECT, DISTINCT, NOTED = "reconciled", "reconciled through a third claim", "found distinct", "only noted"
_OUTCOMES = {
    Relation.RECONCILED: Outcome.SUPPORTS,
    Relation.DISTINCT: Outcome.REFUTES,
    Relation.INCONCLUSIVE: Outcome.INCONCLUSIVE,
}


class Reconciliations:
    """Which claims are reconciled, directly or through a third, or found distinct: by the sources, and by `tests`."""

    def __init__(self, claims: Sequence[Claim], tests: Sequence[Reconciliation] = ()) -> None:
        standing_for = {copy.id.lower(): claim.id for claim in claims for copy in claim.with_copies}
        self._ties = {claim.id: {claim.id} for claim in claims}
        self._distinct: set[frozenset[str]] = set()
        for claim in claims:
            for item in claim.reported(Kind.RECONCILIATION):
                for other in filter(None, (standing_for.get(id.lower()) for id in item.claims)):
                    self._record(claim.id, other, item.outcome)
        self.tests = {frozenset(standing_for[id.lower()] for id in (test.a, test.b)): test for test in tests}
        for test in tests:
            self._record(standing_for[test.a.lower()], standing_for[test.b.lower()], _OUTCOMES[test.verdict])

    def _record(self, a: str, b: str, outcome: Outcome) -> None:
        if outcome is Outcome.SUPPORTS:
            self._ties[a].add(b)
            self._ties[b].add(a)
        elif outcome is Outcome.REFUTES:
            self._distinct.add(frozenset((a, b)))

    def reconciled(self, a: Claim, b: Claim) -> bool:
        """A longer chain does not count: each link allows for a share that the two claims do not have in common."""
        return bool(self._ties[a.id] & self._ties[b.id]) and not self.distinct(a, b)

    def standing(self, a: Claim, b: Claim) -> str:
        if self.reconciled(a, b):
            return RECONCILED if b.id in self._ties[a.id] else INDIRECT
        return DISTINCT if self.distinct(a, b) else NOTED

    def distinct(self, a: Claim, b: Claim) -> bool:
        return frozenset((a.id, b.id)) in self._distinct


def tests_among(claims: Sequence[Claim]) -> list[Reconciliation]:
    """modcirc's evidence that still holds about two of these claims, or about their copies."""
    copies = {copy.id.lower(): copy for claim in claims for copy in claim.with_copies}
    tests = {(test.a.lower(), test.b.lower()): test for copy in copies.values() for test in copy.reconciliations}
    return [tests[a, b] for a, b in sorted(tests) if a in copies and b in copies]


def by_task_and_view(claims: Sequence[Claim]) -> dict[str, dict[str, list[Claim]]]:
    by_task: dict[str, dict[str, list[Claim]]] = defaultdict(lambda: defaultdict(list))
    for claim in claims:
        by_task[claim.task][claim.view].append(claim)
    return by_task


def across(views: Mapping[str, Sequence[Claim]]) -> Iterator[tuple[Claim, Claim]]:
    return (pair for first, second in combinations(views.values(), 2) for pair in product(first, second))


def coherence(claims: Sequence[Claim], cluster: Cluster, tests: Sequence[Reconciliation] = ()) -> Condition:
    known, questions = Reconciliations(claims, tests), cluster.stated.open_questions
    pairs = sum(comb(count, 2) for count in Counter(claim.task for claim in claims).values())
    open_pairs: list[tuple[Claim, Claim]] = []
    reasons = []
    for task, views in by_task_and_view(claims).items():
        tied: set[str] = set()
        for a, b in across(views):
            if known.reconciled(a, b) or known.distinct(a, b):
                tied |= {a.view, b.view}
            else:
                open_pairs.append((a, b))
        if len(views) > 1 and (loose := [view for view in views if view not in tied]):
            verb = "views are" if len(loose) > 1 else "view is"
            reasons.append(f"On {task}, the {listed(loose)} {verb} tied to no other view.")
    status = Status.FAIL if reasons else Status.PARTIAL if open_pairs or questions else Status.PASS
    settled = pairs - len(open_pairs)
    if pairs:
        reasons.append(
            f"{settled:,} of {counted(pairs, 'pair')} of claims about one task share a view or are otherwise settled."
        )
    else:
        reasons.append("No two claims are about the same task, so there is no pair to settle.")
    reasons += [f"Open: {doubt.question}" + (f" ({doubt.source})" if doubt.source else "") for doubt in questions]
    graded = {"settled": settled, "pairs": pairs, "share": settled / pairs if pairs else None}
    return Condition(status, reasons, graded, list(_steps(open_pairs, known, cluster)))


def measured_coherence(claims: Sequence[Claim], cluster: Cluster, lacking: Sequence[tuple[str, str]]) -> Condition:
    """As published, with modcirc's reconciliations. `lacking` are the pairs that have yet to be tested."""
    condition = coherence(claims, cluster, tests := tests_among(claims))
    reasons, verdicts = [], Counter(test.verdict for test in tests)
    if tests:
        outcomes = listed(f"{verdicts[verdict]} {verdict}" for verdict in Relation if verdicts[verdict])
        kinds = "; ".join(dict.fromkeys(test.pairing for test in tests))
        reasons.append(f"modcirc tested {counted(len(tests), 'pair')} ({kinds}): {outcomes}.")
    ids = {copy.id for claim in claims for copy in claim.with_copies}
    if stale := {" with ".join(sorted((c.id, other))) for c in claims for other in c.stale_partners if other in ids}:
        reasons.append(f"Stale, and not counted: the test of {listed(sorted(stale), 3)}.")
    steps = condition.next
    if lacking and condition.status is not Status.PASS:
        steps = [step(f"Test whether {listed(lacking[0])} describe one mechanism.", "reconcile", *lacking[0])]
    return replace(condition, reasons=[*condition.reasons, *reasons], next=steps)


def _steps(open_pairs: list[tuple[Claim, Claim]], known: Reconciliations, cluster: Cluster) -> Iterator[Step]:
    tested = [pair for pair in open_pairs if frozenset(claim.id for claim in pair) in known.tests]
    if open_pairs:
        a, b = max(tested or open_pairs, key=lambda pair: min(claim.tier.rank for claim in pair))
        pair = f"{a.id} ({a.view}) and {b.id} ({b.view})"
        if tested:
            yield step(f"See what keeps the test of {pair} inconclusive.", "reconcile", a.id, b.id)
        else:
            why = f"Record any published test of whether {pair} describe one mechanism"
            yield step(f"{why}, as evidence of kind reconciliation.", "claim", "edit", b.id)
    elif cluster.stated.open_questions:
        file = f"audit/{cluster.id}.yaml"
        yield step(f"Answer the open questions, and save the cluster without them as {file}.", "audit", cluster.id)
