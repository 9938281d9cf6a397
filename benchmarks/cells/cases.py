"""What is timed. A case's command line also gives its Python call; a `Page` is where the dashboard offers it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cells import inputs

SMALL, MEDIUM, SMOL = MODELS = ("gpt2", "gpt2-medium", "smollm2-135m-instruct")
CLI, PYTHON, DASHBOARD = INTERFACES = ("command line", "Python", "dashboard")
SIZES = {"small": 1, "large": 10}
CHART = "[data-testid=stVegaLiteChart] svg.marks"


class Input(NamedTuple):
    make: Callable[[Path, int, str], None]
    count: int
    unit: str


class Page(NamedTuple):
    """It is drawn when `selector` holds `text`. `action` names what is then done, in browsing.py."""

    address: str
    text: str
    selector: str = ".modcirc"
    action: str | None = None


@dataclass(frozen=True)
class Case:
    command: str
    """`{model}` and `{server}` are filled in."""
    input: Input | None = None
    page: Page | None = None
    others: tuple[str, ...] = ()
    """The interfaces through which the other two models run it."""
    after: "Case | None" = None
    """It starts from the files that this case leaves, without its cache."""
    interfaces: tuple[str, ...] = (CLI, PYTHON)
    sizes: tuple[str, ...] = tuple(SIZES)
    code: str = ""
    """What a floor runs, in place of a command."""

    @property
    def name(self) -> str:
        return (
            self.command.replace(" --model {model}", "")
            .replace("{server} --llm mock", "URL")
            .replace("{model}", "MODEL")
        )


class Cell(NamedTuple):
    case: Case
    model: str
    interface: str
    size: str

    @property
    def key(self) -> str:
        return " | ".join([self.case.name, *self[1:]])


_LOAD = """from transformers import AutoModelForCausalLM, AutoTokenizer
AutoTokenizer.from_pretrained(ID, revision=REVISION)
AutoModelForCausalLM.from_pretrained(ID, revision=REVISION, dtype="float32")"""
FLOORS = [
    *(Case(code, code=code, interfaces=(CLI,)) for code in ("pass", "import pandas", "import torch")),
    Case("load with plain transformers", code=_LOAD, others=(CLI,), interfaces=(CLI,)),
]

CLAIMS = Input(inputs.claims, 100, "claims")
EDGES = Input(inputs.edges, 1600, "edges")
FORM = "claims?do=Add+a+claim"
STORED = [
    Case("--version", interfaces=(CLI,)),
    Case("init new"),
    Case("dashboard", None, Page("", "share covered", CHART), interfaces=()),
    Case("audit ioi"),
    Case("audit ioi --stored-only", CLAIMS, Page("", "share covered", CHART)),
    Case("audit ioi --stored-only --format json", CLAIMS, Page("", "share covered", CHART, "JSON")),
    Case("audit ioi --stored-only --format html", CLAIMS, Page("", "share covered", CHART, "HTML report")),
    Case("audit gpt2-small --stored-only", CLAIMS, Page("benchmark", "wang2023-ioi", CHART)),
    Case("component 9.9 --stored-only", CLAIMS, Page("participation?head=L9H9", "greater-than", CHART)),
    Case("interference --stored-only", CLAIMS, Page("interference", "knocked out", CHART)),
    Case("connectome --stored-only --format graphml", CLAIMS, Page("interference", "knocked out", CHART, "GraphML")),
    Case("matrix ioi", CLAIMS, Page("participation?show=Heads+by+claims", "published", CHART)),
    Case("overlap random-0 random-1", CLAIMS, Page("overlap", "more than chance", CHART)),
    Case("verify wang2023-ioi", CLAIMS, Page("tests", "wang2023-ioi", CHART)),
    Case("reconcile makelov2023-ioi-residual wang2023-ioi", CLAIMS, Page("reconciliations", "makelov2023", CHART)),
    Case("vocab show", CLAIMS, Page("modules", "L", CHART)),
    Case("claim list", CLAIMS),
    Case("claim show random-0", CLAIMS, Page("claims?claim=random-0", "early", CHART)),
    Case("claim add new --model {model} --task ioi --components 4.7,8.10", CLAIMS, Page(FORM, "Paste", action="add")),
    Case("claim edit wang2023-ioi", CLAIMS),
    Case("claim check", CLAIMS),
    Case(
        "claim import graph.json --model {model} --task ioi --id new",
        Input(inputs.graph, 3249, "edges"),
        Page(FORM, "Paste", action="upload"),
    ),
    Case("claim export edges", EDGES),
    Case("audit edges --stored-only", EDGES),
    Case("task list", Input(inputs.task_files, 10, "tasks")),
    Case("task distractors places.yaml --id new --server {server} --llm mock", Input(inputs.questions, 30, "rows")),
]


def _pairs(make: Callable[[Path, int, str], None], count: int) -> Input:
    return Input(make, count, "pairs")


def _button(address: str) -> Page:
    return Page(address, "This view lacks", action="measure")


_run = partial(Case, others=(PYTHON,))
_TASKS = Input(inputs.tasks, 12, "pairs in each task")
_LEARN = _run(f"vocab learn {' '.join(inputs.TRAINING)} --id new --max-modules 4 --model {{model}}", _TASKS)
MEASURED = [
    _run("score a --model {model}", _pairs(inputs.task, 6), others=(CLI, PYTHON)),
    _run("score a --level edge --model {model}", _pairs(inputs.task, 4)),
    _run("score a --method patching --model {model}", _pairs(inputs.task, 2)),
    _run("task check a --model {model}", _pairs(inputs.task, 10)),
    _run("statement heads", _pairs(inputs.cluster, 4)),
    _run("coverage heads --method eap-ig", _pairs(inputs.cluster, 2)),
    _run("audit new", _pairs(inputs.cluster, 2), _button("?cluster=new"), others=(PYTHON, DASHBOARD)),
    _run("audit {model}", _pairs(inputs.suite_task, 4), _button("benchmark")),
    _run("component 9.8 --model {model}", _pairs(inputs.suite_task, 4), _button("participation?head=L9H8")),
    _run("connectome --model {model}", _pairs(inputs.suite_task, 4)),
    _run(
        "interference heads others",
        Input(inputs.two_circuits, 4, "pairs in each task"),
        _button("interference?circuits=heads&circuits=others"),
    ),
    _run("discover a --id new --method eap-ig --model {model}", _pairs(inputs.task, 12)),
    Case("discover a --id new --model {model}", _pairs(inputs.task, 12)),
    _run("verify heads", _pairs(inputs.cluster, 2)),
    _run("reconcile subspace heads", _pairs(inputs.two_views, 12)),
    _run("complete new", _pairs(inputs.cluster, 2)),
    _run("roles --fresh --model {model}"),
    _LEARN,
    _run("vocab match new d", _TASKS, after=_LEARN),
    _run("vocab interpret new --server {server} --llm mock", _TASKS, after=_LEARN),
    _run(f"vocab evaluate new {' '.join(inputs.UNSEEN)} --seeds 1", _TASKS, after=_LEARN),
    _run("measure", _pairs(inputs.own_cluster, 2)),
]
READ = [_run("describe-model {model}")]
"""These read the weights, and measure nothing."""

SHIPPED = [
    Case("audit ioi --fresh --format json", interfaces=(CLI,)),
    Case("audit gpt2-small --fresh --format json", interfaces=(CLI,)),
    Case("audit ioi --format text", Input(inputs.new_head, 1, "new head"), interfaces=(CLI,), sizes=("small",)),
]


def cells_of(case: Case, model: str) -> Iterator[Cell]:
    sizes = case.sizes if case.input else ["small"]
    interfaces = [*case.interfaces, *[DASHBOARD] * bool(case.page)] if model == SMALL else case.others
    return (Cell(case, model, interface, size) for interface in interfaces for size in sizes)


def uncovered() -> list[str]:
    """The commands that have no case."""
    from typer.main import get_command

    from modcirc.cli import app

    def names(group) -> Iterator[str]:
        for name, command in group.commands.items():
            yield from (f"{name} {inner}" for inner in names(command)) if hasattr(command, "commands") else [name]

    timed = [f"{case.command} " for case in STORED + MEASURED + READ]
    return [name for name in names(get_command(app)) if not any(line.startswith(f"{name} ") for line in timed)]
