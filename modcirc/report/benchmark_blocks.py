"""The audit of a whole model as a document."""

from collections.abc import Sequence

from modcirc.composition.benchmark import Benchmark, Lead
from modcirc.composition.coverage import CoverageRow
from modcirc.composition.denominators import CAUSAL, COUNT, DENOMINATORS
from modcirc.composition.figures import VERSUS_CHANCE
from modcirc.composition.overlap import UNITS, Units
from modcirc.composition.scopes import BEHAVIOUR, CLUSTER, EXTENDED
from modcirc.composition.suite import EXTENDED_BEHAVIOUR, Covered, Share
from modcirc.conventions import CONFIDENCE, ENOUGH_PAIRS
from modcirc.measurements.lab import Provenance
from modcirc.measurements.suite import LeftOut
from modcirc.report import benchmark_records
from modcirc.report.audit_blocks import criterion_table, reasons, verdict
from modcirc.report.coverage_blocks import (
    chance_cells,
    coverage_cells,
    in_context,
    left_out,
    provenance_lines,
    shares_line,
    union_size,
)
from modcirc.report.document import Bullets, Card, Cards, Document, Figure, Heading, Paragraph, Steps, Table
from modcirc.report.figures import number, percent, span
from modcirc.report.layouts import Layout
from modcirc.words import counted, listed

CLAIMED_FOR = {BEHAVIOUR: "claimed for the task", CLUSTER: "claimed for anything"}
UNIT_NAMES = {Units.ALL: "Heads and MLPs", Units.HEADS: "Heads alone"}
_COLUMNS = ["own", "interval", "chance", "any", "interval", "chance"]


def benchmark_document(result: Benchmark) -> Document:
    return [
        Heading(result.title, 1),
        cards(result),
        *headline(result),
        *left_out_blocks(result.left_out),
        *family_blocks(result),
        *task_blocks(result),
        *[Figure("tasks_by_circuits")] * any(task.circuits for task in result.suite),
        *method_blocks(result),
        *denominator_blocks(result),
        *growth_blocks(result),
        *[Figure("growth")] * bool(result.growth),
        *study_blocks(result),
        *criterion_blocks(result),
        *provenance_blocks(result.measurements),
        Heading("What to do next"),
        Steps(result.next) if result.next else Paragraph("Nothing is open."),
    ]


def _causal(result: Benchmark, scope: str) -> tuple[CoverageRow, CoverageRow] | None:
    whole, heads = (result.row(CAUSAL, units, scope) for units in UNITS)
    return (whole, heads) if whole and heads else None


def cards(result: Benchmark) -> Cards:
    made = []
    for scope, title in CLAIMED_FOR.items():
        if rows := _causal(result, scope):
            whole, heads = rows
            lines = [
                f"of the causal effect; interval {span(whole.interval)}%",
                f"{VERSUS_CHANCE[whole.versus_chance]} ({span(whole.chance, 0)}%)",
                f"heads alone: {percent(heads.value)}, {VERSUS_CHANCE[heads.versus_chance]}",
            ]
            made.append(Card(title.capitalize(), "≤ " * whole.upper_bound + percent(whole.value), lines))
    if result.suite:
        claimed = sum(bool(task.claims) for task in result.suite)
        families = [f"in {_families(result)}", *[f"{len(result.left_out)} more left out"] * bool(result.left_out)]
        made.append(Card("Tasks with a counted claim", f"{claimed} of {len(result.suite)}", families))
    return Cards(made)


def _families(result: Benchmark) -> str:
    return "1 family" if len(result.families) == 1 else f"{len(result.families)} families"


def headline(result: Benchmark) -> Document:
    scope = result.scopes[1]
    whole, heads = (result.row(COUNT, units, CLUSTER) for units in UNITS)
    held = f"The {counted(len(scope.claims), 'published claim')} counted for {result.model_name} hold"
    held += f"{'s' * (len(scope.claims) == 1)} {union_size(scope)}"
    if whole and heads:
        held += f": {percent(whole.value)} of its components, and {percent(heads.value)} of its heads"
    if not result.suite:
        return [Paragraph(f"{held}."), Paragraph(" ".join(result.cannot_run) or "No task is measured yet.", True)]
    items = []
    for name, label in CLAIMED_FOR.items():
        if rows := _causal(result, name):
            all_text, heads_text = (f"{'at most ' * r.upper_bound}{percent(r.value)} {in_context(r)}" for r in rows)
            items.append(f"Circuits {label} account for {all_text}. Heads alone: {heads_text}.")
    own = {task.task: task.share(BEHAVIOUR).value for task in result.suite if task.claims}
    if claimed := len(own):
        best = sorted(own, key=own.__getitem__, reverse=True)
        items.append(f"Where there is a claim: {listed((f'{task} {percent(own[task])}' for task in best), 8)}.")
    tasks = (
        f"Of the {counted(len(result.suite), 'task')} in {_families(result)} that it can do, {claimed} "
        f"{'has' if claimed == 1 else 'have'} a counted claim. Of a task's causal effect, on average:"
    )
    return [Paragraph(f"{held}. {tasks}", strong=True), Bullets(items), *notes(result)]


def notes(result: Benchmark) -> Document:
    blocks: Document = []
    if (rows := _causal(result, CLUSTER)) and rows[0].largest:
        blocks.append(Paragraph(f"Largest shares among the claimed: {shares_line(rows[0].largest)}."))
    extended = {"for the task": _causal(result, EXTENDED_BEHAVIOUR), "for anything": _causal(result, EXTENDED)}
    figures = [
        f"{label}, {'at most ' * rows[0].upper_bound}{percent(rows[0].value)} {in_context(rows[0])}, and heads alone "
        f"{percent(rows[1].value)} {in_context(rows[1])}"
        for label, rows in extended.items()
        if rows
    ]
    if figures:
        blocks.append(Paragraph(f"With claims that are not published (extended): {'; '.join(figures)}."))
    if few := [task.task for task in result.suite if task.pairs < ENOUGH_PAIRS]:
        blocks.append(Paragraph(f"With under {ENOUGH_PAIRS} pairs, the intervals of {listed(few)} are too narrow."))
    return blocks


