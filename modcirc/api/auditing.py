"""`audit`, and its slices: `matrix`, `overlap`, `coverage` and `statement`."""

import os
from collections.abc import Mapping, Sequence
from typing import Unpack

from modcirc.api.benchmarking import benchmark_of
from modcirc.api.options import Options, PathLike, find_model, lab_for, open_registry, workspace_of
from modcirc.api.result import Result
from modcirc.api.targets import (
    Names,
    Target,
    find_target,
    is_model,
    methods,
    names,
    new_cluster_file,
    replaced,
    replaced_tasks,
    save_cluster,
    tier_notes,
)
from modcirc.api.task_loader import claimed_task, given_corpus, given_task
from modcirc.claims.claim import Claim, merge_copies
from modcirc.claims.claim_form import Role, task_name
from modcirc.claims.evidence import Tier
from modcirc.claims.registry import Registry
from modcirc.composition import audit as auditing
from modcirc.composition import coverage as covering
from modcirc.composition import participation
from modcirc.composition import statement as stating
from modcirc.composition.details import Comparison, compare
from modcirc.composition.overlap import Units
from modcirc.composition.role_overlap import role_overlap
from modcirc.composition.scopes import given_scope
from modcirc.conventions import DEFAULT_CORPUS, DEFAULT_MODEL
from modcirc.errors import InputError, short_path
from modcirc.measurements.effects import Method
from modcirc.measurements.lab import Lab
from modcirc.measurements.roles import Signature, signatures
from modcirc.tasks.task import Task
from modcirc.workspace import Workspace


def audit(
    target: PathLike,
    *,
    corpus: PathLike | None = None,
    method: Names = (),
    tier: str = Tier.CAUSAL,
    without: Names = (),
    save: str | None = None,
    **options: Unpack[Options],
) -> Result[auditing.Audit]:
    """Audit a cluster, the cluster around a claim, or a whole model, which gives its `benchmark`.

    `tier` is what a claim needs in order to be counted. `without` names claims to leave out. `save` keeps the cluster
    in the workspace under that id.
    """
    registry, required = open_registry(workspace_of(options)), Tier.parse(tier, "tier")
    if is_model(registry, os.fspath(target)):
        if save:
            raise InputError("A model's audit has no cluster to keep. Leave out --save.")
        whole = benchmark_of(registry, target, corpus or (), method, required, without, options)
        return Result(whole.data, whole.notes)
    found, corpus = find_target(registry, os.fspath(target), without), os.fspath(corpus or DEFAULT_CORPUS)
    if save and (without or required is not Tier.CAUSAL):
        raise InputError("A cluster's file holds neither --without nor --tier. Save it without them.")
    file = new_cluster_file(found.cluster, save, registry) if save else None
    lab = lab_for(found.cluster.model, registry.models, options)
    result = audit_in(lab, registry, found, corpus, method, required)
    if file:
        save_cluster(found.cluster, file)
    notes = [*found.notes, *replaced_tasks(registry.workspace, [*result.behaviour, corpus]), *tier_notes(required)]
    return Result(result, [*notes, *lab.notes])


def audit_in(
    lab: Lab,
    registry: Registry,
    target: Target,
    corpus: str = DEFAULT_CORPUS,
    method: Names = (),
    tier: Tier = Tier.CAUSAL,
) -> auditing.Audit:
    cluster = target.cluster
    tasks = {name: claimed_task(lab, name) for name in cluster.stated.behaviour}
    related = [registry.claim(id) for id in cluster.stated.related]
    text = given_corpus(lab, corpus)
    return auditing.audit(lab, cluster, target.members, related, tasks, text, methods(method, covering.METHODS), tier)


