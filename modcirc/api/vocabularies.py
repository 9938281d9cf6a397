"""The `vocab` commands. The pipeline is imported on use, so that other commands do not wait for it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from modcirc.api.options import Options, PathLike, lab_for, workspace_of
from modcirc.api.result import Result
from modcirc.api.targets import Names, names, replaced
from modcirc.api.task_loader import given_task
from modcirc.api.vocabulary_tasks import content_of, new_training_tasks, stored_training_tasks, unseen_tasks
from modcirc.chat import Chat
from modcirc.claims.drafts import model_keys, save_model
from modcirc.claims.interpretation import COMPUTED
from modcirc.claims.modules import StoredVocabulary
from modcirc.claims.nodes import Nodes, Numbers, parse_node
from modcirc.claims.registry import Registry, load_registry
from modcirc.claims.vocabulary import Evaluation, Recipe, TrainingTask, Vocabulary
from modcirc.conventions import DEFAULT_VOCABULARY, EVALUATION_SEEDS
from modcirc.errors import InputError, short_path, suggest
from modcirc.files.disk import locked
from modcirc.files.json_file import write_json
from modcirc.measurements.lab import Lab
from modcirc.measurements.nodes import node_scores
from modcirc.measurements.store import digest
from modcirc.progress import step
from modcirc.tasks.splitting import save_task
from modcirc.tasks.task import Task
from modcirc.vocabulary.matching import Match, match
from modcirc.vocabulary.overview import Calls, EvaluationOverview, ModuleOverview, Overview, overview
from modcirc.vocabulary.recipes import prepared, settings_for
from modcirc.words import counted
from modcirc.workspace import VOCABULARIES, Workspace

# Raise it whenever an evaluation's results change, so that no stored one is given again.
_EVALUATION_VERSION = 1


def vocab_learn(
    *tasks: Names,
    id: str,
    recipe: str = Recipe.DEFAULT,
    top_k: int | None = None,
    features: int | None = None,
    module_size: int | None = None,
    max_modules: int | None = None,
    max_per_task: int | None = None,
    partitioner: str | None = None,
    force: bool = False,
    **options: Unpack[Options],
) -> Result[Overview]:
    """Find the modular circuits that some tasks share, by default the recipe's, and save them as a vocabulary."""
    from modcirc.vocabulary import assembly
    from modcirc.vocabulary.interpretation import interpret
    from modcirc.vocabulary.learning import find_modules, start
    from modcirc.vocabulary.material import gather

    registry = load_registry(workspace := workspace_of(options))
    lab, path = lab_for(None, registry.models, options), workspace.new_file(VOCABULARIES, id).with_suffix(".json")
    sizes = {"top_k": top_k, "features": features, "module_size": module_size}
    limits = {"max_modules": max_modules, "max_per_task": max_per_task}
    settings = settings_for(recipe, **sizes, **limits, partitioner=partitioner, seed=lab.seed)
    if (old := registry.vocabularies.get(id.lower())) and not force:
        fault = f"There is already a vocabulary {id}, in {short_path(old.path)}."
        raise InputError(f"{fault} Choose another id, or use --force.")
    chosen = [name for listed in tasks for name in names(listed)]
    given, files = new_training_tasks(chosen, settings.recipe, registry, lab)

    scores = assembly.training_scores(lab, given, settings.recipe)
    begun = start(material := gather(lab, scores, settings), settings)
    with step(lab.progress, f"Partitioning {len(begun.graph):,} reusable nodes by {settings.partitioner}"):
        modules = find_modules(begun)
    heat = assembly.heatmaps(lab, given, begun.graph.numbers)
    said = interpret(modules, heat.fit, heat.held_out, None, lab.progress, lab.seed)
    model = lab.subject.recognised
    named = model_keys(model, replace(registry, models=registry.models.with_model(model)))
    content = Vocabulary(
        model=named["model"],
        revision=named.get("revision"),
        weights=lab.subject.identity,
        dtype=lab.subject.dtype,
        settings=settings,
        tasks=tuple(
            TrainingTask(name=t.name, content=content_of(t), pairs=len(s.task.pairs), accuracy=s.skill.accuracy)
            for t, s in zip(given, scores, strict=True)
        ),
        reusable=assembly.node_names(material.nodes, begun.graph.numbers),
        modules=tuple(assembly.described(material, begun, modules, said)),
    )
    save_task(files)
    save_model(model, workspace)
    with locked(workspace.root):
        write_json(path := old.path if old and old.path.parent == path.parent else path, content, replace=force)
    notes = ["The prompts of the tasks that were given as files are kept in data/tasks/."] * bool(files)
    return Result(overview(StoredVocabulary(id.lower(), path, model, content)), [*notes, *lab.notes])


