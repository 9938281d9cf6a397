"""`component`, `interference` and `connectome`."""

from typing import Annotated, Any

from typer import Argument, Option, Typer

import modcirc
from modcirc.cli.analyses import TierOption, Without
from modcirc.cli.shared import FormatOption, OutputOption, runs_a_model, show
from modcirc.conventions import GRAPH_EDGES

app = Typer()

Tasks = Annotated[list[str] | None, Option(help="A name or a file. Repeatable. By default the whole suite.")]


@app.command()
@runs_a_model
def component(
    name: Annotated[str, Argument(help="A head such as 9.9 or L9H9, or an MLP such as MLP8.")],
    task: Tasks = None,
    tier: TierOption = "Causally Suggestive",
    without: Without = None,
    format: FormatOption = None,
    output: OutputOption = None,
    **options: Any,
) -> None:
    """Show a component's roles, inputs and outputs, its effect on every task, and how much of that is claimed."""
    show(modcirc.component(name, task=task or (), tier=tier, without=without or (), **options), format, output)


@app.command()
@runs_a_model
def interference(
    claims: Annotated[
        list[str] | None, Argument(metavar="[CLAIM...]", help="By default each task's largest counted claim.")
    ] = None,
    units: Annotated[str, Option(help="heads, or all to knock out their MLPs too.")] = "heads",
    format: FormatOption = None,
    output: OutputOption = None,
    **options: Any,
) -> None:
    """Knock circuits out on each other's tasks: are they independent, redundant or interfering?"""
    show(modcirc.interference(claims or (), units=units, **options), format, output)


@app.command()
@runs_a_model
def connectome(
    task: Tasks = None,
    top: Annotated[int, Option(min=1, help="How many of the strongest edges to keep.")] = GRAPH_EDGES,
    format: FormatOption = None,
    output: OutputOption = None,
    **options: Any,
) -> None:
    """Show the graph of components, edges and claims, or export it with --output FILE.graphml."""
    show(modcirc.connectome(task=task or (), top=top, **options), format, output)
