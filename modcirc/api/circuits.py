"""`discover` and `verify`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from modcirc.api.options import Options, PathLike, lab_for, open_registry, workspace_of
from modcirc.api.result import Result
from modcirc.api.targets import replaced, replaced_tasks
from modcirc.api.task_loader import claimed_task, given_task
from modcirc.circuits.discovery import checked_target, claim_keys, curve_of, redrawn, search
from modcirc.circuits.groups import compare_groups, group_ids
from modcirc.circuits.protocols import protocols
from modcirc.circuits.ranking import MASK, parse_method
from modcirc.circuits.saving import check_ids_are_free, save_discovery
from modcirc.circuits.standing import Dossier
from modcirc.circuits.verification import Verification, run_tests
from modcirc.claims.claim import Claim, merge_copies
from modcirc.claims.claim_form import Level, is_file_name, task_name
from modcirc.claims.drafts import model_keys, read_draft
from modcirc.claims.findings import DECISIVE, Test
from modcirc.claims.registry import Registry
from modcirc.claims.spaces import space_of
from modcirc.composition.details import claim_detail
from modcirc.composition.overlap import overlaps_of
from modcirc.errors import InputError
from modcirc.files.forms import FORMAT
from modcirc.files.yaml_file import dump_yaml
from modcirc.measurements.lab import Lab
from modcirc.measurements.screening import refuse_bad_rows
from modcirc.measurements.subject import Dtype
from modcirc.report.discovery import Discovery
from modcirc.tasks.catalog import load_task, stated_task
from modcirc.tasks.splitting import marks, split, task_files, unseen
from modcirc.workspace import CLAIMS


def discover(
    task: PathLike,
    *,
    id: str,
    level: str = Level.EDGE,
    method: str = MASK,
    metric: str | None = None,
    size: int | None = None,
    faithfulness: float | None = None,
    by_group: bool = False,
    force: bool = False,
    **options: Unpack[Options],
) -> Result[Discovery]:
    """Find a circuit, test it on prompts that it was not found on, and save it as a claim.

    Give a `size`, or a `faithfulness` to reach. A file is split, and saved in the workspace as the claim's task.
    """
    registry, chosen = open_registry(workspace := workspace_of(options)), parse_method(method)
    lab = lab_for(None, registry.models, options)
    space = space_of(lab.subject.model, Level.parse(level, "level"))
    target = checked_target(space, size, faithfulness)
    given = given_task(lab, task, metric)
    pairs, files = replace(split(given, lab.seed), name=task_name(given.name)), dict[Path, str]()
    notes = list(lab.notes)
    is_new = is_file_name(given.name) or not given.discovery or given.dropped
    if is_new or (metric and given != load_task(given.name, workspace, None, lab.drop_bad_rows)):
        name, files = task_files(replace(pairs, name=given.name), workspace, registry.published_tasks)
        notes.append(f"Its prompts are kept in data/tasks/, as the task {name}.")
        pairs = replace(pairs, name=name)
    groups = group_ids(pairs, id) if by_group else {}
    check_ids_are_free(registry, id, groups.values(), pairs, force)
    refuse_bad_rows(lab, given)

    pairs, left_out = unseen(pairs, marks(pairs.discovery))
    found = search(lab, pairs, space, chosen, size, target)
    how, model = found.selection, lab.subject.recognised
    compared, circuits = compare_groups(lab, pairs, space, chosen, how.asked) if groups else (None, {})
    registry = replace(registry, models=registry.models.with_model(model))
    texts = {
        new: dump_yaml(
            {"format": FORMAT, **model_keys(model, registry), **claim_keys(space, mask, pairs, how)}
        ).encode()
        for new, mask in {id: found.circuit, **{groups[group]: mask for group, mask in circuits.items()}}.items()
        if mask.any()
    }
    claim = read_draft(registry, workspace.new_file(CLAIMS, id), texts[id])
    findings = run_tests(lab, claim, pairs, protocols(claim, pairs)[0][:1], "", in_depth=False)
    findings.append(curve_of(lab, claim, pairs, found.ranking, how, ""))

    if not is_new and given_task(lab, task, metric) != given:
        raise InputError(f"{given.name} changed while this ran, so nothing was saved. Run it again.")
    is_evidence = lab.subject.dtype is Dtype.FLOAT32
    saved, findings = save_discovery(registry, claim, texts, files, findings, is_evidence, force)

    tested, (kept, needed, curve) = replace(saved[0], findings=tuple(findings[: len(DECISIVE) * is_evidence])), findings
    ids = {claim.id.lower() for claim in saved}
    known = [c for c in registry.claims.values() if c.model.key == claim.model.key and c.id.lower() not in ids]
    assert kept.result is not None and needed.result is not None
    result = Discovery(
        id=claim.id,
        model=model.id,
        task=pairs.name,
        level=space.level,
        method=how.method,
        target=None if size else target,
        asked=how.asked,
        size=int(found.circuit.sum()),
        total=len(space),
        pairs={"ranking": found.ranked_on, "size": found.sized_on, "test": len(pairs.pairs)},
        faithfulness=kept.result,
        necessity=needed.result,
        cpr=curve.areas["cpr"],
        cmd=curve.areas["cmd"],
        claim=claim_detail(tested, findings),
        overlap=overlaps_of(claim, merge_copies(known)),
        groups=compared,
        saved=[claim.id for claim in saved],
        measurements=list(lab.provenance.values()),
    )
    return Result(result, [*notes, *_not_evidence(lab), *left_out, *replaced_tasks(workspace, [pairs.name])])


def verify(
    claim: PathLike, *, task: PathLike | None = None, metric: str | None = None, **options: Unpack[Options]
) -> Result[Verification]:
    """Test a claim causally. On its own task the results are kept as evidence, and move its measured tier."""
    registry = open_registry(workspace_of(options))
    found = registry.claim(os.fspath(claim))
    return verify_in(lab_for(found.model, registry.models, options), registry, found, task, metric)


def verify_in(
    lab: Lab, registry: Registry, found: Claim, task: PathLike | None = None, metric: str | None = None
) -> Result[Verification]:
    workspace, dossier = registry.workspace, Dossier(registry)
    if not found.components:
        raise InputError(f"{found.id} {found.why_no_circuit}, so it cannot be run.")
    if found.model.unavailable:
        raise InputError(f"{found.model.name} cannot be run: {found.model.unavailable}")
    fingerprint = dossier.fingerprint(found)  # Before the task is read, so that an edit meanwhile makes it stale.
    own = stated_task(found.task, workspace, lab.drop_bad_rows) if task else claimed_task(lab, found.task)
    stated = workspace.root / found.task if is_file_name(found.task) else found.task
    given = given_task(lab, task or stated, metric) if task or metric else own
    if given is None:
        raise InputError(
            f"modcirc has no prompts for {found.task}. Write them in data/tasks/, or give a file as --task."
        )
    is_own = own is not None and (given.content, given.pairs) == (own.content, own.pairs)
    pairs, notes = unseen(given, found.stated.found_on)
    chosen, more_notes = protocols(found, pairs)
    moves_tier = is_own and dossier.accepts(lab.subject, found)

    findings = dossier.verification(found, lab.seed, len(chosen)) if moves_tier and not lab.fresh else None
    if findings is None:
        findings = run_tests(lab, found, pairs, chosen, fingerprint if moves_tier else "")
        dossier.keep(findings if moves_tier else [])
    if moves_tier:
        findings += dossier.findings(found, [Test.CURVE])[0]
    if moves_tier and (stale := dossier.stale_curve(found)):
        try:
            findings.append(redrawn(lab, found, pairs, stale, dossier.curve_fingerprint(found)))
        except InputError as error:
            more_notes.append(f"Its faithfulness curve is stale, and is left out. {error}")
        else:
            dossier.keep(findings[-1:])
    notes = [*lab.notes, *notes, *_not_evidence(lab), *more_notes]
    notes += [*replaced(registry, [found]), *replaced_tasks(workspace, [pairs.name])]
    return Result(Verification.of(lab, found, pairs, findings, moves_tier), notes)


def _not_evidence(lab: Lab) -> list[str]:
    note = f"These tests ran in {lab.subject.dtype}, so they move no tier. Verify in float32 to keep them as evidence."
    return [] if lab.subject.dtype is Dtype.FLOAT32 else [note]
