"""`task list`, `task check` and `task distractors`."""

import os
from typing import Unpack

from modcirc.api.options import Options, PathLike, lab_for, workspace_of
from modcirc.api.result import Result
from modcirc.api.targets import replaced_tasks
from modcirc.chat import Chat
from modcirc.claims.registry import load_models
from modcirc.errors import InputError
from modcirc.measurements.screening import TaskCheck, check_task
from modcirc.progress import Progress, StandardError
from modcirc.tasks.catalog import load_task
from modcirc.tasks.distractors import Written, write_distractors
from modcirc.tasks.listing import TaskList, list_tasks
from modcirc.workspace import Workspace


def task_list(*, workspace: PathLike | None = None) -> Result[TaskList]:
    """The named tasks and corpora. Nothing is downloaded."""
    found = list_tasks(place := Workspace.at(workspace))
    return Result(found, replaced_tasks(place, [task.name for task in found.tasks if task.file]))


def task_check(task: PathLike, *, metric: str | None = None, **options: Unpack[Options]) -> Result[TaskCheck]:
    """Every bad row of a task, how each row is tokenised, and whether the model can do the sound ones."""
    if options.get("stored_only"):
        raise InputError("A check needs the model's tokenizer. Leave out --stored-only.")
    read = load_task(os.fspath(task), workspace := workspace_of(options), metric, drop_bad_rows=True)
    found = check_task(lab_for(None, load_models(workspace), options), read)
    return Result(found, [*read.notes, *replaced_tasks(workspace, [read.name])])


def task_distractors(
    task: PathLike,
    *,
    id: str,
    server: str,
    llm: str,
    timeout: float = Chat.timeout,
    drop_bad_rows: bool = False,
    workspace: PathLike | None = None,
    progress: Progress | None = None,
) -> Written:
    """Have a language model write a multiple-choice task's distractors, and save the result as the task `id`.

    Each question and its right answer are sent to `server`, which is any OpenAI-compatible one.
    """
    chat = Chat(server, llm, timeout)
    place, progress = Workspace.at(workspace), progress or StandardError()
    return write_distractors(os.fspath(task), id, chat, place, progress, drop_bad_rows)
