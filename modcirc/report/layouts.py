"""For each kind of result: its document, its tables and its charts. The first table and chart are the defaults."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from modcirc.circuits.verification import Verification
from modcirc.claims.reconciliations import Reconciliation
from modcirc.composition.audit import Audit
from modcirc.composition.benchmark import Benchmark
from modcirc.composition.connectome import Connectome
from modcirc.composition.coverage import Coverage
from modcirc.composition.details import ClaimDetail, ClaimList, Comparison
from modcirc.composition.entry import Entry
from modcirc.composition.interference import Interference
from modcirc.composition.participation import Matrix
from modcirc.composition.preview import Preview
from modcirc.composition.scores import Scores
from modcirc.composition.statement import Statement
from modcirc.measurements.screening import TaskCheck
from modcirc.report import claim_blocks, records, task_blocks, vocabulary_blocks, vocabulary_records
from modcirc.report.audit_blocks import audit_document
from modcirc.report.benchmark_blocks import benchmark_document
from modcirc.report.benchmark_records import BENCHMARK
from modcirc.report.connectome_blocks import connectome_document, entry_document, interference_document
from modcirc.report.connectome_records import CONNECTOME, ENTRY, INTERFERENCE
from modcirc.report.coverage_blocks import coverage_document
from modcirc.report.discovery import Discovery, discovery_document
from modcirc.report.document import Document, Paragraph
from modcirc.report.evaluation_blocks import evaluation_document
from modcirc.report.finding_blocks import verification_document
from modcirc.report.reconciliation_blocks import Completion, check_records, completion_document, reconciliation_document
from modcirc.report.role_blocks import roles_document, signature_records
from modcirc.report.score_blocks import scores_document
from modcirc.tasks.listing import TaskList
from modcirc.views.roles import Roles
from modcirc.vocabulary.matching import Match
from modcirc.vocabulary.overview import Calls, EvaluationOverview, ModuleOverview, Overview


@dataclass(frozen=True)
class Layout:
    document: Callable[[Any], Document]
    tables: records.Tables = field(default_factory=dict)
    charts: tuple[str, ...] = ()
    """Functions in `charts`, by name: importing Altair takes longer than a whole audit."""


LAYOUTS: dict[type, Layout] = {
    Audit: Layout(
        audit_document,
        records.AUDIT | {"reconciliations": lambda audit: check_records(audit.reconciliations)},
        ("coverage", "variance", "tiers", "model_map", "participation", "overlap", "tests", "reconciliations"),
    ),
    Benchmark: Layout(
        benchmark_document, BENCHMARK, ("tasks_by_circuits", "growth", "model_map", "participation", "overlap", "tiers")
    ),
    Entry: Layout(entry_document, ENTRY, ("task_effects",)),
    Interference: Layout(interference_document, INTERFERENCE, ("knock_outs",)),
    Connectome: Layout(connectome_document, CONNECTOME),
    Coverage: Layout(coverage_document, records.COVERAGE, ("coverage", "variance")),
    Matrix: Layout(claim_blocks.matrix_document, records.MATRIX, ("participation", "model_map")),
    Comparison: Layout(claim_blocks.comparison_document, {"overlap": records.overlap, "claims": records.claims}),
    Scores: Layout(scores_document, {"effects": records.scores}, ("effects",)),
    Statement: Layout(lambda result: [Paragraph(result.statement)]),
    TaskList: Layout(task_blocks.list_document, {"tasks": task_blocks.task_records}),
    TaskCheck: Layout(
        task_blocks.check_document, {"rows": task_blocks.row_records, "problems": task_blocks.problem_records}
    ),
    ClaimList: Layout(claim_blocks.list_document, {"claims": records.claims}),
    ClaimDetail: Layout(
        claim_blocks.detail_document, {"components": records.members, "tests": records.readings}, ("circuit", "curve")
    ),
    Verification: Layout(verification_document, {"tests": records.readings}, ("curve",)),
    Discovery: Layout(
        discovery_document, {"tests": records.readings, "overlap": records.overlap}, ("curve", "circuit")
    ),
    Reconciliation: Layout(reconciliation_document, {"checks": lambda test: check_records([test])}),
    Completion: Layout(completion_document, {"checks": lambda result: check_records(result.reconciliations)}),
    Roles: Layout(roles_document, {"signatures": signature_records}),
    Preview: Layout(claim_blocks.preview_document, {"overlap": records.overlap}),
    Overview: Layout(
        vocabulary_blocks.overview_document,
        {"modules": vocabulary_records.modules, "ratings": vocabulary_records.ratings},
        ("baselines",),
    ),
    ModuleOverview: Layout(
        vocabulary_blocks.module_document, {"modules": vocabulary_records.modules}, ("module", "heatmaps")
    ),
    EvaluationOverview: Layout(evaluation_document, {"ratings": vocabulary_records.ratings}, ("baselines",)),
    Match: Layout(vocabulary_blocks.match_document, vocabulary_records.MATCH),
    Calls: Layout(vocabulary_blocks.calls_document),
}
