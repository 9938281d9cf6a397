"""modcirc's own evidence about a claim: one JSON file for each test, in `data/evidence/`."""

from urllib.parse import quote

from pydantic import ConfigDict, Field

from modcirc.claims.evidence import Outcome
from modcirc.files.forms import Form, StoredForm, Word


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


class Selection(Form):
    """How `discover` chose a claim's units."""

    method: str
    asked: int = Field(ge=1, description="The size before dead ends are pruned.")
    ranked_on: str = Field(description="A hash of each pair that the units were ranked on, in their order.")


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
    selection: Selection | None = Field(default=None, description="Of a curve, so that it can be drawn again.")
    readings: tuple[Reading, ...]


def file_name(claim: str, test: Test) -> str:
    return f"{quote(claim.lower(), safe='')}.{test}.json"
