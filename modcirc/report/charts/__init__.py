"""Altair charts, shared by notebooks and every other display."""

from typing import Any

import altair as alt

from modcirc.report.charts.benchmark import growth, tasks_by_circuits
from modcirc.report.charts.circuit import circuit
from modcirc.report.charts.connectome import knock_outs, task_effects
from modcirc.report.charts.figures import coverage, tiers, variance
from modcirc.report.charts.findings import curve, tests
from modcirc.report.charts.grids import effects, model_map, overlap, participation
from modcirc.report.charts.modules import baselines, heatmaps, module
from modcirc.report.charts.reconciling import reconciliations

__all__ = [
    "baselines",
    "circuit",
    "coverage",
    "curve",
    "effects",
    "growth",
    "heatmaps",
    "knock_outs",
    "model_map",
    "module",
    "overlap",
    "participation",
    "reconciliations",
    "task_effects",
    "tasks_by_circuits",
    "tests",
    "tiers",
    "variance",
]


def draw(name: str, data: object, **options: Any) -> alt.TopLevelMixin:
    with alt.utils.schemapi.debug_mode(False):  # It would check every part against the schema as it is made.
        drawn: alt.TopLevelMixin = globals()[name](data, **options)
    return drawn
