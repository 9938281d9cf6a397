"""The parts of a report that show modcirc's own tests of a claim."""

from collections.abc import Sequence

from modcirc.claims.evidence import Outcome
from modcirc.claims.findings import DECISIVE, Finding, Reading, Test
from modcirc.claims.reconciliations import Check
from modcirc.conventions import ENOUGH_PAIRS
from modcirc.report.document import Document, Figure, Heading, Paragraph, Table
from modcirc.report.figures import number, percent, span
from modcirc.words import counted

_PARTS_SHOWN = 40


def by_test(findings: Sequence[Finding], test: Test) -> Finding | None:
    return next((finding for finding in findings if finding.test is test), None)


def chance_of(reading: Reading | Check) -> str:
    return span((reading.control.low, reading.control.high), 0) if reading.control else ""


def decisive_lines(findings: Sequence[Finding]) -> list[str]:
    lines = []
    for finding in (finding for finding in findings if finding.test in DECISIVE):
        first = finding.readings[0]
        if finding.outcome is Outcome.SUPPORTS:
            verdict = "supports the claim"
        elif finding.threshold is not None and first.control and first.control.high < first.value < finding.threshold:
            verdict = f"is above chance, but below the {percent(finding.threshold, 0)} needed"
        else:
            verdict = "is no better than chance"
        figures = f"{percent(first.value)} (interval {span(first.interval)}%; random sets {chance_of(first)}%)"
        lines.append(f"{finding.test.capitalize()} is {figures}, which {verdict}.")
    if lines:
        few = f" With fewer than {ENOUGH_PAIRS} pairs, intervals are too narrow." * (first.pairs < ENOUGH_PAIRS)
        lines.append(f"Protocol: {first.protocol}, on {counted(first.pairs, 'pair')}.{few}")
    return lines


def protocol_blocks(findings: Sequence[Finding]) -> Document:
    blocks: Document = []
    for finding in (finding for finding in findings if finding.test in DECISIVE and len(finding.readings) > 1):
        rows = [[r.protocol, number(r.value), span(r.interval, 0), chance_of(r)] for r in finding.readings]
        blocks += [
            Heading(f"{finding.test.capitalize()} by protocol, in per cent"),
            Table(["outside the circuit", "value", "interval", "chance"], rows, "lr"),
        ]
    return blocks


def _side_by_side(finding: Finding, subject: str, most: int) -> Table:
    """One row for each subject, and a value with its interval for each protocol."""
    protocols = list(dict.fromkeys(reading.protocol for reading in finding.readings))
    cells: dict[str, dict[str, list[str]]] = {}
    for reading in finding.readings:
        cells.setdefault(reading.subject or "", {})[reading.protocol] = [
            number(reading.value),
            span(reading.interval, 0),
        ]
    rows = [
        [name, *(cell for protocol in protocols for cell in found.get(protocol, ["", ""]))]
        for name, found in cells.items()
    ]
    columns = [subject, *(name for protocol in protocols for name in (protocol.split(",")[0], "interval"))]
    return Table(columns, rows[:most], "l" + "rl" * len(protocols))


def contribution_blocks(findings: Sequence[Finding]) -> Document:
    if not (finding := by_test(findings, Test.CONTRIBUTION)):
        return []
    first = finding.readings[0]
    strongest = sorted(
        finding.readings, key=lambda r: (r.protocol != first.protocol, ":" not in (r.subject or ""), -abs(r.value))
    )
    parts = len({reading.subject for reading in strongest})
    note = f"The points of faithfulness lost without each, on {counted(first.pairs, 'pair')}. An idle one loses 0."
    note += f" These are the strongest {_PARTS_SHOWN} of {parts}." * (parts > _PARTS_SHOWN)
    table = _side_by_side(finding.model_copy(update={"readings": strongest}), "without", _PARTS_SHOWN)
    return [Heading("Roles and members"), Paragraph(note), table]


def stability_blocks(findings: Sequence[Finding]) -> Document:
    if not (finding := by_test(findings, Test.STABILITY)):
        return []
    if not finding.readings:
        return [
            Heading("Stability"),
            Paragraph("The task has no templates or groups with enough pairs that the model can do."),
        ]
    values = [reading.value for reading in finding.readings if reading.protocol == finding.readings[0].protocol]
    note = f"Faithfulness in each group and template, in per cent: {span((min(values), max(values)), 0)}."
    return [Heading("Stability"), Paragraph(note), _side_by_side(finding, "prompts", _PARTS_SHOWN)]


def curve_blocks(findings: Sequence[Finding]) -> Document:
    if not (curve := by_test(findings, Test.CURVE)):
        return []
    areas = [
        f"{name.upper()} is {curve.areas[name]:.3f} (interval {curve.areas[f'{name}_low']:.3f} to "
        f"{curve.areas[f'{name}_high']:.3f}; random rankings {curve.areas[f'{name}_chance']:.3f}; {better} is better)."
        for name, better in (("cpr", "higher"), ("cmd", "lower"))
    ]
    note = "Both are areas over a linear axis, which the largest circuits dominate. The points, in per cent, say more."
    note += " A ranking by size takes the absolute scores, and one by sign the signed ones."
    rows = [
        (r.subject or "", f"{r.asked:,}", f"{r.size:,}", number(r.value), span(r.interval, 0), chance_of(r))
        for r in curve.readings
    ]
    table = Table(["ranking", "asked", "kept", "faithfulness", "interval", "chance"], list(dict.fromkeys(rows)), "lrrr")
    return [Heading("Faithfulness curve"), Paragraph(" ".join([*areas, note])), Figure("curve"), table]


def finding_blocks(findings: Sequence[Finding]) -> Document:
    return [
        *protocol_blocks(findings),
        *curve_blocks(findings),
        *contribution_blocks(findings),
        *stability_blocks(findings),
    ]
