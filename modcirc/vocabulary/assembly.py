"""Learning a whole vocabulary on a model: its tasks' scores, its modules, and their interpretations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modcirc.claims.interpretation import Interpretation
from modcirc.claims.nodes import Nodes, Numbers
from modcirc.claims.vocabulary import Module, Recipe, Settings
from modcirc.conventions import HEATMAP_TEXTS
from modcirc.errors import InputError, Problem, raise_if_any
from modcirc.measurements.lab import Lab
from modcirc.measurements.nodes import Heat, NodeScores, heat, node_scores
from modcirc.tasks.task import Pair, Task
from modcirc.vocabulary.criteria import membership
from modcirc.vocabulary.learning import Start
from modcirc.vocabulary.material import Material
from modcirc.vocabulary.recipes import prepared, strengths
from modcirc.vocabulary.reuse import inside, reusability, used
from modcirc.words import listed


def training_scores(lab: Lab, tasks: Sequence[Task], recipe: Recipe) -> list[NodeScores]:
    """On their discovery splits. The default recipe refuses a task at chance, whose circuit explains no skill."""
    scores = [node_scores(lab, prepared(task, task.discovery, recipe)) for task in tasks]
    raise_if_any(
        Problem(
            f"{lab.subject.model.name} cannot do {found.task.name}: {fault}. Leave it out, or use --recipe paper. "
            "All the tasks' scores are kept."
        )
        for found in scores
        if recipe is Recipe.DEFAULT and (fault := found.skill.fault)
    )
    return scores


def unseen_scores(lab: Lab, tasks: Sequence[Task], recipe: Recipe) -> tuple[list[NodeScores], dict[str, str]]:
    """On their evaluation splits; and why each task that the default recipe leaves out is left out."""
    scores = [node_scores(lab, prepared(task, task.pairs, recipe)) for task in tasks]
    faults = {s.task.name: fault for s in scores if recipe is Recipe.DEFAULT and (fault := s.skill.fault)}
    if len(scores) - len(faults) < 2:
        fault = f"{lab.subject.model.name} cannot do {listed(faults)}, which leaves fewer than two unseen tasks."
        raise InputError(f"{fault} Give others.")
    return [found for found in scores if found.task.name not in faults], faults


def heat_on(lab: Lab, task: Task, pairs: Sequence[Pair], numbers: Numbers) -> Heat:
    return heat(lab, task.name, list(dict.fromkeys(pair.clean for pair in pairs))[:HEATMAP_TEXTS], numbers, task.bos)


@dataclass(frozen=True)
class Heatmaps:
    """Of all the reusable nodes, so that another partition of them needs no model."""

    fit: dict[str, Heat]
    held_out: dict[str, Heat]


def heatmaps(lab: Lab, tasks: Sequence[Task], numbers: Numbers) -> Heatmaps:
    return Heatmaps(
        {task.name: heat_on(lab, task, task.discovery, numbers) for task in tasks},
        {task.name: heat_on(lab, task, task.pairs, numbers) for task in tasks},
    )


def described(
    material: Material, begun: Start, modules: Sequence[Numbers], interpretations: Sequence[Interpretation]
) -> list[Module]:
    subgraphs, graph = [subgraph.numbers for subgraph in begun.subgraphs], begun.graph
    is_used, reuse = used(inside(modules, subgraphs)), reusability(modules, subgraphs)
    locality = begun.initial.objective.features.locality(membership(modules, graph.numbers)).sum(0)
    found = []
    for index, (numbers, said) in enumerate(zip(modules, interpretations, strict=True)):
        names, order = node_names(material.nodes, numbers), _by_importance(material.scores, numbers, begun.settings)
        tasks = [material.scores[n].task.name for n in order]
        edges = np.argwhere(graph.among(graph.places(numbers)).edges).tolist()
        users = tuple(task for task, n in zip(tasks, order, strict=True) if is_used[index, n])
        found.append(
            Module(
                nodes=names,
                edges=tuple((names[source], names[target]) for source, target in edges),
                tasks=users,
                main_task=(users or tasks)[0],
                reusability=round(float(reuse[index]), 4),
                locality=round(float(locality[index]), 4),
                interpretation=said,
            )
        )
    return found


def node_names(nodes: Nodes, numbers: Numbers) -> tuple[str, ...]:
    return tuple(map(str, nodes.named(numbers)))


def _by_importance(scores: Sequence[NodeScores], numbers: Numbers, settings: Settings) -> list[int]:
    sizes = [strengths(task, settings.recipe) for task in scores]
    return sorted(range(len(scores)), key=lambda n: -sizes[n][numbers].sum() / max(sizes[n].sum(), 1e-30))
