"""`discover` and `verify`."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from modcirc.api.options import Options, PathLike, lab_for, open_registry, workspace_of
from modcirc.api.result import Result
from modcirc.api.targets import replaced, replaced_tasks
from modcirc.api.task_loader import claimed_task, given_task
from modcirc.circuits.curve import faithfulness_curve
from modcirc.circuits.discovery import claim_keys, search
from modcirc.circuits.groups import compare_groups, group_names
from modcirc.circuits.protocols import protocols
from modcirc.circuits.ranking import MASK, parse_method
from modcirc.circuits.standing import Dossier
from modcirc.circuits.verification import Verification, run_tests
from modcirc.claims.claim import Claim, merge_copies
from modcirc.claims.claim_form import Level, is_file_name, task_name
from modcirc.claims.drafts import check_id_is_free, model_keys, read_draft, save_claim, save_model
from modcirc.claims.findings import DECISIVE, Finding, Test
from modcirc.claims.registry import Registry, load_registry
from modcirc.claims.spaces import space_of
from modcirc.composition.details import claim_detail
from modcirc.composition.overlap import overlaps_of
from modcirc.conventions import TARGET_FAITHFULNESS
from modcirc.errors import InputError
from modcirc.files.disk import locked
from modcirc.files.forms import FORMAT
from modcirc.files.yaml_file import dump_yaml
from modcirc.measurements.lab import Lab
from modcirc.measurements.screening import refuse_bad_rows
from modcirc.measurements.subject import Dtype
from modcirc.report.discovery import Discovery
from modcirc.tasks.catalog import load_task, stated_task
from modcirc.tasks.splitting import marks, save_task, split, task_files, unseen
from modcirc.words import counted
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
    target = _target(size, faithfulness, len(space), space.level)
    given = given_task(lab, task, metric)
    pairs, files = replace(split(given, lab.seed), name=task_name(given.name)), dict[Path, str]()
    notes = list(lab.notes)
    is_new = is_file_name(given.name) or not given.discovery or given.dropped
    if is_new or (metric and given != load_task(given.name, workspace, None, lab.drop_bad_rows)):
        # A published claim's task that has no prompts must not get these by the accident of a file's name.
        reserved = {claim.task for claim in registry.claims.values() if claim.is_published}
        name, files = task_files(replace(pairs, name=given.name), workspace, reserved)
        notes.append(f"Its prompts are kept in data/tasks/, as the task {name}.")
        pairs = replace(pairs, name=name)
    groups = {
        group: f"{id}-{re.sub('[^a-z0-9]+', '-', group.lower()).strip('-') or n}"
        for n, group in enumerate(group_names(pairs) if by_group else [])
    }
    if len(set(groups.values())) < len(groups):
        raise InputError(
            "Two groups differ only in letter case or punctuation. Give them one name, or clearly different ones."
        )
    check_id_is_free(registry, id, force)
    for new in groups.values():  # An interrupted run may have saved some, which shows once they are found again.
        old = registry.claims.get(new.lower())
        check_id_is_free(registry, new, force or bool(old and old.stated.found_on == marks(pairs.discovery)))
    refuse_bad_rows(lab, given)

    pairs, left_out = unseen(pairs, marks(pairs.discovery))
    found = search(lab, pairs, space, chosen, size, target)
    compared, circuits = compare_groups(lab, pairs, space, chosen, found.asked) if groups else (None, {})
    model = lab.subject.recognised
    registry = replace(registry, models=registry.models.with_model(model))
    texts = {
        new: dump_yaml(
            {
                "format": FORMAT,
                **model_keys(model, registry),
                **claim_keys(space, mask, pairs, chosen, found.asked),
            }
        ).encode()
        for new, mask in {id: found.circuit, **{groups[group]: mask for group, mask in circuits.items()}}.items()
        if mask.any()
    }
    claim = read_draft(registry, workspace.new_file(CLAIMS, id), texts[id])
    default = protocols(claim, pairs)[0][0]
    findings = run_tests(lab, claim, pairs, [default], "", in_depth=False)
    findings.append(faithfulness_curve(lab, pairs, space, found.ranking, str(default), claim=claim.id, fingerprint=""))

    if not is_new and given_task(lab, task, metric) != given:
        raise InputError(f"{given.name} changed while this ran, so nothing was saved. Run it again.")
    is_evidence = lab.subject.dtype is Dtype.FLOAT32
    saved, findings = _saved(registry, claim, texts, files, findings, is_evidence, force)

    tested, (kept, needed, curve) = replace(saved[0], findings=tuple(findings[: len(DECISIVE) * is_evidence])), findings
    ids = {claim.id.lower() for claim in saved}
    known = [c for c in registry.claims.values() if c.model.key == claim.model.key and c.id.lower() not in ids]
    assert kept.result is not None and needed.result is not None
    result = Discovery(
        id=claim.id,
        model=model.id,
        task=pairs.name,
        level=space.level,
        method=str(chosen or MASK),
        target=None if size else target,
        asked=found.asked,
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


def _saved(
    before: Registry,
    claim: Claim,
    texts: dict[str, bytes],
    task: dict[Path, str],
    findings: list[Finding],
    is_evidence: bool,
    force: bool,
) -> tuple[list[Claim], list[Finding]]:
    """The claim, which is first in `texts`, is written last: once it exists, so do its task, evidence and groups."""
    with locked(before.workspace.root):
        registry = replace(load_registry(before.workspace), models=before.models)
        there = {id: old for id, old in registry.claims.items() if id in map(str.lower, texts)}
        same = {id for id, text in texts.items() if id.lower() in there and there[id.lower()].path.read_bytes() == text}
        for id in texts:
            check_id_is_free(registry, id, force or id in same)
        save_task(task)
        save_model(claim.model, registry.workspace)
        dossier = Dossier(registry)
        findings = [finding.model_copy(update={"fingerprint": dossier.fingerprint(claim)}) for finding in findings]
        dossier.keep(findings if is_evidence else [])
        return [save_claim(registry, id, texts[id], force or id in same) for id in reversed(texts)][::-1], findings


def _target(size: int | None, faithfulness: float | None, total: int, level: Level) -> float:
    if size is not None and faithfulness is not None:
        raise InputError("A circuit is chosen by --size or by --faithfulness. Give one of the two.")
    if size is not None and not 1 <= size <= total:
        raise InputError(f"The model has {counted(total, level)}. Give a size from 1 to that.")
    if faithfulness is not None and not 0 < faithfulness <= 1:
        raise InputError("Faithfulness is a share of the model's own performance. Give one up to 1, such as 0.85.")
    return faithfulness or TARGET_FAITHFULNESS


def verify(
    claim: PathLike, *, task: PathLike | None = None, metric: str | None = None, **options: Unpack[Options]
) -> Result[Verification]:
    """Test a claim causally. On its own task the results are kept as evidence, and move its measured tier."""
    registry = open_registry(workspace := workspace_of(options))
    found, dossier = registry.claim(os.fspath(claim)), Dossier(registry)
    if not found.components:
        raise InputError(f"{found.id} {found.why_no_circuit}, so it cannot be run.")
    if found.model.unavailable:
        raise InputError(f"{found.model.name} cannot be run: {found.model.unavailable}")
    lab = lab_for(found.model, registry.models, options)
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
    in_registry = registry.claims.get(found.id.lower(), None) is found
    is_same_model = lab.subject.identity == dossier.identity(found)
    moves_tier = is_own and in_registry and is_same_model and lab.subject.dtype is Dtype.FLOAT32

    findings = _stored(dossier, found, lab, len(chosen)) if moves_tier else None
    if findings is None:
        findings = run_tests(lab, found, pairs, chosen, fingerprint if moves_tier else "")
        if moves_tier:
            dossier.keep(reversed(findings))  # `_stored` tells a whole verification by the first.
            findings += dossier.findings(found, [Test.CURVE])[0]
    tested = replace(found, findings=tuple(findings[: len(DECISIVE)]))
    values: list[Any] = [finding.result for finding in tested.findings]
    assert tested.outcome
    result = Verification(
        *(found.id, found.model.id, pairs.name, str(chosen[0])),
        faithfulness=values[0],
        necessity=values[1],
        outcome=tested.outcome,
        tier=(tested if moves_tier else found).tier,
        reported_tier=found.as_reported.tier,
        moves_tier=moves_tier,
        findings=findings,
        measurements=list(lab.provenance.values()),
    )
    notes = [*lab.notes, *notes, *_not_evidence(lab), *more_notes]
    if moves_tier and dossier.findings(found, [Test.CURVE])[1]:
        notes.append("Its faithfulness curve is stale, and is left out. Only `modcirc discover` can draw one.")
    return Result(result, [*notes, *replaced(registry, [found]), *replaced_tasks(workspace, [pairs.name])])


def _not_evidence(lab: Lab) -> list[str]:
    note = f"These tests ran in {lab.subject.dtype}, so they move no tier. Verify in float32 to keep them as evidence."
    return [] if lab.subject.dtype is Dtype.FLOAT32 else [note]


def _stored(dossier: Dossier, claim: Claim, lab: Lab, protocols: int) -> list[Finding] | None:
    """The evidence of a whole earlier verification. `discover` leaves only a part of one."""
    findings = dossier.findings(claim)[0]
    tests = {finding.test for finding in findings if finding.seed == lab.seed}
    is_whole = tests >= set(Test) - {Test.CURVE} and len(findings[0].readings) == protocols
    return findings if is_whole and not lab.fresh else None
