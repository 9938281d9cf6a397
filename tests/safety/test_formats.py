"""Every release must open `tests/fixtures/format-1` whole. Never edit those files: a new format gets a new folder."""

import json
import shutil
from pathlib import Path

import pytest
from safetensors import safe_open
from safetensors.numpy import save_file

import modcirc
from modcirc.claims.findings import Finding
from modcirc.claims.reconciliations import Reconciliation
from modcirc.claims.vocabulary import Vocabulary
from modcirc.files.json_file import read_json
from modcirc.measurements.store import Store
from modcirc.tasks.catalog import load_task
from tests.builders import ROOT, problems, registry

MODEL = "loaded-weights-92ee5500aaaa"
MEASUREMENT = "variance-e695a57103e2cf631ce662d0f6d5fe16"
JSON = {
    "data/evidence/wang2023-ioi.faithfulness.json": Finding,
    "data/evidence/conmy2023-ioi+wu2024-ioi-name.reconciliation.json": Reconciliation,
    "data/vocabularies/example.json": Vocabulary,
}
YAML = ["registry/example.yaml", "audit/example.yaml", "data/tasks/example.yaml", f"data/models/{MODEL}.yaml"]


@pytest.fixture(autouse=True)
def format_1(workspace):
    shutil.copytree(ROOT / "tests/fixtures/format-1", workspace, dirs_exist_ok=True)


def test_the_claim_the_cluster_the_model_and_the_task_open():
    assert modcirc.claim_check().claims
    known = registry()
    claim, cluster, model = known.claim("example"), known.clusters["example"], known.models.find(MODEL)
    roles = {role: sorted(map(str, members)) for role, members in claim.roles.items()}
    assert roles == {"mover": ["L8H10", "L9H9"], "other": ["MLP0"]}
    assert [(link.source, link.target, link.inputs) for link in claim.links] == [("other", "mover", "q")]
    assert [(item.kind, item.outcome, item.reported, item.roles) for item in claim.stated.evidence] == [
        ("path-patching", "supports", None, ()),
        ("faithfulness", "supports", 0.87, ("mover",)),
        ("completeness", "inconclusive", None, ()),
    ]
    assert (claim.stated.positions, claim.stated.protocol.ablation) == ({"mover": ("END",)}, "mean")
    assert [member.id for member in cluster.members({"example": claim})] == ["example"]
    assert (cluster.stated.behaviour, cluster.stated.open_questions[0].question) == (("example",), "Is this all?")
    assert (model.layers, model.heads, model.neurons, model.fingerprint.weights[:6]) == (2, 4, 256, "bbb89d")
    task = load_task("example", known.workspace)
    assert (task.metric, len(task.pairs), len(task.discovery)) == ("probability-difference", 16, 8)
    for pair in task.pairs:
        assert (pair.correct, pair.group, "S2" in pair.positions) == ((f" {pair.clean.split()[1]}",), "ABBA", True)


@pytest.mark.parametrize(("name", "form"), JSON.items())
def test_evidence_and_a_vocabulary_open_with_every_value(name, form):
    opened = read_json(form, Path(name), "a fixture", "")
    assert opened.model_dump(mode="json", exclude_unset=True) == json.loads(Path(name).read_text())


def test_the_vocabulary_is_shown_with_its_evaluation():
    shown = modcirc.vocab_show("example")
    assert [module.id for module in shown.modules] == ["example/1", "example/2"] and shown.evaluation.ratings
    assert shown.modules[1].nodes[0] in modcirc.vocab_show("example/2").to_text()


def test_the_measurement_opens():
    found = Store(Path("data/measurements")).get(MEASUREMENT)
    assert {name: array.shape for name, array in found.arrays.items()} == {
        "curve": (12,),
        "curve_range": (3, 12),
        "range": (3,),
    }
    assert (found.arrays["range"][1], found.facts) == (pytest.approx(0.0614339), {"texts": 32, "tokens": 2048})


@pytest.mark.parametrize(("name", "version"), [*((name, "2") for name in [*YAML, *JSON]), (YAML[0], "2.0")])
def test_a_newer_file_is_refused_by_name_whatever_else_it_holds(name, version):
    text = Path(name).read_text().replace("format: 1", f"format: {version}\nnew: key")
    Path(name).write_text(text.replace('"format": 1', '"format": 2, "new": "key"'))
    assert f"{name}:1: is in format {version}, and" in problems(modcirc.claim_check)[0]


def test_a_newer_measurement_is_refused_in_a_workspace_and_passed_over_in_the_cache():
    own, cache = Store(Path("data/measurements")), Store.in_cache()
    with safe_open(own.path(MEASUREMENT), "numpy") as file:
        arrays, header = {"curve": file.get_tensor("curve")}, json.loads(file.metadata()["modcirc"]) | {"format": 2}
    cache.folder.mkdir(parents=True)
    for store in (own, cache):
        save_file(arrays, store.path(MEASUREMENT), {"modcirc": json.dumps(header)})
    assert cache.get(MEASUREMENT) is None
    for use in (own.get, own.remove):
        assert f"{MEASUREMENT}.safetensors: is in format 2" in problems(use, MEASUREMENT)[0]
