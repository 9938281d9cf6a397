"""modcirc's own evidence about a claim: one JSON file for each test, in `data/evidence/`."""

import json
from functools import lru_cache
from pathlib import Path
from typing import TypeVar, cast
from urllib.parse import quote

from pydantic import ConfigDict, Field, ValidationError

from modcirc.claims.evidence import Outcome
from modcirc.conventions import MAX_YAML_BYTES
from modcirc.errors import InputError, Problem
from modcirc.files.disk import read_bytes, write_file
from modcirc.files.forms import FORMAT, Form, StoredForm, Word

E = TypeVar("E", bound=StoredForm)


class Test(Word):
    FAITHFULNESS = "faithfulness"
    NECESSITY = "necessity"
    CONTRIBUTION = "contribution"
    STABILITY = "stability"
    CURVE = "curve"


DECISIVE = (Test.FAITHFULNESS, Test.NECESSITY)
"""The tests that move a tier."""


class Control(Form):
    """The range of random sets."""

    low: float
    median: float
    high: float


class Reading(Form):
    protocol: str
    subject: str | None = Field(default=None, description="The member, role, template or ranking that it is about.")
    value: float
    interval: tuple[float, float]
    control: Control | None = None
    pairs: int
    asked: int | None = Field(default=None, description="On a curve: the size before dead ends are pruned.")
    size: int | None = None


class Finding(StoredForm):
    model_config = ConfigDict(allow_inf_nan=False)

    claim: str
    test: Test
    fingerprint: str = Field(description="Of the claim, its model and its task. When they change, this is stale.")
    task: str
    seed: int
    result: float | None = Field(default=None, description="Under the default protocol.")
    control: Control | None = None
    threshold: float | None = None
    outcome: Outcome | None = None
    areas: dict[str, float] = Field(default={}, description="Of a curve: MIB's cpr and cmd.")
    readings: tuple[Reading, ...]


def file_name(claim: str, test: Test) -> str:
    return f"{quote(claim.lower(), safe='')}.{test}.json"


def read_evidence(form: type[E], path: Path) -> E:
    return cast(E, _parse(form, read_bytes(path, MAX_YAML_BYTES), path))


@lru_cache(maxsize=1024)
def _parse(form: type[StoredForm], content: bytes, path: Path) -> StoredForm:
    try:
        if (version := _Versioned.model_validate_json(content).format) > FORMAT:
            fault = f"is in format {version}, and this modcirc reads up to format {FORMAT}. Upgrade modcirc."
            raise InputError(Problem(fault, path, 1))
        return form.model_validate_json(content)
    except ValidationError as error:
        remedy = "verify the claim" if form is Finding else "reconcile the claims"
        fault = f"is not evidence that modcirc wrote ({error.errors()[0]['msg']}). Delete it, and {remedy} again."
        raise InputError(Problem(fault, path, 1)) from None


class _Versioned(StoredForm):
    model_config = ConfigDict(extra="ignore")


def write_evidence(path: Path, evidence: StoredForm) -> Path:
    stated = {"format": FORMAT, **evidence.model_dump(mode="json", exclude_defaults=True)}
    write_file(path, json.dumps(stated, indent=1) + "\n", replace=True)
    return path
