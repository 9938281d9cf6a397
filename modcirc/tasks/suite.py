"""The benchmark's suite: every task whose file names a family."""

from dataclasses import replace
from functools import lru_cache

from modcirc.conventions import MAX_TABLE_BYTES
from modcirc.files.disk import read_bytes
from modcirc.files.forms import validate
from modcirc.files.yaml_file import YAML_SUFFIXES, Document, read_yaml
from modcirc.tasks.build import build_task
from modcirc.tasks.catalog import named_files
from modcirc.tasks.task import Task
from modcirc.tasks.task_form import TaskForm
from modcirc.workspace import Workspace

Families = dict[str, list[Task]]


def suite_files(workspace: Workspace) -> dict[str, dict[str, Document]]:
    """By family and by name, in alphabetical order."""
    families: dict[str, dict[str, Document]] = {}
    for name, path in sorted(named_files(workspace).items()):
        if path.suffix.lower() in YAML_SUFFIXES:
            form = _form(document := read_yaml(path))
            if family := " ".join((form.family or "").lower().split()):
                families.setdefault(family, {})[name] = document
    return dict(sorted(families.items()))


def load_suite(workspace: Workspace) -> Families:
    """Nothing is fitted on these tasks, so they come without their discovery splits."""
    return {
        family: [_evaluation(name, document, _table(document)) for name, document in files.items()]
        for family, files in suite_files(workspace).items()
    }


def _table(document: Document) -> int | None:
    dataset = _form(document).dataset
    return hash(read_bytes(document.path.parent / dataset.file, MAX_TABLE_BYTES)) if dataset and dataset.file else None


@lru_cache(maxsize=256)
def _form(document: Document) -> TaskForm:
    return validate(TaskForm, document)


@lru_cache(maxsize=256)
def _evaluation(name: str, document: Document, _content: int | None) -> Task:
    """Cached for the dashboard's clicks. Evaluation pairs are drawn first, so they are the same without the rest."""
    form = _form(document)
    splits = form.pairs and form.pairs.model_copy(update={"discovery": 0})
    return replace(build_task(name, form.model_copy(update={"pairs": splits}), replace(document)), discovery=())
