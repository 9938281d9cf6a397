"""Reconciliations: one in full, several in a table, and what `complete` ran."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from modcirc.claims.reconciliations import Check, Pairing, Reconciliation, Relation
from modcirc.composition.conditions import Step
from modcirc.report.document import Bullets, Document, Heading, Paragraph, Steps, Table
from modcirc.report.figures import number, span
from modcirc.report.finding_blocks import chance_of
from modcirc.report.layouts import Layout
from modcirc.words import counted, listed

if TYPE_CHECKING:
    from modcirc.composition.criterion import Verdict

_PARTS = {
    Pairing.ROLE_HEADS: ("The signature of each head", "head", "Chance is the range over all heads."),
    Pairing.FEATURES_SUBSPACE: ("Principal angles", "", "Chance is the range of as many random features."),
}
_SHARES = ("Direct share by role and head", "heads", "Chance is the range of as many random heads.")
_CHANCE = (
    "Chance is the 95% range of a matched control: as many random heads, as many features that fire at the site, or "
    "moves of the same length in random subspaces."
)


@dataclass(frozen=True)
class Completion:
    cluster: str
    verified: dict[str, str]
    """Each claim's outcome."""
    reconciliations: list[Reconciliation]
    failed: dict[str, str]
    """For each command that could not run, the cause."""
    measured: "Verdict"
    next: list[Step]


def checks_table(checks: Sequence[Check], subject: str) -> Table:
    rows = [[c.name, number(c.value), span(c.interval, 0) if c.interval else "", chance_of(c)] for c in checks]
    if all(check.passed is None for check in checks):
        return Table([subject, "value", "interval", "chance"], rows, "lr")
    for row, check in zip(rows, checks, strict=True):
        needed = "" if check.threshold is None else number(check.threshold, 0)
        row += [needed, {True: "✓", False: "✗", None: ""}[check.passed]]
    return Table([subject, "value", "interval", "chance", "needed", ""], rows, "lrllrc")


def pair_name(test: Reconciliation) -> str:
    return f"{test.a} and {test.b}"


def reconciliation_document(found: Reconciliation) -> Document:
    return [Heading(pair_name(found), 1), *trial_blocks(found)]


def trial_blocks(found: Reconciliation) -> Document:
    where = f", in the {found.site}" if found.site else ""
    prompts = f", on {counted(found.pairs, 'held-out pair')} of {found.task}" if found.pairs else ""
    blocks: Document = [
        Paragraph(f"Verdict: {found.verdict}. {found.reason}", strong=True),
        Bullets([f"The test is of {found.pairing} in {found.model}{where}{prompts}.", *found.stand_ins]),
        Heading("Checks, in per cent"),
        checks_table(found.checks, "check"),
        Paragraph(_CHANCE),
    ]
    if found.parts:
        title, subject, chance = _PARTS.get(found.pairing, _SHARES)
        blocks += [Heading(title), Paragraph(f"In per cent. {chance}"), checks_table(found.parts, subject)]
    return blocks


def reconciliations_table(tests: Sequence[Reconciliation]) -> Table:
    rows = []
    for index, test in enumerate(tests):
        first, shared = test.a * (not index or tests[index - 1].a != test.a), test.checks[-1]
        figures = [number(shared.value, 0), number(shared.control.high, 0)] if shared.control else ["", ""]
        rows.append([first, test.b, *figures, test.verdict])
    return Table(["claim", "against", "value", "chance", "verdict"], rows, "llrr")


def reconciliation_blocks(tests: Sequence[Reconciliation], stale: Sequence[str] = ()) -> Document:
    """`stale` are the claims whose test against this one no longer holds."""
    changed = f"Stale, since a claim, the model or a task has changed: the test against {listed(stale)}."
    if not tests:
        return [Heading("Reconciliations"), Paragraph(changed)] if stale else []
    note = (
        "The value, in per cent, is the heads' direct share of a subspace's or features' change, their overlap with a "
        "role's heads, or the share of a subspace in the features' span. Chance is the top of the random range. "
        "Subspaces are fitted by modcirc, and so are "
        "dictionaries that cannot be loaded: they stand in for the authors' own. `modcirc reconcile A B` gives one "
        "test in full."
    )
    void = dict.fromkeys(f"{test.a}: {test.reason}" for test in tests if _is_void(test))
    notes = [*void, *[changed] * bool(stale)]
    return [Heading("Reconciliations"), Paragraph(note), reconciliations_table(tests), *[Bullets(notes)] * bool(notes)]


def _is_void(test: Reconciliation) -> bool:
    """Whether the figure would have done, so that the table alone does not explain the verdict."""
    return test.verdict is Relation.INCONCLUSIVE and bool(test.checks[-1].passed)


def completion_document(result: Completion) -> Document:
    counts = {"verification": len(result.verified), "reconciliation": len(result.reconciliations)}
    ran = listed(counted(count, noun) for noun, count in counts.items() if count)
    idle = "Nothing was run." if result.failed else "It lacks no experiment that modcirc can run."
    conditions = [
        f"{name.capitalize()}: {c.status}. {' '.join(c.reasons)}" for name, c in result.measured.conditions.items()
    ]
    blocks: Document = [
        Heading(f"Completing {result.cluster}", 1),
        Paragraph(f"Ran {ran}. The evidence is kept in data/evidence/." if ran else idle, strong=True),
    ]
    if result.failed:
        blocks += [Heading("Could not run"), Bullets([f"{command}: {why}" for command, why in result.failed.items()])]
    if result.verified:
        blocks += [Heading("Verifications"), Table(["claim", "outcome"], list(result.verified.items()))]
    blocks += reconciliation_blocks(result.reconciliations)
    return [*blocks, Heading("As measured"), Bullets(conditions), Heading("What to do next"), Steps(result.next)]


def check_record(check: Check) -> dict[str, Any]:
    low, high = check.interval or (None, None)
    chance = {f"chance_{end}": getattr(check.control, end, None) for end in ("low", "median", "high")}
    return {"name": check.name, "value": check.value, "low": low, "high": high, **chance}


def check_records(tests: Sequence[Reconciliation]) -> list[dict[str, Any]]:
    return [
        {"a": t.a, "b": t.b, "verdict": str(t.verdict), **check_record(c), "threshold": c.threshold, "passed": c.passed}
        for t in tests
        for c in (*t.checks, *t.parts)
    ]


RECONCILIATION = Layout(reconciliation_document, {"checks": lambda test: check_records([test])})
COMPLETION = Layout(completion_document, {"checks": lambda result: check_records(result.reconciliations)})