def vocab_interpret(
    id: str,
    *,
    server: str | None = None,
    llm: str | None = None,
    timeout: float = Chat.timeout,
    dry_run: bool = False,
    force: bool = False,
    **options: Unpack[Options],
) -> Result[Any]:
    """Interpret each module again. With a `server` and its `llm`, heatmaps of the tasks' prompts are sent there."""
    from modcirc.vocabulary.assembly import heatmaps
    from modcirc.vocabulary.interpretation import calls_needed, interpret

    registry, stored, lab = _opened(id, options)
    chat, old = _chat(server, llm, timeout), stored.content.modules
    if dry_run and not chat:
        raise InputError("Without --server no call is made, so there is none to count. Leave out --dry-run.")
    if not (chat or force) and any(module.interpretation.source != COMPUTED for module in old):
        raise InputError(f"{stored.id} has written interpretations. To replace them by summaries, use --force.")
    tasks = stored_training_tasks(stored, lab)
    heat, modules = heatmaps(lab, tasks, _reusable(stored)), _modules(stored)
    if chat and dry_run:
        return Result(Calls(stored.id, chat.url, chat.model, calls_needed(modules, heat.fit, chat)))
    said = interpret(modules, heat.fit, heat.held_out, chat, lab.progress, lab.seed)
    # A reply that was of no use must not cost the interpretation that an earlier one gave.
    new = [
        module
        if this.fallback and module.interpretation.source != COMPUTED
        else module.model_copy(update={"interpretation": this})
        for module, this in zip(old, said, strict=True)
    ]
    return Result(overview(_updated(stored, registry.workspace, modules=tuple(new))), lab.notes)


def vocab_evaluate(
    id: str, *tasks: Names, seeds: int = EVALUATION_SEEDS, **options: Unpack[Options]
) -> Result[Overview]:
    """Rate a vocabulary on unseen tasks, beside the baselines, ablations and sweeps. The results are saved with it."""
    from modcirc.vocabulary import assembly, comparison
    from modcirc.vocabulary.criteria import Jury
    from modcirc.vocabulary.material import profiled
    from modcirc.vocabulary.unity import unity

    registry, stored, lab = _opened(id, options)
    if seeds < 1:
        raise InputError("An evaluation needs at least one seed. Correct --seeds.")
    settings, training = stored.content.settings, stored_training_tasks(stored, lab)
    given = [name for listed in tasks for name in names(listed)]
    unseen = unseen_tasks(given, training, lab)
    kept = stored.content.evaluation
    if kept and not lab.fresh and (kept.content, kept.seeds, kept.seed) == (_content(stored, unseen), seeds, lab.seed):
        return Result(EvaluationOverview(**vars(overview(stored))), lab.notes)
    scores, left_out = assembly.unseen_scores(lab, unseen, settings.recipe)

    material = comparison.gather_for_all(lab, assembly.training_scores(lab, training, settings.recipe), settings, seeds)
    heat = {s.task.name: assembly.heat_on(lab, s.task, s.task.pairs, material.numbers) for s in scores}
    rated_on = profiled(lab, scores, material.numbers)
    jury = Jury(rated_on, heat, rated_on.features(material.numbers, settings), _reusable(stored))
    with step(
        lab.progress, f"Comparing baselines, ablations and sweeps, with {counted(seeds, 'seed')} each"
    ) as advance:
        ratings, race = comparison.compare(material, jury, settings, seeds, advance)
    evaluation = Evaluation(
        tasks=tuple(task.task.name for task in scores),
        left_out=left_out,
        content=_content(stored, unseen),
        seeds=seeds,
        seed=lab.seed,
        ratings=tuple(ratings),
        race=tuple(race),
        unity=tuple(unity(lab, _modules(stored), scores, settings.recipe)),
    )
    stored = _updated(stored, registry.workspace, evaluation=evaluation)
    return Result(EvaluationOverview(**vars(overview(stored))), lab.notes)


