"""Chooses the default recipe's settings on its training tasks alone, by leaving out one family at a time.

One setting is varied at a time. Each vocabulary keeps its best modules for as long as they hold at most 41 heads, the
most with which 15 of 26 heads are twice chance. It is rated on the left-out tasks' discovery splits: by the share of
their 26 strongest heads that it holds, and by reusability over that of the best baseline on the same subgraphs.

    python benchmarks/vocabulary_settings.py [setting=value ...]
"""

import json
import sys
from dataclasses import replace

import numpy as np

from modcirc.api.options import lab_for, open_registry
from modcirc.api.vocabulary_tasks import new_training_tasks
from modcirc.claims.nodes import NodeKind
from modcirc.claims.vocabulary import Recipe
from modcirc.tasks.catalog import task_form
from modcirc.vocabulary import baselines
from modcirc.vocabulary.assembly import training_scores
from modcirc.vocabulary.learning import improve, start, within_limits
from modcirc.vocabulary.material import gather
from modcirc.vocabulary.recipes import settings_for, significant
from modcirc.vocabulary.reuse import reusability
from modcirc.workspace import Workspace

HEADS, STRONGEST = 41, 26
GRID = {
    "top_k": (30, 45, 60, 90),
    "edges_per_node": (4, 8, 16),
    "module_size": (3, 4, 6),
    "physical_weight": (0, 0.25, 1),
    "reuse_weight": (0, 4, 16),
}

registry = open_registry(Workspace.at())
lab = lab_for(None, registry.models, {})
tasks = new_training_tasks([], Recipe.DEFAULT, registry)[0]
families = np.array([task_form(task.name, registry.workspace)[0].family for task in tasks])
given = {key: json.loads(value) for key, value in (argument.split("=") for argument in sys.argv[1:])}
base = settings_for("default", **{"max_modules": 1000, "max_per_task": 1000, **given})
scores = training_scores(lab, tasks, Recipe.DEFAULT)
everything = gather(lab, scores, base.model_copy(update={"top_k": max(GRID["top_k"])}))
nodes = everything.nodes
heads = np.flatnonzero(nodes.places(np.arange(len(nodes)))[1] == NodeKind.H)


def fold(settings, family):
    kept, left_out = np.flatnonzero(families != family), [scores[n] for n in np.flatnonzero(families == family)]
    parts = {name: [getattr(everything, name)[n] for n in kept] for name in ("scores", "profiles", "wired")}
    begun = start(material := replace(everything, **parts), settings)
    found = improve(begun.initial, settings.partitioner, begun.rng).modules()
    ranked = within_limits(found, begun)
    modules = ranked[: int((np.cumsum([np.isin(module, heads).sum() for module in ranked]) <= HEADS).sum())]
    held, subgraphs = np.concatenate(modules), [significant(task, nodes, settings) for task in left_out]
    recall = np.mean([np.isin(heads[np.argsort(-abs(task.mean[heads]))[:STRONGEST]], held).mean() for task in left_out])
    others = baselines.all_baselines(material, begun, [len(module) for module in found])
    reuse = [reusability(within_limits(m, begun)[: len(modules)], subgraphs).mean() for m in [found, *others.values()]]
    return [len(modules), len(held) / len(modules), np.isin(held, heads).sum(), recall, *reuse]


print(f"chance holds {HEADS / len(heads):.2f} of the strongest heads")
print("setting               modules  size  heads  recall         reusability  best baseline  ratio")
for key, value in [("", None), *((key, value) for key, values in GRID.items() for value in values)]:
    if not key or getattr(base, key) != value:
        settings = base.model_copy(update={key: value} if key else {})
        runs = np.array([fold(settings, family) for family in np.unique(families)])
        (count, size, held, recall, own, *others), error = runs.mean(0), runs[:, 3].std(ddof=1) / len(runs) ** 0.5
        print(
            f"{f'{key}={value}' if key else 'as set':22}{count:7.1f}{size:6.1f}{held:7.1f}  {recall:.3f} ± {error:.3f}"
            f"{own:13.3f}{max(others):15.3f}{own / max(others):7.2f}   {np.round(others, 3)}",
            flush=True,
        )
