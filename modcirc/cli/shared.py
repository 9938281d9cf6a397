"""Options that several commands take, and the printing of results."""

import inspect
import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from modcirc.errors import InputError, Problem
from modcirc.files.disk import inputs, write_file
from modcirc.files.yaml_file import YAML_SUFFIXES

if TYPE_CHECKING:
    from modcirc.api import Result

_MODEL_PANEL = "Running the model"


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    CSV = "csv"
    HTML = "html"
    LATEX = "latex"
    BIBTEX = "bibtex"
    GRAPHML = "graphml"


class PlainFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


_BY_SUFFIX = {
    ".json": Format.JSON,
    ".md": Format.MARKDOWN,
    ".csv": Format.CSV,
    ".html": Format.HTML,
    ".tex": Format.LATEX,
    ".bib": Format.BIBTEX,
    ".graphml": Format.GRAPHML,
}

WorkspaceOption = Annotated[Path | None, Option("--workspace", metavar="DIR", help="By default the current folder.")]
OutputOption = Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write here, not to the screen.")]
FormatOption = Annotated[
    Format | None, Option("--format", case_sensitive=False, help="By default text, or what --output ends in.")
]
PlainFormatOption = Annotated[PlainFormat, Option("--format", case_sensitive=False)]
MetricOption = Annotated[
    str | None, Option(help="logit-difference, probability-difference, kl or logit. By default the task's.")
]
DeviceOption = Annotated[
    str | None,
    Option(
        help="cpu, cuda (as many cards as needed) or cuda:1. By default cuda, if there is any.",
        rich_help_panel=_MODEL_PANEL,
    ),
]
FreshOption = Annotated[bool, Option("--fresh", help="Compute every measurement again.", rich_help_panel=_MODEL_PANEL)]
DropOption = Annotated[
    bool, Option("--drop-bad-rows", help="Leave out the rows of a task that cannot be used, and count them.")
]
BatchSizeOption = Annotated[
    int | None, Option(min=1, help="Pairs at once. It changes only the rounding.", rich_help_panel=_MODEL_PANEL)
]
WorkersOption = Annotated[
    int | None, Option(min=1, help="Spread the measurements over so many Ray workers.", rich_help_panel=_MODEL_PANEL)
]
RayAddressOption = Annotated[
    str | None, Option(metavar="HOST:PORT", help="Run them on this Ray cluster.", rich_help_panel=_MODEL_PANEL)
]


def _model_options(
    *,
    model: Annotated[
        str | None,
        Option(help="A name or a folder. By default the claim's, else GPT-2 Small.", rich_help_panel=_MODEL_PANEL),
    ] = None,
    revision: Annotated[
        str | None, Option(help="A commit or branch of the model.", rich_help_panel=_MODEL_PANEL)
    ] = None,
    device: DeviceOption = None,
    dtype: Annotated[
        str | None,
        Option(help="float32, or bfloat16: half the memory, faster, and less exact.", rich_help_panel=_MODEL_PANEL),
    ] = None,
    batch_size: BatchSizeOption = None,
    workers: WorkersOption = None,
    ray_address: RayAddressOption = None,
    seed: Annotated[int, Option(min=0, help="For the bootstrap and random sets.", rich_help_panel=_MODEL_PANEL)] = 0,
    fresh: FreshOption = False,
    stored_only: Annotated[
        bool, Option("--stored-only", help="Leave out what would need the model.", rich_help_panel=_MODEL_PANEL)
    ] = False,
    drop_bad_rows: DropOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Only its signature is used."""


def runs_a_model(command: Callable[..., None], without: str | None = None) -> Callable[..., None]:
    """Gives a command the options above, which reach it as `**options`."""

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        command(**arguments)

    own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
    parameters = [*own, *(p for p in inspect.signature(_model_options).parameters.values() if p.name != without)]
    vars(with_options)["__signature__"] = inspect.Signature(parameters)
    with_options.__annotations__ = {p.name: p.annotation for p in parameters}
    return with_options


def chosen_format(format: Format | None, output: Path | None) -> Format:
    return format or _BY_SUFFIX.get(output.suffix.lower() if output else "", Format.TEXT)


def show(result: "Result[Any]", format: Format | None, output: Path | None) -> None:
    format = chosen_format(format, output)
    if format is Format.TEXT and output is None and sys.stdout.isatty():
        width = min(max(shutil.get_terminal_size().columns, 60), 110)
        emit(result.to_text(width, bold=not os.environ.get("NO_COLOR")), output)
    else:
        emit(getattr(result, f"to_{format}")(), output)


def emit(text: str, output: Path | None) -> None:
    if output:
        if output.is_file() and any(path.is_file() and path.samefile(output) for path in inputs):
            raise InputError(Problem("is one of this command's inputs. Write the output to another file.", output))
        if output.is_file() and output.suffix.lower() in YAML_SUFFIXES:
            raise InputError(Problem("already exists, and no output replaces a YAML file. Choose another.", output))
        write_file(output, text, replace=True)
        return
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:  # Typer ends quietly.
        raise
    except OSError as error:
        with suppress(OSError):  # Or Python would try again as it exits.
            sys.stdout.close()
        raise InputError(f"The output cannot be written ({error.strerror}). Check the free space.") from None
