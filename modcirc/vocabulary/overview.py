"""Plain data about a stored vocabulary."""

from dataclasses import dataclass

from modcirc.claims.components import names
from modcirc.claims.interpretation import Interpretation
from modcirc.claims.modules import StoredVocabulary
from modcirc.claims.nodes import heads_among
from modcirc.claims.vocabulary import Evaluation, Settings, TrainingTask
from modcirc.errors import short_path


@dataclass(frozen=True)
class ModuleRow:
    id: str
    nodes: list[str]
    heads: list[str]
    edges: list[tuple[str, str]]
    tasks: list[str]
    reusability: float
    locality: float
    interpretation: Interpretation


@dataclass(frozen=True)
class Overview:
    id: str
    model: str
    dtype: str
    layers: int
    file: str
    settings: Settings
    tasks: list[TrainingTask]
    reusable: int
    """The nodes that were partitioned."""
    heads: list[str]
    modules: list[ModuleRow]
    evaluation: Evaluation | None


class EvaluationOverview(Overview):
    """The same, reported for its evaluation."""


class ModuleOverview(Overview):
    """The same with one module, reported in depth."""


def overview(stored: StoredVocabulary) -> Overview:
    content = stored.content
    modules = [
        ModuleRow(
            stored.module_id(index),
            *(list(m.nodes), names(heads_among(m.members)), list(m.edges), list(m.tasks)),
            *(m.reusability, m.locality, m.interpretation),
        )
        for index, m in enumerate(content.modules)
    ]
    return Overview(
        id=stored.id,
        model=stored.model.id,
        dtype=content.dtype,
        layers=stored.model.layers,
        file=short_path(stored.path),
        settings=content.settings,
        tasks=list(content.tasks),
        reusable=len(content.reusable),
        heads=names(heads_among(node for module in content.modules for node in module.members)),
        modules=modules,
        evaluation=content.evaluation,
    )


@dataclass(frozen=True)
class Calls:
    """What a command would ask of a server."""

    id: str
    server: str
    llm: str
    calls: int
