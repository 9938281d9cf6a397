"""The named tasks and corpora. Nothing is downloaded for it."""

from dataclasses import dataclass

from modcirc.claims.claim_form import task_name
from modcirc.errors import short_path
from modcirc.tasks.catalog import Surveyed, named_files, survey
from modcirc.tasks.task import Corpus, Task
from modcirc.workspace import SHIPPED, TASKS, Workspace


@dataclass(frozen=True)
class TaskRow:
    name: str
    kind: str
    """`pairs`, `choices` or `corpus`."""
    title: str | None
    family: str | None
    metric: str | None
    evaluation: int | None
    """Pairs, or a corpus's texts. For a dataset on the Hub, as many as the task asks for."""
    discovery: int | None
    hub: str | None
    """The dataset that it downloads."""
    file: str | None
    """None if it is shipped."""
    problem: str | None
    """The first, if it cannot be read."""


@dataclass(frozen=True)
class TaskList:
    tasks: list[TaskRow]


def list_tasks(workspace: Workspace) -> TaskList:
    rows = map(_row, survey(named_files(workspace).values()))
    return TaskList(sorted(rows, key=lambda row: row.name))


def _row(found: Surveyed) -> TaskRow:
    form, built = found.form, found.built
    sizes: tuple[int | None, int | None] = (None, None)
    if isinstance(built, Task):
        sizes = len(built.pairs), len(built.discovery)
    elif isinstance(built, Corpus):
        sizes = len(built.texts), None
    elif form and form.pairs and not (form.pairs.column or found.problems):
        sizes = form.pairs.evaluation, form.pairs.discovery
    return TaskRow(
        task_name(found.path.stem),
        "corpus" if form and form.text else "choices" if form and form.choices else "pairs",
        form.title if form else None,
        form.family if form else None,
        built.metric if isinstance(built, Task) else None,
        *sizes,
        hub=form.dataset.hub if form and form.dataset else None,
        file=None if found.path.is_relative_to(SHIPPED / TASKS) else short_path(found.path),
        problem=str(found.problems[0]) if found.problems else None,
    )
