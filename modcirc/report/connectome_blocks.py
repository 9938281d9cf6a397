"""A component's entry, the interference between circuits, and the whole connectome, as documents."""

from collections.abc import Sequence

from modcirc.composition.connections import Connection
from modcirc.composition.connectome import Connectome
from modcirc.composition.entry import Entry
from modcirc.composition.figures import VERSUS_CHANCE
from modcirc.composition.interference import VERDICTS, Interference, KnockOut, Loss
from modcirc.composition.overlap import Units
from modcirc.measurements.sampling import Interval
from modcirc.report import connectome_records
from modcirc.report.benchmark_blocks import left_out_blocks, provenance_blocks
from modcirc.report.coverage_blocks import left_out
from modcirc.report.document import Bullets, Document, Figure, Heading, Paragraph, Table
from modcirc.report.figures import number, percent, span
from modcirc.report.layouts import Layout
from modcirc.words import counted, listed

_EDGES_SHOWN = 20
_MEANINGS = {
    "redundant": "together they lose more than apart, so one makes up for the other",
    "interfering": "together they lose less than apart, so one's effect runs through the other or works against it",
    "shared": "neither of those is shown, but what both hold matters to the task, or one holds the other",
    "independent": "the losses add up, and nothing that both hold matters",
}


def entry_document(entry: Entry) -> Document:
    return [
        Heading(f"{entry.component} in {entry.model_name}", 1),
        explained_line(entry),
        *role_blocks(entry),
        *connection_blocks(entry),
        *effect_blocks(entry),
        *[Figure("task_effects")] * bool(entry.effects),
        *left_out_blocks(entry.left_out),
        *provenance_blocks(entry.measurements),
    ]


def explained_line(entry: Entry) -> Paragraph:
    if entry.explained is None or entry.explained_interval is None or entry.explained_chance is None:
        return Paragraph("No effect of it on a task has been measured.", strong=True)
    tasks = listed(row.task for row in entry.effects if row.claims)
    versus = VERSUS_CHANCE[str(entry.explained_versus_chance)]
    where = f"It is claimed for {tasks}." if tasks else "No counted claim about these tasks holds it."
    return Paragraph(
        f"Claims account for {percent(entry.explained)} of its effect on {counted(len(entry.effects), 'task')} "
        f"(interval {span(entry.explained_interval)}%), {versus} ({span(entry.explained_chance)}%). {where}",
        strong=True,
    )


def role_blocks(entry: Entry) -> Document:
    if not entry.roles:
        return [Heading("Roles"), Paragraph("No claim holds it.")]
    rows = [[row.claim, row.task, row.role or "", "yes" if row.counted else "no"] for row in entry.roles]
    found = [f"{conflict.kind.capitalize()}: {conflict.description}." for conflict in entry.conflicts]
    note = "Names are compared, not meanings: two of them may describe one mechanism." if found else "There are none."
    table = Table(["claim", "task", "role", "counted"], rows)
    return [Heading("Roles"), table, Heading("Conflicts"), Paragraph(note), *[Bullets(found)] * bool(found)]


def _signed(effect: float, interval: Interval) -> list[str]:
    return [f"{effect:+z.3f}", f"±{(interval[1] - interval[0]) / 2:.3f}"]


def _connections(rows: Sequence[Connection], ends: dict[str, str], digits: int = 1) -> Table:
    cells = [
        [
            *(getattr(row, end) + f" {row.input}" * (end == "target" and bool(row.input)) for end in ends.values()),
            number(row.share, digits),
            span(row.interval, digits),
            row.task,
            *_signed(row.effect, row.effect_interval),
        ]
        for row in rows
    ]
    return Table([*ends, "share", "interval", "strongest on", "effect", ""], cells, "l" * len(ends) + "rllrl")


def connection_blocks(entry: Entry) -> Document:
    if not entry.inputs:
        return [Heading("Inputs and outputs"), Paragraph("They need a run of the model.")]
    blocks: Document = []
    for title, rows, ends in (
        ("Inputs", entry.inputs, {"from": "source", "into": "target"}),
        ("Outputs", entry.outputs, {"to": "target"}),
    ):
        note = (
            f"Per cent of the effect of all its {title.lower()} on these tasks, by eap-ig; one drawn at random has "
            f"{number(rows[0].chance, 2)}."
        )
        blocks += [Heading(title), Paragraph(note), _connections(rows, ends)]
    return blocks


def effect_blocks(entry: Entry) -> Document:
    if not entry.effects:
        return []
    note = (
        "By eap-ig; a positive effect helps. Its share is in per cent of the task's causal effect. Chance is the range "
        "of a random one of its kind; * marks a share that is no better."
    )
    rows = [
        [
            row.task,
            *_signed(row.effect, row.effect_interval),
            number(row.share),
            span(row.interval),
            span(row.chance) + " *" * (row.versus_chance != "above"),
            str(len(row.claims) or ""),
        ]
        for row in entry.effects
    ]
    table = Table(["task", "effect", "", "share", "interval", "chance", "claims"], rows, "lrlrllr")
    return [Heading("Effect on each task"), Paragraph(note), table]


