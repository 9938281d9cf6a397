"""The parts of a report that show claims, their matrix and their overlaps."""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby
from string import ascii_uppercase

from modcirc.claims.claim_form import Origin
from modcirc.composition.overlap import UNITS, Overlap, Units
from modcirc.composition.participation import ClaimRow, Matrix
from modcirc.conventions import SIGNIFICANT
from modcirc.report import claim_records
from modcirc.report.document import Bullets, Document, Figure, Heading, Paragraph, Table
from modcirc.report.figures import number, percent, probability
from modcirc.report.finding_blocks import chance_of, decisive_lines
from modcirc.report.layouts import Layout
from modcirc.words import counted, listed

_LETTERS = ascii_uppercase[:24]


def size(claim: ClaimRow) -> str:
    mlps = sum(name.startswith("MLP") for name in claim.components)
    return f"{len(claim.components) - mlps}{f'+{mlps}' if mlps else ''}" if claim.components else ""


def letters(claims: Sequence[ClaimRow]) -> dict[str, str]:
    """A column of the matrix for each claim with components, if they all fit across a page."""
    ids = [claim.id for claim in claims if claim.components]
    return dict(zip(ids, _LETTERS, strict=False)) if len(ids) <= len(_LETTERS) else {}


def _mark(claim: ClaimRow) -> str:
    return " ✓" if any(finding.outcome == "supports" for finding in claim.findings) else " ✗" * bool(claim.findings)


def tests_table(claims: Sequence[ClaimRow]) -> Document:
    def cells(claim: ClaimRow) -> list[str]:
        figures = [f"{number(f.readings[0].value, 0)} ({chance_of(f.readings[0])})" for f in claim.findings]
        return [claim.id, claim.task, *figures, claim.reported_tier, claim.tier + _mark(claim)]

    untested = [claim.id + " (stale)" * claim.is_stale for claim in claims if not claim.findings]
    note = "In per cent, with the range of random sets. Each claim is tested on its own task."
    columns = ["claim", "task", "faithfulness", "necessity", "tier as reported", "as measured"]
    table = Table(columns, [cells(claim) for claim in claims if claim.findings])
    return [
        Heading("Tested claims"),
        Paragraph(note),
        table,
        *[Paragraph(f"Not tested: {listed(untested, 12)}.")] * bool(untested),
    ]


def tested_blocks(claim: ClaimRow) -> Document:
    if claim.findings:
        moved = f"As reported it is {claim.reported_tier}, and as measured {claim.tier}."
        return [Heading("Tested by modcirc"), Bullets([*decisive_lines(claim.findings), moved])]
    stale = "Its evidence is stale, and not counted: the claim, model, task or tests have changed. Verify it again."
    return [Heading("Tested by modcirc"), Paragraph(stale, strong=True)] if claim.is_stale else []


def claims_table(claims: Sequence[ClaimRow], marks: dict[str, str]) -> Table:
    rows = [[marks.get(c.id, ""), c.id, c.view, size(c), c.tier + _mark(c)] for c in claims]
    return Table(["", "claim", "view", "size", "tier"], rows, "cllrl")


def claim_notes(claims: Sequence[ClaimRow]) -> list[str]:
    notes = []
    for claim in claims:
        if claim.copies:
            notes.append(f"{claim.id} also stands for its copies: {listed(claim.copies)}.")
        if claim.is_part:
            notes.append(f"Of {claim.id}, only these roles are members: {listed(claim.roles)}.")
        if claim.is_stale:
            notes.append(f"{claim.id} has changed since it was tested, so that evidence is stale and not counted.")
        if claim.own_share is not None:
            notes.append(
                f"{claim.id} ({claim.origin}) holds {percent(claim.own_share, 2)} of the model's {claim.level}s."
            )
        elif claim.origin is not Origin.PUBLISHED and "/" not in claim.id:  # `vocab show` lists the modules.
            notes.append(f"{claim.id} ({claim.origin}) names {listed(claim.components, 12) or 'no components'}.")
    return notes


def claims_blocks(result: Matrix, lettered: bool = True) -> Document:
    notes = claim_notes(result.claims)
    return [
        Heading("Claims"),
        Paragraph(
            "Size is heads + MLPs. modcirc's own tests support ✓ or do not support ✗ a claim. "
            "With no mark, it is not tested and keeps its reported tier."
        ),
        claims_table(result.claims, letters(result.claims) if lettered else {}),
        *([Bullets(notes)] if notes else []),
    ]


