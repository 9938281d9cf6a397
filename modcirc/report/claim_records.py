"""Claims, their matrix, their overlaps and their tests as flat tables."""

from collections.abc import Iterable
from typing import Any

from modcirc.claims.findings import Finding, Reading
from modcirc.composition.overlap import Overlap, Overlaps
from modcirc.composition.participation import ClaimRow, Matrix
from modcirc.measurements.sampling import Chance
from modcirc.report.records import Records, Tables, pick, spread


def claims(rows: Iterable[ClaimRow]) -> Records:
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
    return [pick(claim, *names) for claim in rows]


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


def overlap(rows: Iterable[Overlap]) -> Records:
    return [
        {"a": o["a"], "b": o["b"], "units": str(o["units"]), "coefficient": o["coefficient"], "jaccard": o["jaccard"]}
        | {"chance": o["chance"], "p": o["p"], "shared": " ".join(o["shared"])}
        for o in (rows.fields() if isinstance(rows, Overlaps) else map(vars, rows))
    ]


def readings(findings: Iterable[Finding]) -> Records:
    return [_reading(finding, reading) for finding in findings for reading in finding.readings]


def tests(result: Matrix) -> Records:
    """Each tested claim's faithfulness and necessity, under the default protocol."""
    return [{"claim": c.id} | _reading(finding, finding.readings[0]) for c in result.claims for finding in c.findings]


def _reading(finding: Finding, reading: Reading) -> dict[str, Any]:
    chance = Chance(**reading.control.model_dump()) if reading.control else None
    fields = pick(reading, "protocol", "subject", "pairs", "asked", "size", "value")
    return {"test": str(finding.test)} | fields | spread(reading.interval, chance)


MATRIX: Tables = {"participation": participation, "claims": lambda result: claims(result.claims)}