def left_out_blocks(tasks: Sequence[LeftOut]) -> Document:
    rows = [[row.task, row.kind, row.reason] for row in tasks]
    return [Heading("Tasks left out"), Table(["task", "", "why"], rows)] if rows else []


def provenance_blocks(measurements: Sequence[Provenance]) -> Document:
    return [Heading("Measurements"), Bullets(provenance_lines(measurements, most=4))] if measurements else []


def _share_cells(share: Share) -> list[str]:
    return chance_cells(share, int(share.chance.high < 0.015)) if share.chance.high or share.value else ["0", "", ""]


def _coverage_table(column: str, rows: Sequence[tuple[str, Covered]], units: Units) -> Document:
    cells = [[first, *(c for s in CLAIMED_FOR for c in _share_cells(row.share(s, units)))] for first, row in rows]
    return [Heading(UNIT_NAMES[units], 3), Table([column, *_COLUMNS], cells, "lrllrll")]


def family_blocks(result: Benchmark, shown: Sequence[Units] = UNITS) -> Document:
    if not (causal := result.row(CAUSAL)):
        return []
    note = (
        f"Per cent of the causal effect, by {causal.method}, under the circuits claimed for the task (own) and for "
        f"anything (any). A family's figure is the mean of its tasks'. Intervals ({CONFIDENCE:.0%}) are over "
        "prompts, not over tasks. Chance is the range of random sets with as many heads and MLPs; * marks a figure "
        "that is no better."
    )
    rows = [(family.family, family) for family in result.families]
    return [Heading("By family"), Paragraph(note), *(b for u in shown for b in _coverage_table("family", rows, u))]


def task_blocks(result: Benchmark, shown: Sequence[Units] = UNITS) -> Document:
    if not (rows := [(task.task, task) for task in result.suite]):
        return []
    return [Heading("By task"), *(block for units in shown for block in _coverage_table("task", rows, units))]


def method_blocks(result: Benchmark) -> Document:
    causal = [row for row in result.coverage if row.denominator == CAUSAL and row.scope in CLAIMED_FOR]
    if len({row.method for row in causal}) < 2:
        return []
    rows = [[CLAIMED_FOR[row.scope], row.method, row.units, *chance_cells(row)] for row in causal]
    return [Heading("By method"), Table(["", "method", "units", "share", "interval", "chance"], rows, "lllr")]


def denominator_blocks(result: Benchmark) -> Document:
    """Of the denominators that the headline leaves out."""
    return [block for name in DENOMINATORS if name not in (COUNT, CAUSAL) for block in _by_corpus(result, name)]


def _by_corpus(result: Benchmark, name: str) -> Document:
    cells: dict[tuple[str, str], dict[Units, list[str]]] = {}
    found = [row for row in result.coverage if row.denominator == name and row.sample]
    for row in found:
        cells.setdefault((row.corpus or "", row.scope), {})[row.units] = coverage_cells(row)
    if not cells:
        return []
    rows = [[*key, *(cell for units in UNITS for cell in each.get(units, [""] * 3))] for key, each in cells.items()]
    whole = DENOMINATORS[name].whole.format(tasks="the suite", corpus="each corpus")
    note = f"Per cent of {whole}, by {found[0].method}. The scope {CLUSTER} is all that is claimed for anything."
    columns = ["corpus", "scope", "all", "interval", "chance", "heads", "interval", "chance"]
    return [Heading(DENOMINATORS[name].title), Paragraph(note), Table(columns, rows, "llrllrll")]


def growth_blocks(result: Benchmark, shown: Sequence[Units] = UNITS) -> Document:
    if not result.growth:
        return []
    note = "The suite's coverage once a claim has joined the earlier ones. Within a year, they go by arXiv number."
    years = {step.year: [s.claim for s in result.growth if s.year == step.year] for step in result.growth}
    note += "".join(f" {year or 'Undated'}: from {ids[0]}." for year, ids in years.items())
    rows = [(step.claim, step) for step in result.growth]
    tables = (block for units in shown for block in _coverage_table("claim", rows, units))
    return [Heading("Growth"), Paragraph(note), *tables]


def study_blocks(result: Benchmark) -> Document:
    leads = [row for row in result.unclaimed if isinstance(row, Lead)]
    if not leads:
        return []
    note = (
        "The components with most effect that no counted claim holds, in per cent of a task's causal effect: on "
        f"average, and where they matter most. A component drawn at random has {number(leads[0].chance)}."
    )
    rows = [[row.component, number(row.share, 2), span(row.interval, 2), shares_line(row.tasks)] for row in leads]
    table = Table(["component", "share", "interval", "matters most in"], rows, "lr")
    return [Heading("What to study next"), Paragraph(note), table]


def criterion_blocks(result: Benchmark) -> Document:
    uncounted = result.scopes[1].left_out
    return [
        Heading("The three conditions"),
        Paragraph(verdict(result)),
        criterion_table(result),
        Bullets([*reasons(result), *[f"Not counted: {left_out(uncounted)}."] * bool(uncounted)]),
    ]


BENCHMARK = Layout(
    benchmark_document,
    benchmark_records.BENCHMARK,
    ("tasks_by_circuits", "growth", "model_map", "participation", "overlap", "tiers"),
)