def matrix_table(result: Matrix, shown: Collection[str]) -> Table:
    marks = letters(result.claims)
    symbols = {claim.id: "●" if claim.origin is Origin.PUBLISHED else "○" for claim in result.claims}
    rows = []
    for role, members in result.role_groups.items():
        for index, name in enumerate(name for name in members if name in shown):
            holders = result.participation[name]
            cells = [symbols[id] if id in holders else "·" for id in marks] if marks else [listed(holders, 3)]
            rows.append([role * (index == 0), name, str(len(holders)), *cells])
    return Table(["role", "", "n", *(marks.values() or ["claims"])], rows, "llr" + "c" * len(marks))


def matrix_blocks(result: Matrix, shown: Collection[str]) -> Document:
    if result.claims_per_fact is None or not shown:
        return []
    note = f"Each claimed head is claimed {result.claims_per_fact:.1f} times on average (claims per fact)."
    if letters(result.claims):
        note += " Columns are the claims above: ● published, ○ other."
    if hidden := len(result.participation) - len(shown):
        note += f" Not shown: {counted(hidden, 'component')} that only other members hold."
    return [Heading("Participation"), Paragraph(note), Figure("model_map"), matrix_table(result, shown)]


def matrix_document(result: Matrix) -> Document:
    title = Heading(f"Head participation in {result.model}", 1)
    return [title, *claims_blocks(result), *matrix_blocks(result, result.participation)]


def overlap_table(rows: Iterable[Overlap]) -> Table:
    cells = [
        [
            f"{o.a} and {o.b}",
            f"{len(o.shared)}/{min(o.sizes)}",
            percent(o.coefficient, 0),
            percent(o.chance, 0),
            percent(o.jaccard, 0),
            probability(o.p),
        ]
        for o in rows
    ]
    return Table(["pair", "shared", "overlap", "chance", "Jaccard", "p"], cells, "lrrrrr")


def overlap_in_words(row: Overlap, a: ClaimRow, b: ClaimRow) -> Document:
    if row.undefined or row.p is None:
        return [Paragraph(f"Their overlap is undefined, not zero: {row.undefined}.", strong=True)]
    noun = "components" if row.units is Units.ALL else str(row.units)
    caveat = " Low overlap refutes nothing: one task can have several faithful circuits." * (row.p >= SIGNIFICANT)
    verdict = "more than chance" if row.p < SIGNIFICANT else "no better than chance"
    blocks: Document = [
        Paragraph(
            f"They share {len(row.shared):,} of the smaller one's {min(row.sizes):,} {noun}: {verdict}.", strong=True
        ),
        Paragraph(
            f"The overlap coefficient is {percent(row.coefficient)}, where random sets of {row.sizes[0]:,} and "
            f"{row.sizes[1]:,} give {percent(row.chance)} (p = {probability(row.p)}). The Jaccard index is "
            f"{percent(row.jaccard)}.{caveat}"
        ),
    ]
    if row.shared and row.units in UNITS:
        blocks.append(
            Table(["shared", a.id, b.id], [[name, roles_of(a, name), roles_of(b, name)] for name in row.shared])
        )
    elif row.shared:
        blocks.append(Paragraph(f"Shared: {listed(row.shared, 50)}."))
    return blocks


def holders_table(result: Matrix, component: str) -> Table:
    holders = set(result.participation.get(component, []))
    rows = [[c.id, roles_of(c, component)] for c in result.claims if c.id in holders]
    return Table(["claim", "role"], rows)


def roles_of(claim: ClaimRow, component: str) -> str:
    return ", ".join(role for role, members in claim.roles.items() if component in members) or "no role"


def list_document(listing: Sequence[ClaimRow]) -> Document:
    blocks: Document = []
    for model in dict.fromkeys(claim.model for claim in listing):
        rows = []
        for task, claims in groupby((claim for claim in listing if claim.model == model), lambda c: c.task):
            rows += [[f"{task}:", "", ""], *([f"  {c.id}", size(c) or c.view, c.tier] for c in claims)]
        blocks += [Heading(model), Table(["task and claim", "size", "tier"], rows, "lr")]
    return [*blocks, Paragraph(f"{counted(len(listing), 'claim')}. Size is heads + MLPs, or else the view.")]


MATRIX = Layout(matrix_document, claim_records.MATRIX, ("participation", "model_map"))
LIST = Layout(
    lambda result: list_document(result.claims), {"claims": lambda result: claim_records.claims(result.claims)}
)