def interference_document(result: Interference) -> Document:
    return [
        Heading(f"Interference between circuits in {result.model}", 1),
        *verdict_blocks(result),
        *[Figure("knock_outs")] * bool(result.knock_outs),
        *knock_out_blocks(result),
        *provenance_blocks(result.measurements),
    ]


def verdict_blocks(result: Interference) -> Document:
    blocks: Document = [Paragraph(f"Left out: {left_out(result.left_out)}.")] * bool(result.left_out)
    if not result.pairs:
        why = "Fewer than two circuits can be compared." if len(result.circuits) < 2 else "No pair is measured."
        return [Paragraph(why, strong=True), *blocks]
    verdicts = [pair.verdict for pair in result.pairs]
    tally = listed(f"{verdicts.count(verdict)} {verdict}" for verdict in VERDICTS if verdict in verdicts)
    on_task = {(row.circuit, row.other): row.verdict for row in result.knock_outs}
    rows = [[f"{p.a} and {p.b}", on_task[p.a, p.b], on_task[p.b, p.a], p.verdict] for p in result.pairs]
    return [
        Paragraph(f"Of {counted(len(verdicts), 'pair')} of circuits: {tally}.", strong=True),
        Table(["pair", "first's task", "second's task", "verdict"], rows),
        Bullets([f"{verdict.capitalize()}: {meaning}." for verdict, meaning in _MEANINGS.items()]),
        *blocks,
    ]


def _loss_cells(loss: Loss) -> list[str]:
    chance = span(loss.chance, 0) + " *" * (loss.versus_chance == "within") if loss.chance else ""
    return [number(loss.value), span(loss.interval), chance]


def knock_out_table(rows: Sequence[KnockOut]) -> Table:
    cells = [
        [label, *_loss_cells(loss), verdict]
        for row in rows
        for label, loss, verdict in [
            (row.other, row.other_loss, ""),
            *[(f"· the {len(row.shared)} that both hold", row.shared_loss, "")] * bool(row.shared),
            ("· both circuits", row.joint_loss, ""),
            ("· interaction", row.interaction, row.verdict),
        ]
    ]
    own = [rows[0].circuit, *_loss_cells(rows[0].own_loss), ""]
    return Table(["knocked out", "loss", "interval", "chance", ""], [own, *cells], "lr")


def knock_out_blocks(result: Interference) -> Document:
    if not result.knock_outs:
        return []
    parts = "heads" if result.units is Units.HEADS else "heads and MLPs"
    note = (
        f"Per cent of clean − corrupted that is lost when a circuit's {parts} "
        "take their corrupted values. The interaction is the joint loss less the separate ones, with what both hold "
        f"counted once. It decides a verdict when its whole interval lies beyond ±{number(result.threshold, 0)} and "
        "it lies outside the range of random circuits; * marks a figure within that range."
    )
    blocks: Document = [Heading("Knock-outs"), Paragraph(note)]
    for circuit in result.circuits:
        if rows := [row for row in result.knock_outs if row.circuit == circuit]:
            blocks += [Heading(f"On {rows[0].task}, the task of {circuit}", 3), knock_out_table(rows)]
    return blocks


def connectome_document(result: Connectome) -> Document:
    held = percent(sum(edge.share for edge in result.edges))
    opening = (
        f"{counted(len(result.nodes), 'component')}, {counted(len(result.claims), 'claim')}, and the "
        f"{counted(len(result.edges), 'strongest edge')}, which carry {held} of the edges' effect on "
        f"{counted(len(result.tasks), 'task')}. --output FILE.graphml writes the graph."
    )
    blocks: Document = [Heading(f"The connectome of {result.model_name}", 1), Paragraph(opening)]
    if shown := result.edges[:_EDGES_SHOWN]:
        note = f"Per cent of the effect of all edges, by eap-ig; one drawn at random has {number(shown[0].chance, 3)}."
        table = _connections(shown, {"from": "source", "to": "target"}, digits=2)
        blocks += [Heading("Strongest edges"), Paragraph(note), table]
    return [
        *blocks,
        Heading("Between circuits"),
        *verdict_blocks(result.interference),
        *left_out_blocks(result.left_out),
        *provenance_blocks(result.measurements),
    ]


ENTRY = Layout(entry_document, connectome_records.ENTRY, ("task_effects",))
INTERFERENCE = Layout(interference_document, connectome_records.INTERFERENCE, ("knock_outs",))
CONNECTOME = Layout(connectome_document, connectome_records.CONNECTOME)
