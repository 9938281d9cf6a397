"""The types of what the API returns, for interfaces to annotate with."""

from modcirc.api.registry import Choices
from modcirc.claims.evidence import Kind, Tier
from modcirc.composition.audit import Audit
from modcirc.composition.benchmark import Benchmark
from modcirc.composition.details import ClaimDetail
from modcirc.composition.overlap import Units
from modcirc.composition.participation import ClaimRow

__all__ = ["Audit", "Benchmark", "Choices", "ClaimDetail", "ClaimRow", "Kind", "Tier", "Units"]
