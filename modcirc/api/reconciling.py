"""`reconcile`, `roles`, and `complete`, which runs whatever a cluster lacks."""

import os
from typing import Unpack

from modcirc.api.auditing import audit_in
from modcirc.api.circuits import verify
from modcirc.api.options import Options, PathLike, lab_for, open_registry, workspace_of
from modcirc.api.result import Result
from modcirc.api.targets import find_target, is_model, replaced, replaced_tasks
from modcirc.api.task_loader import claimed_task
from modcirc.circuits.standing import Dossier
from modcirc.claims.pairing import match
from modcirc.claims.reconciliations import Reconciliation
from modcirc.claims.registry import Registry, load_models
from modcirc.composition.audit import Audit
from modcirc.composition.conditions import step
from modcirc.errors import InputError
from modcirc.measurements.lab import Lab
from modcirc.measurements.roles import signatures
from modcirc.report.reconciliation_blocks import Completion
from modcirc.views import reconciling
from modcirc.views.roles import Roles, detect
from modcirc.words import listed


def reconcile(a: PathLike, b: PathLike, **options: Unpack[Options]) -> Result[Reconciliation]:
    """Test whether two claims under different views describe one mechanism, and keep the result as evidence."""
    registry = open_registry(workspace := workspace_of(options))
    pair, dossier = match(registry.claim(os.fspath(a)), registry.claim(os.fspath(b))), Dossier(registry)
    lab, claims = lab_for(pair.b.model, registry.models, options), (pair.a, pair.b)
    is_evidence = dossier.accepts(lab.subject, pair.b, pair.a)
    found = dossier.reconciliation(*claims) if is_evidence and not lab.fresh else None
    if found and found.seed == lab.seed:
        note = "This is a stored result; --fresh runs the test again."
    else:
        found = reconciling.reconcile(lab, pair, registry.models, claimed_task, dossier.pair_fingerprint(*claims))
        note = "It is not kept as evidence: that needs two claims in the registry, on their own model in float32."
        if is_evidence:
            dossier.keep_reconciliation(found)
            note = "The result is kept as evidence, in data/evidence/."
    return Result(found, [note, *lab.notes, *replaced(registry, claims), *replaced_tasks(workspace, [pair.task])])


def roles(**options: Unpack[Options]) -> Result[Roles]:
    """The previous-token, duplicate-token, induction and copying heads of a model."""
    return Result(detect(lab_for(None, load_models(workspace_of(options)), options)))


def complete(target: PathLike, **options: Unpack[Options]) -> Result[Completion]:
    """Run the verifications and reconciliations that a cluster, or the cluster around a claim, still lacks.

    Each result is kept as soon as it is known, and one that cannot be run does not stop the others.
    """
    name = os.fspath(target)
    lacking = _audited(name, {**options, "fresh": False, "stored_only": True}).lacking
    verified, tests, failed = dict[str, str](), list[Reconciliation](), dict[str, str]()
    commands: list[tuple[str, ...]] = [("verify", id) for id in lacking.verifications]
    for command, *ids in [*commands, *(("reconcile", *pair) for pair in lacking.reconciliations)]:
        try:
            if command == "verify":
                verified[ids[0]] = verify(ids[0], **options).data.outcome
            else:
                tests.append(reconcile(ids[0], ids[1], **options).data)
        except InputError as error:
            failed[" ".join([command, *ids])] = str(error)
    # A verification can change the union, whose variance must then be measured.
    after = _audited(name, {**options, "fresh": False})
    tests.sort(key=lambda test: (test.a, test.b))
    read = step("Read the whole audit.", "audit", name)
    return Result(Completion(after.id, verified, tests, failed, after.criterion.measured, [read]))


def _audited(name: str, options: Options) -> Audit:
    if is_model(registry := open_registry(workspace_of(options)), name):
        raise InputError(f"{name} is a model. Complete one of the clusters: {listed(registry.clusters)}.")
    found = find_target(registry, name)
    return audit_in(lab_for(found.cluster.model, registry.models, options), registry, found)


def measure_views(lab: Lab, registry: Registry, audited: Audit, options: Options) -> list[Lab]:
    """For `measure`: obtains what an audit's reconciliations rest on, and the roles in its related claims' models."""
    for test in audited.reconciliations:
        pair = match(registry.claim(test.a), registry.claim(test.b))
        reconciling.reconcile(lab, pair, registry.models, claimed_task, "")
    related = (registry.claim(row.id) for row in audited.related)
    models = dict.fromkeys(claim.model for claim in related if claim.heads and not claim.model.unavailable)
    others = [lab_for(model, registry.models, options) for model in models]
    for each in [lab, *others] if others else []:
        signatures(each)
    return [lab, *others]
