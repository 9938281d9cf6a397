"""modcirc's own evidence about two claims under different views: one JSON file for each pair, in `data/evidence/`."""

from urllib.parse import quote

from pydantic import ConfigDict, Field

from modcirc.claims.findings import Control
from modcirc.files.forms import Form, StoredForm, Word

SUFFIX = ".reconciliation.json"


class Pairing(Word):
    ROLE_HEADS = "role and heads"
    SUBSPACE_HEADS = "subspace and heads"
    FEATURES_SUBSPACE = "features and subspace"
    FEATURES_HEADS = "features and heads"


class Relation(Word):
    RECONCILED = "reconciled"
    DISTINCT = "distinct"
    INCONCLUSIVE = "inconclusive"


class Check(Form):
    """One figure, on prompts that nothing was fitted on."""

    name: str
    value: float
    interval: tuple[float, float] | None = None
    control: Control | None = None
    threshold: float | None = None
    passed: bool | None = Field(default=None, description="None if the verdict does not depend on it.")


class Reconciliation(StoredForm):
    model_config = ConfigDict(allow_inf_nan=False)

    a: str
    b: str
    pairing: Pairing
    fingerprint: str = Field(description="Of both claims, the model and the tasks. When they change, this is stale.")
    model: str
    task: str
    site: str | None = None
    pairs: int
    seed: int
    verdict: Relation
    reason: str
    stand_ins: tuple[str, ...] = Field(default=(), description="What modcirc fitted in place of the authors' own.")
    checks: tuple[Check, ...] = Field(min_length=1, description="The last one compares the two claims.")
    parts: tuple[Check, ...] = Field(default=(), description="The figures of single roles and heads.")


def pair_file_name(a: str, b: str) -> str:
    return "+".join(sorted(quote(id.lower(), safe="") for id in (a, b))) + SUFFIX