def matrix(
    target: PathLike | None = None, *, model: PathLike | None = None, workspace: PathLike | None = None
) -> Result[participation.Matrix]:
    """The head-participation matrix of a cluster, of the cluster around a claim, or of all claims on a model."""
    registry = open_registry(Workspace.at(workspace))
    if target is None:
        about = find_model(model or DEFAULT_MODEL, registry.models)
        members = [claim for claim in registry.claims.values() if claim.model.key == about.key]
        return Result(participation.matrix(about, participation.arranged(members, ()), ()), replaced(registry))
    found = find_target(registry, os.fspath(target))
    about, stated = found.cluster.model, found.cluster.stated
    if model and find_model(model, registry.models).key != about.key:
        raise InputError(f"{os.fspath(target)} is about {about.id}, not {os.fspath(model)}. Leave the model out.")
    claims = participation.arranged(found.members, stated.behaviour, stated.focus)
    return Result(participation.matrix(about, claims, stated.behaviour), found.notes)


def overlap(
    a: PathLike, b: PathLike, *, units: str = Units.HEADS, workspace: PathLike | None = None
) -> Result[Comparison]:
    """What two claims share, against chance. `units` is heads, all (with MLPs), edges or neurons.

    Claims about different models are compared by role, as far as `roles` has been run on those models.
    """
    registry = open_registry(Workspace.at(workspace))
    first, second = map(registry.claim, names([a, b]))
    stored: Options = {"workspace": workspace, "stored_only": True}

    def roles_in(claim: Claim) -> Mapping[Role, Signature]:
        can_have = claim.heads and not claim.model.unavailable
        return signatures(lab_for(claim.model, registry.models, stored)) if can_have else {}

    by_role = None if first.model.key == second.model.key else role_overlap({c: roles_in(c) for c in (first, second)})
    return Result(compare(first, second, Units.parse(units, "unit"), by_role), replaced(registry))


def coverage(
    *claims: Names, task: Names = (), corpus: PathLike | None = None, method: Names = (), **options: Unpack[Options]
) -> Result[covering.Coverage]:
    """The coverage of any claims about one model, whatever their tier. By default on their own tasks."""
    registry = open_registry(workspace := workspace_of(options))
    given = on_one_model([registry.claim(name) for listed in claims for name in names(listed)])
    lab = lab_for(given[0].model, registry.models, options)
    named: dict[str, Task | None] = {task_name(name): given_task(lab, name) for name in names(task)}
    tasks = named or {claim.task: claimed_task(lab, claim.task) for claim in given}
    text = given_corpus(lab, corpus or DEFAULT_CORPUS)
    result = covering.coverage(
        lab, given[0].model, [given_scope(given)], tasks, text, methods(method, covering.METHODS)
    )
    return Result(result, [*replaced(registry), *replaced_tasks(workspace, [*tasks, text.name]), *lab.notes])


def statement(claim: PathLike, *, method: str = Method.EAP_IG, **options: Unpack[Options]) -> Result[stating.Statement]:
    """Three sentences for a methods section: the claim's view, its overlaps, and its coverage."""
    registry = open_registry(workspace_of(options))
    found = registry.claim(os.fspath(claim))
    task = claimed_task(lab := lab_for(found.model, registry.models, options), found.task)
    result = stating.statement(lab, found, registry.claims.values(), task, Method.parse(method, "method"))
    return Result(result, [*replaced(registry, [found]), *replaced_tasks(registry.workspace, [found.task]), *lab.notes])


def on_one_model(claims: Sequence[Claim]) -> list[Claim]:
    if not claims:
        raise InputError("No claim is given. Name at least one: `modcirc claim list` shows them.")
    by_id: dict[str, Claim] = {}
    for claim in claims:
        if claim.model.key != claims[0].model.key:
            fault = f"{claims[0].id} is about {claims[0].model.id} and {claim.id} about {claim.model.id}"
            raise InputError(f"{fault}, so they have no union. Give claims about one model.")
        if (other := by_id.setdefault(claim.id.lower(), claim)).path != claim.path:
            raise InputError(f"{short_path(other.path)} and {short_path(claim.path)} have one id. Rename one.")
    return merge_copies(by_id.values())
