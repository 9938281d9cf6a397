"""`task distractors`."""

from typing import Annotated

from typer import Argument, Option, Typer

import modcirc
from modcirc.cli.shared import WorkspaceOption
from modcirc.errors import short_path
from modcirc.words import counted

app = Typer(help="Prepare tasks.", no_args_is_help=True)


@app.command()
def distractors(
    task: Annotated[str, Argument(help="A multiple-choice task: a name, a file, or NAME=TABLE.")],
    id: Annotated[str, Option("--id", help="The name of the new task.")],
    server: Annotated[str, Option(metavar="URL", help="An OpenAI-compatible server. The questions are sent to it.")],
    llm: Annotated[str, Option(metavar="NAME", help="The model there.")],
    timeout: Annotated[float, Option(help="Seconds to wait for a reply.")] = 60,
    workspace: WorkspaceOption = None,
) -> None:
    """Have a language model write a task's wrong options, and save the result as a new task."""
    done = modcirc.task_distractors(task, id=id, server=server, llm=llm, timeout=timeout, workspace=workspace)
    print(f"Saved the task {done.task}. Its distractors are model-written: read them in {short_path(done.table)}.")
    if done.unusable:
        print(
            f"The reply was unusable for {done.unusable} of {counted(done.questions, 'question')}. "
            "Those keep distractors from the dataset, and are marked so."
        )
