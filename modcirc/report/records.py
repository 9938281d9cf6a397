"""Results as flat tables of numbers, for pandas and for CSV."""

import csv
import io
from collections.abc import Callable, Iterable
from typing import Any

from modcirc.circuits.verification import Verification
from modcirc.claims.findings import Finding, Reading
from modcirc.composition.audit import Audit
from modcirc.composition.coverage import ComponentEffect, Coverage
from modcirc.composition.details import ClaimDetail, ClaimList, Comparison
from modcirc.composition.participation import Matrix
from modcirc.composition.preview import Preview
from modcirc.composition.scores import Scores
from modcirc.measurements.sampling import Chance, Interval
from modcirc.report.claim_blocks import roles_of
from modcirc.report.discovery import Discovery

Records = list[dict[str, Any]]


def pick(row: object, *names: str) -> dict[str, Any]:
    values = {name: getattr(row, name) for name in names}
    return {k: " ".join(v) if isinstance(v, list) else str(v) if isinstance(v, str) else v for k, v in values.items()}


def spread(interval: Interval | None, chance: Chance | None = None) -> dict[str, Any]:
    low, high = interval or (None, None)
    return {"low": low, "high": high} | {
        f"chance_{name}": value for name, value in (vars(chance) if chance else {}).items()
    }


def coverage(result: Coverage) -> Records:
    return [
        pick(row, "denominator", "scope", "units", "method", "value")
        | spread(row.interval, row.chance)
        | pick(row, "versus_chance", "upper_bound", "corpus")
        for row in result.coverage
    ]


def variance(result: Coverage) -> Records:
    return [
        pick(row, "scope", "units", "corpus") | pick(layer, "layer", "value") | spread(layer.interval, layer.chance)
        for row in result.coverage
        for layer in row.layers
    ]


def marginal(result: Coverage) -> Records:
    return [
        pick(r, "claim", "scope", "components", "count", "causal") | spread(r.interval, r.chance)
        for r in result.marginal
    ]


def _effects(rows: Iterable[ComponentEffect]) -> Records:
    return [pick(r, "component", "effect", "share") | spread(r.interval) | pick(r, "chance", "covered") for r in rows]


def scores(result: Scores) -> Records:
    return [{result.level: name, "effect": e} | spread(result.intervals[name]) for name, e in result.effects.items()]


def claims(result: Matrix | ClaimList | Comparison) -> Records:
    names = (
        "id",
        "model",
        "task",
        "origin",
        "view",
        "level",
        "tier",
        "reported_tier",
        "source",
        "checked",
        "components",
    )
    return [pick(claim, *names) for claim in result.claims]


def members(claim: ClaimDetail) -> Records:
    return [{"component": name, "role": roles_of(claim, name)} for name in claim.components]


def participation(result: Matrix) -> Records:
    """One row for each component, and a column of 0 and 1 for each claim."""
    holding = {id for ids in result.participation.values() for id in ids}
    taken = ("component", "role")
    columns = {c.id: f"{c.id} (claim)" if c.id in taken else c.id for c in result.claims if c.id in holding}
    none = dict.fromkeys(columns.values(), 0)
    return [
        {"component": name, "role": role} | none | {columns[id]: 1 for id in result.participation[name]}
        for role, names in result.role_groups.items()
        for name in names
    ]


def overlap(result: Audit | Comparison | Preview | Discovery) -> Records:
    return [pick(o, "a", "b", "units", "coefficient", "jaccard", "chance", "p", "shared") for o in result.overlap]


def criterion(audit: Audit) -> Records:
    return [
        {"verdict": verdict, "condition": name} | pick(condition, "status", "reasons")
        for verdict, conditions in vars(audit.criterion).items()
        for name, condition in conditions.conditions.items()
    ]


def readings(result: Verification | ClaimDetail | Discovery) -> Records:
    return [_reading(finding, reading) for finding in result.findings for reading in finding.readings]


def tests(result: Matrix) -> Records:
    """Each tested claim's faithfulness and necessity, under the default protocol."""
    return [{"claim": c.id} | _reading(finding, finding.readings[0]) for c in result.claims for finding in c.findings]


def _reading(finding: Finding, reading: Reading) -> dict[str, Any]:
    chance = Chance(**reading.control.model_dump()) if reading.control else None
    fields = pick(reading, "protocol", "subject", "pairs", "asked", "size", "value")
    return {"test": str(finding.test)} | fields | spread(reading.interval, chance)


Tables = dict[str, Callable[[Any], Records]]
COVERAGE: Tables = {
    "coverage": coverage,
    "variance": variance,
    "marginal": marginal,
    "effects": lambda result: _effects(result.effects),
    "unclaimed": lambda result: _effects(result.unclaimed),
}
MATRIX: Tables = {"participation": participation, "claims": claims}
AUDIT: Tables = COVERAGE | MATRIX | {"overlap": overlap, "criterion": criterion, "tests": tests}


def to_csv(records: Records) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    columns = list({name: None for record in records for name in record})
    writer.writerow(map(_inert, columns))
    writer.writerows([_inert(record.get(name)) for name in columns] for record in records)
    return text.getvalue()


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(value, str) and (
        value.lstrip().startswith(("=", "+", "-", "@")) or value[:1] in ("\t", "\r")
    )
    return f"'{value}" if is_formula else value
