"""The parts of a report that show coverage."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from modcirc.composition.coverage import Coverage, CoverageRow, ScopeRow
from modcirc.composition.denominators import CAUSAL, DENOMINATORS, VARIANCE, Denominator
from modcirc.composition.figures import VERSUS_CHANCE
from modcirc.composition.overlap import UNITS, Units
from modcirc.composition.scopes import BEHAVIOUR, CLUSTER, EXTENDED, GIVEN
from modcirc.composition.scores import TaskSummary
from modcirc.conventions import CONFIDENCE, ENOUGH_PAIRS
from modcirc.measurements.lab import Provenance
from modcirc.measurements.sampling import Size
from modcirc.measurements.subject import Dtype
from modcirc.report import audit_records
from modcirc.report.document import Bullets, Card, Cards, Document, Figure, Heading, Paragraph, Table
from modcirc.report.figures import number, percent, span
from modcirc.report.layouts import Layout
from modcirc.words import counted, listed

if TYPE_CHECKING:
    from modcirc.composition.suite import Share

SCOPES = {
    BEHAVIOUR: "published claims about the cluster's own tasks",
    CLUSTER: "all published members",
    EXTENDED: "behaviour, with own, imported and discovered members",
    GIVEN: "the claims given",
}
_SOURCES = {"stored": "Stored", "cached": "From the cache", "computed": "Computed just now", "missing": "Not measured"}


def measure_name(row: CoverageRow) -> str:
    return DENOMINATORS[row.denominator].label.format(method=row.method)


def union_size(scope: ScopeRow) -> str:
    mlps = sum(name.startswith("MLP") for name in scope.components)
    return str(Size(len(scope.components) - mlps, mlps))


def in_plain_words(result: Coverage, scope: ScopeRow, subject: str) -> Document:
    """One figure for each denominator. `subject` names the claims."""
    items, tasks = [], listed(task.task for task in result.tasks)
    for name, denominator in DENOMINATORS.items():
        row, heads = (result.row(name, units, scope.scope) for units in UNITS)
        if row is None:
            items.append(f"{name.replace('-', ' ').capitalize()} is not measured. {_why_missing(result, denominator)}")
            continue
        whole = denominator.whole.format(tasks=tasks, corpus=result.corpus)
        bound = "at most " if row.upper_bound else ""
        alone = f" Heads alone: {percent(heads.value)} {in_context(heads)}." if heads else ""
        items.append(f"{bound}{percent(row.value)} of {whole} {in_context(row)}.{alone}")
    return [
        Paragraph(f"Counted once each, the {union_size(scope)} of {subject} cover:"),
        Bullets(items),
        *warnings(result),
    ]


def warnings(result: Coverage) -> Document:
    return [block for task in result.tasks for block in task_warnings(task)]


def task_warnings(task: TaskSummary) -> Document:
    blocks: Document = []
    if not task.separates:
        metrics = f"{task.clean:.3g} against {task.corrupted:.3g}"
        fault = f"The model does no better on the clean prompts of {task.task} than on the corrupted ones ({metrics})"
        blocks.append(Paragraph(f"{fault}, so these effects explain no skill.", strong=True))
    if task.pairs < ENOUGH_PAIRS:
        few = f"{task.task} has only {counted(task.pairs, 'pair')}. With fewer than {ENOUGH_PAIRS}"
        blocks.append(Paragraph(f"{few}, the intervals are narrower than they should be."))
    return blocks


def _described(result: Coverage, scope: str) -> str:
    """The audit of a claim adds that claim to the headline, published or not."""
    return SCOPES[scope] + ", and the claim audited" * bool(scope == BEHAVIOUR and getattr(result, "focus", None))


def scope_line(result: Coverage, name: str) -> str:
    scope = next(scope for scope in result.scopes if scope.scope == name)
    return f"{_described(result, name).capitalize()}: {len(scope.claims):,} counted, holding {union_size(scope)}."


def figure_cards(result: Coverage, scope: str | None = None) -> Cards:
    cards = []
    for name, denominator in DENOMINATORS.items():
        row, heads = (result.row(name, units, scope) for units in UNITS)
        if row is None:
            cards.append(Card(denominator.title, "not measured", [_why_missing(result, denominator)]))
            continue
        if denominator.counts:
            lines = [f"{_tally(row)} {denominator.counts}"]
        else:
            lines = [f"interval {span(row.interval)}%", f"{VERSUS_CHANCE[row.versus_chance]} ({span(row.chance, 0)}%)"]
        if heads:
            versus = "" if denominator.counts else f", {VERSUS_CHANCE[heads.versus_chance]}"
            lines.append(f"heads alone: {percent(heads.value)}{versus}")
        cards.append(Card(denominator.title, "≤ " * row.upper_bound + percent(row.value), lines))
    return Cards(cards)


def _why_missing(result: Coverage, denominator: Denominator) -> str:
    if denominator.needs == "shape":
        return "The model's shape is not known."
    is_pending = denominator.needs == "model" and any(m.source == "missing" for m in result.measurements)
    return result.cannot_run[0] if result.cannot_run and not is_pending else "It needs a run of the model."


def _tally(row: CoverageRow) -> str:
    return f"{row.sample['held']:,} of {row.sample['of']:,}"


def in_context(row: CoverageRow) -> str:
    if DENOMINATORS[row.denominator].counts:
        return f"({_tally(row)})"
    versus = VERSUS_CHANCE[row.versus_chance]
    return f"(interval {span(row.interval)}%), {versus} ({span(row.chance)}%)"


def coverage_tables(result: Coverage) -> Document:
    blocks: Document = [
        Heading("Coverage"),
        Paragraph(
            f"In per cent, with the {CONFIDENCE:.0%} interval over prompts. Chance is the {CONFIDENCE:.0%} range of "
            "random sets with as many heads and MLPs; * marks a figure that is no better than chance."
        ),
    ]
    said: set[str] = set()
    for scope in result.scopes:
        bound = "; upper bounds, from what edges or neurons touch" if scope.upper_bound else ""
        blocks.append(Heading(f"{scope.scope}: {_described(result, scope.scope)} ({union_size(scope)}{bound})", 3))
        if scope.components:
            blocks += [Figure("coverage", {"scope": scope.scope}), coverage_table(result, scope.scope)]
        if scope is result.scopes[0] and scope.components and result.row(VARIANCE):
            blocks.append(Figure("variance"))
        causal = result.row(CAUSAL, scope=scope.scope)
        notes = [f"Largest causal shares: {shares_line(causal.largest)}."] if causal and causal.largest else []
        if new := {id: reason for id, reason in scope.left_out.items() if id not in said}:
            notes.append(f"{'Also left' if len(new) < len(scope.left_out) else 'Left'} out: {left_out(new)}.")
        said |= scope.left_out.keys()
        blocks.append(Paragraph(" ".join(notes) or f"It counts {counted(len(scope.claims), 'claim')}."))
    return blocks


def coverage_table(result: Coverage, scope: str) -> Table:
    cells: dict[str, dict[Units, list[str]]] = {}
    for row in result.coverage:
        if row.scope == scope:
            cells.setdefault(measure_name(row), {})[row.units] = coverage_cells(row)
    rows = [[name, *(c for units in UNITS for c in found.get(units, [""] * 3))] for name, found in cells.items()]
    return Table(["", "all", "interval", "chance", "heads", "interval", "chance"], rows, "lrllrll")


def coverage_cells(row: CoverageRow) -> list[str]:
    if DENOMINATORS[row.denominator].counts:
        return [number(row.value), "exact", "same"]
    return chance_cells(row)


def chance_cells(row: "CoverageRow | Share", digits: int = 0) -> list[str]:
    return [number(row.value), span(row.interval), span(row.chance, digits) + " *" * (row.versus_chance != "above")]


def shares_line(shares: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {percent(share)}" for name, share in shares.items())


def left_out(reasons: Mapping[str, str]) -> str:
    by_reason: dict[str, list[str]] = {}
    for id, reason in reasons.items():
        by_reason.setdefault(reason, []).append(id)
    return "; ".join(f"{listed(ids, len(ids))} ({reason})" for reason, ids in by_reason.items())


def marginal_table(result: Coverage, scope: str | None = None) -> Table:
    """Each claim once, in the first scope that counts it, unless a scope is named."""
    first = {row.claim: row for row in reversed(result.marginal) if scope in (None, row.scope)}
    rows = [
        [
            row.claim,
            row.scope,
            number(row.count),
            "" if row.causal is None else number(row.causal),
            span(row.interval) if row.interval and row.components else "",
            span(row.chance, 0) if row.chance and row.components else "",
        ]
        for row in result.marginal
        if first.get(row.claim) is row
    ]
    return Table(["claim", "scope", "count", "causal", "interval", "chance"], rows, "llrr")


def marginal_blocks(result: Coverage) -> Document:
    if not result.marginal:
        return []
    note = "The percentage points of coverage that a scope loses without the claim. 0 means that others hold all of it."
    return [Heading("What each claim adds"), Paragraph(note), marginal_table(result)]


def unclaimed_table(result: Coverage, holders: Mapping[str, Sequence[str]]) -> Table:
    rows = [
        [
            row.component,
            "" if row.effect is None else f"{row.effect:+.3f}",
            number(row.share),
            span(row.interval),
            listed(holders.get(row.component, []), 2),
        ]
        for row in result.unclaimed
    ]
    columns = ["component", "effect", "share", "interval", "named elsewhere by"][: 5 if holders else 4]
    return Table(columns, [row[: len(columns)] for row in rows], "lrr")


def unclaimed_blocks(result: Coverage, holders: Mapping[str, Sequence[str]]) -> Document:
    causal = result.row(CAUSAL)
    if not result.unclaimed or causal is None:
        return []
    note = (
        f"Outside the {result.scopes[0].scope} scope, by {causal.method}. A positive effect helps. Shares are in per "
        f"cent of all causal effect; a component drawn at random has {number(result.unclaimed[0].chance)}."
    )
    return [Heading("Strongest unclaimed components"), Paragraph(note), unclaimed_table(result, holders)]


def task_line(task: TaskSummary) -> str:
    correct, incorrect = ("".join(f"[{piece}]" for piece in pieces) for pieces in task.answer_tokens.values())
    answers = f" → {correct}, not {incorrect}" if correct else ""
    return (
        f"{task.task}: {counted(task.pairs, 'pair')}, {task.metric} {task.clean:z.3f} clean and {task.corrupted:z.3f} "
        f"corrupted, {'with' if task.bos else 'without'} a beginning-of-text token. "
        f'First pair: "{task.first_prompt[-200:]}"{answers}.'
    )


def provenance_lines(measurements: Sequence[Provenance], most: int | None = None) -> list[str]:
    """`most` are named from each source."""
    lines = []
    for source, label in _SOURCES.items():
        found = [m.what for m in measurements if m.source == source]
        if found:
            everything = source != "missing" and len(found) == len(measurements) > 1
            named = "; ".join(found[:most]) + f"; and {len(found) - (most or 0)} more" * (found[:most] != found)
            lines.append(f"{label}: {f'all {len(found)} measurements' if everything else named}.")
    if rounded := {m.dtype for m in measurements} - {Dtype.FLOAT32}:
        lines.append(f"The model was run in {rounded.pop()}, which is less exact than float32.")
    return lines


def measurement_blocks(result: Coverage) -> Document:
    items = [*provenance_lines(result.measurements), *map(task_line, result.tasks)]
    samples = (row.sample for row in result.coverage if row.denominator == VARIANCE and row.sample)
    if sample := next(samples, None):
        items.append(f"{result.corpus}: {counted(sample['texts'], 'text')}, {counted(sample['tokens'], 'token')}.")
    return [Heading("Measurements"), Bullets(items)] if items else []


def coverage_document(result: Coverage) -> Document:
    scope = result.scopes[0]
    return [
        Heading(f"Coverage of {result.model}", 1),
        *in_plain_words(result, scope, listed(scope.claims) or "these claims"),
        *coverage_tables(result),
        *marginal_blocks(result),
        *unclaimed_blocks(result, {}),
        *measurement_blocks(result),
    ]


COVERAGE = Layout(coverage_document, audit_records.COVERAGE, ("coverage", "variance"))
