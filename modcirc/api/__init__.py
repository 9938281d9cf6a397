"""One function for each command: the public Python interface, and the only place that joins the analyses."""

from modcirc.api.auditing import audit, coverage, matrix, overlap, statement
from modcirc.api.benchmarking import benchmark
from modcirc.api.circuits import discover, verify
from modcirc.api.connecting import component, connectome, interference
from modcirc.api.importing import claim_export, claim_import
from modcirc.api.measuring import describe_model, measure, score
from modcirc.api.reconciling import complete, reconcile, roles
from modcirc.api.registry import (
    choices,
    claim_add,
    claim_check,
    claim_edit,
    claim_list,
    claim_preview,
    claim_show,
    init,
)
from modcirc.api.result import Result
from modcirc.api.tasks import task_check, task_distractors, task_list
from modcirc.api.vocabularies import vocab_evaluate, vocab_interpret, vocab_learn, vocab_match, vocab_show
from modcirc.errors import InputError

__all__ = [
    "InputError",
    "Result",
    "audit",
    "benchmark",
    "choices",
    "claim_add",
    "claim_check",
    "claim_edit",
    "claim_export",
    "claim_import",
    "claim_list",
    "claim_preview",
    "claim_show",
    "complete",
    "component",
    "connectome",
    "coverage",
    "describe_model",
    "discover",
    "init",
    "interference",
    "matrix",
    "measure",
    "overlap",
    "reconcile",
    "roles",
    "score",
    "statement",
    "task_check",
    "task_distractors",
    "task_list",
    "verify",
    "vocab_evaluate",
    "vocab_interpret",
    "vocab_learn",
    "vocab_match",
    "vocab_show",
]
