"""A task's effects as a document."""

from modcirc.composition.scores import Scores
from modcirc.conventions import CONFIDENCE
from modcirc.report.coverage_blocks import provenance_lines, task_line, task_warnings
from modcirc.report.document import Bullets, Document, Figure, Heading, Paragraph, Table
from modcirc.report.layouts import Layout
from modcirc.report.records import Records, spread

_SHOWN = 25


def scores_document(scores: Scores) -> Document:
    strongest = sorted(scores.effects, key=lambda name: -abs(scores.effects[name]))[:_SHOWN]
    rows = [
        [name, f"{scores.effects[name]:+.4f}", "{:+.4f} to {:+.4f}".format(*scores.intervals[name])]
        for name in strongest
    ]
    notes = [task_line(scores), *provenance_lines(scores.measurements)]
    if scores.convergence_error is not None:
        notes.append(
            f"Convergence error: a pair's effects miss its total by {scores.convergence_error:.1e} on average."
        )
    return [
        Heading(f"Effects on {scores.task} in {scores.model}, by {scores.method}", 1),
        *task_warnings(scores),
        Paragraph(
            f"The {len(rows)} strongest of {len(scores.effects):,} {scores.level}s; JSON and CSV hold them all. "
            "A positive effect helps, and one that plays no part has 0. "
            "Methods can disagree widely: compare them with --method."
        ),
        Figure("effects"),
        Table([scores.level, "effect", f"{CONFIDENCE:.0%} interval"], rows, "lrl"),
        Bullets(notes),
    ]


def effect_records(result: Scores) -> Records:
    return [{result.level: name, "effect": e} | spread(result.intervals[name]) for name, e in result.effects.items()]


SCORES = Layout(scores_document, {"effects": effect_records}, ("effects",))