def vocab_match(
    id: str, task: PathLike, *, against: PathLike | None = None, **options: Unpack[Options]
) -> Result[Match]:
    """The modules that a task uses, and what they cover of it. `against` sets a claim's heads and roles beside them."""
    registry, stored, lab = _opened(id, options)
    claim = registry.claim(os.fspath(against)) if against else None
    if claim and claim.model.key != stored.model.key:
        fault = f"{claim.id} is about {claim.model.id}, and {stored.id} about {stored.model.id}."
        raise InputError(f"{fault} A head's index means nothing in another model: give a claim about that one.")
    if claim and not claim.heads:
        raise InputError(f"{claim.id} names no heads, so there are none to recover. Give a claim that does.")
    given = given_task(lab, task)
    scores = node_scores(lab, prepared(given, given.pairs, stored.content.settings.recipe))
    return Result(
        match(lab, stored, scores, content_of(given) in {row.content for row in stored.content.tasks}, claim),
        [*replaced(registry), *lab.notes],
    )


def vocab_show(id: str = DEFAULT_VOCABULARY, *, workspace: PathLike | None = None) -> Result[Overview]:
    """A vocabulary or, as `ID/N`, one of its modules."""
    registry = load_registry(Workspace.at(workspace))
    found = overview(_find(registry, id.partition("/")[0]))
    if "/" in id:
        if not (modules := [module for module in found.modules if module.id == id.lower()]):
            raise InputError(f"There is no module {id}. Those of {found.id} are numbered 1 to {len(found.modules)}.")
        found = ModuleOverview(**vars(replace(found, modules=modules)))
    return Result(found, replaced(registry))


def _find(registry: Registry, id: str) -> StoredVocabulary:
    if id.lower() not in registry.vocabularies:
        raise InputError(f"{id} is not a known vocabulary. {suggest(id, registry.vocabularies)}")
    return registry.vocabularies[id.lower()]


def _opened(id: str, options: Options) -> tuple[Registry, StoredVocabulary, Lab]:
    stored = _find(registry := load_registry(workspace_of(options)), id)
    lab = lab_for(stored.model, registry.models, options)
    if lab.subject.identity != stored.content.weights:
        raise InputError(f"{stored.model.name} has changed since {stored.id} was learned. Learn it again.")
    if lab.subject.dtype != stored.content.dtype:
        raise InputError(f"{stored.id} was learned in {stored.content.dtype}. Give that as --dtype, or learn it again.")
    return registry, stored, lab


def _chat(server: str | None, llm: str | None, timeout: float) -> Chat | None:
    if bool(server) != bool(llm):
        raise InputError("A language model is named by --server and --llm together. Give both, or neither.")
    return Chat(server, llm, timeout) if server and llm else None


def _modules(stored: StoredVocabulary) -> list[Numbers]:
    return [np.sort(Nodes(stored.model).numbers(module.members)) for module in stored.content.modules]


def _reusable(stored: StoredVocabulary) -> Numbers:
    return np.sort(Nodes(stored.model).numbers(map(parse_node, stored.content.reusable)))


def _content(stored: StoredVocabulary, tasks: Sequence[Task]) -> str:
    """All that an evaluation depends on, but for its seeds."""
    modules = [module.nodes for module in stored.content.modules]
    return digest([_EVALUATION_VERSION, modules, [[task.name, task.content] for task in tasks]])


def _updated(stored: StoredVocabulary, workspace: Workspace, **changes: Any) -> StoredVocabulary:
    """A shipped vocabulary is copied to the workspace. The file is read again, since another command may have run."""
    with locked(workspace.root):
        latest = _find(load_registry(workspace), stored.id)
        path = workspace.root / VOCABULARIES / latest.path.name
        if _as_learned(latest) != _as_learned(stored):
            raise InputError(f"{stored.id} was learned again meanwhile. Run this once more: its measurements are kept.")
        write_json(path, content := latest.content.model_copy(update=changes), replace=True)
    return replace(latest, path=path, content=content)


def _as_learned(stored: StoredVocabulary) -> dict[str, Any]:
    return stored.content.model_dump(exclude={"evaluation": True, "modules": {"__all__": {"interpretation"}}})
