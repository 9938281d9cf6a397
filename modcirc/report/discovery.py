"""What `discover` found, which joins a circuit's tests with its overlaps; and that as a document."""

from dataclasses import dataclass

from modcirc.circuits.groups import Groups
from modcirc.claims.claim_form import Level
from modcirc.claims.findings import Finding
from modcirc.composition.conditions import step
from modcirc.composition.details import ClaimDetail
from modcirc.composition.overlap import Overlap
from modcirc.measurements.lab import Provenance
from modcirc.report.claim_blocks import overlap_table
from modcirc.report.claim_records import overlap, readings
from modcirc.report.document import Bullets, Document, Figure, Heading, Paragraph, Steps, Table
from modcirc.report.figures import percent, span
from modcirc.report.finding_blocks import curve_blocks, decisive_lines
from modcirc.report.layouts import Layout
from modcirc.words import counted, listed

_OVERLAPS_SHOWN = 6


@dataclass(frozen=True)
class Discovery:
    id: str
    model: str
    task: str
    level: Level
    method: str
    target: float | None
    asked: int
    size: int
    """After dead ends are pruned."""
    total: int
    pairs: dict[str, int]
    """How many the ranking, the choice of size and the test were each made on. No pair serves twice."""
    faithfulness: float
    necessity: float
    cpr: float
    cmd: float
    claim: ClaimDetail
    overlap: list[Overlap]
    groups: Groups | None
    saved: list[str]
    measurements: list[Provenance]

    @property
    def findings(self) -> list[Finding]:
        return self.claim.findings


def discovery_document(found: Discovery) -> Document:
    unit, pairs = str(found.level), found.pairs
    wanted = (
        f"for a faithfulness of {percent(found.target, 0)}, chosen on {pairs['size']} more"
        if found.target
        else "as asked"
    )
    pruned = f"; {found.size:,} are kept once dead ends are pruned" * (found.level is Level.EDGE)
    missed = found.target is not None and found.faithfulness < found.target
    blocks: Document = [
        Heading(f"{found.id}: a circuit for {found.task} in {found.model}", 1),
        Paragraph(
            f"{found.size:,} of {counted(found.total, unit)} keep {percent(found.faithfulness)} of the model's "
            f"performance on {counted(pairs['test'], 'pair')} that were not searched on"
            f"{', which is short of the target' if missed else ''}.",
            strong=True,
        ),
        Bullets(
            [
                f"Ranked by {found.method} on {counted(pairs['ranking'], 'pair')}. Size: {counted(found.asked, unit)}, "
                f"{wanted}{pruned}.",
                *decisive_lines(found.findings),
                f"Its tier is {found.claim.tier}. It is saved as {found.claim.file}.",
            ]
        ),
        Heading(f"Components {'touched ' * (found.level is not Level.COMPONENT)}({len(found.claim.components)})"),
        Paragraph(f"{listed(found.claim.components, 80)}."),
        Figure("circuit"),
        *curve_blocks(found.findings),
        Heading("Known circuits that it overlaps"),
        overlap_table(found.overlap[:_OVERLAPS_SHOWN])
        if found.overlap
        else Paragraph("It shares no head with any claim."),
    ]
    steps = [
        step("Test each member, and other protocols.", "verify", found.id),
        step("Set it among the other claims.", "audit", found.id),
    ]
    return [*blocks, *_group_blocks(found), Heading("What to do next"), Steps(steps)]


def _group_blocks(found: Discovery) -> Document:
    if found.groups is None:
        return []
    rows = [
        [t.found_on, t.tested_on, f"{t.size:,}", percent(t.faithfulness), f"{span(t.interval)}%"]
        for t in found.groups.transfer
    ]
    lines = [
        f"{pair.a} and {pair.b} share {percent(pair.jaccard, 0)} of their {found.level}s (Jaccard). "
        f"Circuits found on as many pairs of mixed groups share {percent(pair.control, 0)}."
        for pair in found.groups.agreement
    ]
    if found.groups.empty:
        lines.append(f"No circuit for {listed(found.groups.empty)}: too few pairs, or the model cannot do them.")
    return [
        Heading("By group of prompts"),
        Table(["found on", "tested on", "size", "faithfulness", "interval"], rows, "llrr"),
        Bullets([*lines, f"Also saved: {listed(found.saved[1:], 10) or 'nothing, as their circuits are empty'}."]),
    ]


DISCOVERY = Layout(
    discovery_document,
    {"tests": lambda found: readings(found.findings), "overlap": lambda found: overlap(found.overlap)},
    ("curve", "circuit"),
)
