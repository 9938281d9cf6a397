"""One claim in full."""

from typing import Any

from modcirc.composition.details import ClaimDetail
from modcirc.report.claim_blocks import roles_of, tested_blocks
from modcirc.report.claim_records import readings
from modcirc.report.document import Document, Figure, Heading, Paragraph, Table
from modcirc.report.finding_blocks import curve_blocks
from modcirc.report.layouts import Layout
from modcirc.report.reconciliation_blocks import reconciliation_blocks


def detail_document(claim: ClaimDetail) -> Document:
    stated = claim.stated
    about = f"about {claim.task} in {claim.model}, under the {claim.view} view, at the {claim.level} level"
    blocks: Document = [
        Heading(f"{claim.id}: {claim.title}" if claim.title else claim.id, 1),
        Paragraph(f"{claim.origin.capitalize()} claim {about}. Its tier is {claim.tier}."),
    ]
    if claim.components:
        blocks += [Heading(f"Components ({len(claim.components)})"), Figure("circuit"), components_block(claim)]
    elsewhere = ("source", "positions", "edges", "evidence", "notes")
    if facts := {key: _words(value) for key, value in stated.items() if key not in elsewhere and value != claim.view}:
        blocks += [Heading("Details"), _facts(facts)]
    if "source" in stated:
        source = {key: _words(value) for key, value in stated["source"].items()}
        blocks += [Heading("Source"), _facts(source | {"checked": str(claim.checked)})]
    reported = evidence_table(claim) if "evidence" in stated else Paragraph("None is recorded.")
    blocks += [Heading("Evidence as reported"), reported, *tested_blocks(claim), *curve_blocks(claim.findings)]
    blocks += reconciliation_blocks(claim.reconciliations, claim.stale_partners)
    if edges := stated.get("edges"):
        rows = [[_words(edge.get(key, "")) for key in ("from", "to", "input", "position")] for edge in edges[:100]]
        more = f", the first {len(rows)} shown" if len(edges) > len(rows) else ""
        blocks += [Heading(f"Edges ({len(edges):,}{more})"), Table(["from", "to", "input", "position"], rows)]
    if "notes" in stated:
        blocks += [Heading("Notes"), Paragraph(stated["notes"])]
    return [*blocks, Paragraph(f"File: {claim.file}")]


def components_block(claim: ClaimDetail) -> Table | Paragraph:
    if not claim.roles:
        return Paragraph(", ".join(claim.components))
    positions = claim.stated.get("positions", {})
    rows = [
        [role, ", ".join(members), _words(positions.get(role, "")), claim.role_tiers[role]]
        for role, members in claim.roles.items()
    ]
    columns = ["role", "components", "at", "tier"][: 3 if set(claim.role_tiers.values()) == {claim.tier} else 4]
    return Table(columns, [row[: len(columns)] for row in rows])


def evidence_table(claim: ClaimDetail) -> Table:
    rows = [
        [
            item["kind"],
            item.get("outcome", "supports"),
            _words({k: v for k, v in item.items() if k not in ("kind", "outcome")}),
        ]
        for item in claim.stated.get("evidence", [])
    ]
    return Table(["kind", "outcome", "detail"], rows)


def _facts(facts: dict[str, str]) -> Table:
    return Table(["", ""], [[key, value] for key, value in facts.items()])


def _words(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(_words(item) if key == "note" else f"{key}: {_words(item)}" for key, item in value.items())
    return ", ".join(map(_words, value)) if isinstance(value, list) else str(value)


DETAIL = Layout(
    detail_document,
    {
        "components": lambda claim: [{"component": name, "role": roles_of(claim, name)} for name in claim.components],
        "tests": lambda claim: readings(claim.findings),
    },
    ("circuit", "curve"),
)
