"""`task distractors`."""

import os

from modcirc.api.options import PathLike
from modcirc.chat import Chat
from modcirc.measurements.progress import Progress, StandardError
from modcirc.tasks.distractors import Written, write_distractors
from modcirc.workspace import Workspace


def task_distractors(
    task: PathLike,
    *,
    id: str,
    server: str,
    llm: str,
    timeout: float = Chat.timeout,
    workspace: PathLike | None = None,
    progress: Progress | None = None,
) -> Written:
    """Have a language model write a multiple-choice task's distractors, and save the result as the task `id`.

    Each question and its right answer are sent to `server`, which is any OpenAI-compatible one.
    """
    chat = Chat(server, llm, timeout)
    return write_distractors(os.fspath(task), id, chat, Workspace.at(workspace), progress or StandardError())
