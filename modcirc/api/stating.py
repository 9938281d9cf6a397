"""`statement`."""

import os
from typing import Unpack

from modcirc.api.options import Options, PathLike, lab_for, open_registry, workspace_of
from modcirc.api.result import Result
from modcirc.api.targets import (
    replaced,
    replaced_tasks,
)
from modcirc.api.task_loader import claimed_task
from modcirc.composition import statement as stating
from modcirc.measurements.effects import Method


def statement(claim: PathLike, *, method: str = Method.EAP_IG, **options: Unpack[Options]) -> Result[stating.Statement]:
    """Three sentences for a methods section: the claim's view, its overlaps, and its coverage."""
    registry = open_registry(workspace_of(options))
    found = registry.claim(os.fspath(claim))
    task = claimed_task(lab := lab_for(found.model, registry.models, options), found.task)
    result = stating.statement(lab, found, registry.claims.values(), task, Method.parse(method, "method"))
    return Result(result, [*replaced(registry, [found]), *replaced_tasks(registry.workspace, [found.task]), *lab.notes])
