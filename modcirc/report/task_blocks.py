"""The list of tasks, and the check of one."""

from collections.abc import Sequence

from modcirc.conventions import CONFIDENCE, ENOUGH_PAIRS
from modcirc.measurements.screening import TaskCheck, TokenisedRow, Trial
from modcirc.report.document import Bullets, Document, Heading, Paragraph, Table
from modcirc.report.figures import percent, span
from modcirc.report.layouts import Layout
from modcirc.report.records import Records
from modcirc.tasks.listing import TaskList
from modcirc.words import counted, listed

_ROWS_SHOWN, _ANSWERS_SHOWN, _TOKENS_SHOWN = 20, 4, 120


def list_document(found: TaskList) -> Document:
    rows = [
        [
            task.name,
            task.family or ("" if task.kind == "pairs" else f"({task.kind})"),
            *(f"{size:,}" if size else "" for size in (task.evaluation, task.discovery)),
            "faulty" if task.problem else "the Hub" if task.hub else "workspace" if task.file else "",
        ]
        for task in found.tasks
    ]
    problems = [task.problem for task in found.tasks if task.problem]
    return [
        Table(["task", "family", "pairs", "discovery", "from"], rows, "llrrl"),
        *([Bullets(problems)] if problems else []),
    ]


def check_document(check: TaskCheck) -> Document:
    unread = sum(problem.stage == "reading" for problem in check.problems)
    stages = f": {unread:,} in reading and {len(check.problems) - unread:,} in tokenising" if check.problems else ""
    remedy = " Mend them, or have a command leave them out with --drop-bad-rows." if check.problems else ""
    blocks: Document = [
        Heading(f"{check.task} on {check.model}", 1),
        Paragraph(
            f"{counted(check.pairs, 'sound pair')} and {counted(len(check.problems), 'bad row')}{stages}.{remedy}"
        ),
        *(_trial(check.trial, check.metric) if check.trial else []),
    ]
    if check.problems:
        lines = [f"{p.file}:{p.line} ({p.stage}): {p.message.splitlines()[0]}" for p in check.problems]
        blocks += [Heading("Bad rows"), Bullets(lines)]
    bad = {problem.line for problem in check.problems}
    shown = [row for number, row in enumerate(check.rows) if number < _ROWS_SHOWN or row.line in bad]
    blocks.append(Heading("Tokens"))
    if len(shown) < len(check.rows):
        blocks.append(Paragraph(f"{len(shown):,} of {len(check.rows):,} rows. JSON and CSV hold them all."))
    return [*blocks, Table(["row", "", "tokens"], [line for row in shown for line in _lines(row)], "rll")]


def _trial(trial: Trial, metric: str) -> Document:
    skill = trial.skill
    facts = f"On {counted(trial.pairs, 'pair')}, its {metric} is {trial.clean:z.3f} clean and {trial.corrupted:z.3f}"
    facts += " corrupted."
    if skill.interval:
        facts += f" It prefers the correct answer in {percent(skill.accuracy, 0)} of them"
        facts += f" ({CONFIDENCE:.0%} interval {span(skill.interval, 0)}; chance 50%)."
    if trial.pairs < ENOUGH_PAIRS:
        facts += f" Fewer than {ENOUGH_PAIRS} pairs make this verdict unsure."
    verdict = (
        f"The model cannot be shown to do the task: {skill.fault}." if skill.fault else "The model can do the task."
    )
    return [Paragraph(verdict, strong=True), Paragraph(facts)]


def _lines(row: TokenisedRow) -> list[list[str]]:
    lines = [[str(row.line), "clean", _prompt(row.clean)], ["", "corrupted", _prompt(row.corrupted)]]
    if row.correct:
        correct, incorrect = (listed(map(_tokens, side), _ANSWERS_SHOWN) for side in (row.correct, row.incorrect))
        lines.append(["", "answers", f"{correct}, not {incorrect}"])
    return lines


def _prompt(pieces: Sequence[str]) -> str:
    more = len(pieces) - _TOKENS_SHOWN
    return _tokens(pieces[:_TOKENS_SHOWN]) + f" and {more:,} more" * (more > 0)


def _tokens(pieces: Sequence[str]) -> str:
    """A space shows as a dot, and what else cannot be seen as its escape."""
    return " ".join(
        f"[{''.join(c if c.isprintable() else ascii(c)[1:-1] for c in p).replace(' ', '·')}]" for p in pieces
    )


def task_records(found: TaskList) -> Records:
    return [vars(task) for task in found.tasks]


def row_records(check: TaskCheck) -> Records:
    return [
        {"line": row.line, "split": row.split, "clean": _tokens(row.clean), "corrupted": _tokens(row.corrupted)}
        | {"correct": ", ".join(map(_tokens, row.correct)), "incorrect": ", ".join(map(_tokens, row.incorrect))}
        for row in check.rows
    ]


def problem_records(check: TaskCheck) -> Records:
    return [vars(problem) for problem in check.problems]


LIST = Layout(list_document, {"tasks": task_records})
CHECK = Layout(check_document, {"rows": row_records, "problems": problem_records})
