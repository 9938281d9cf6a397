"""New inputs, drawn from a seed. Each function fills a workspace with `count` of something, for a model."""

import json
import random
from itertools import chain
from pathlib import Path

from workspaces import fill

import modcirc

SEED = 2027
NOUNS = """anchor apple arrow barn basket bell belt bench bird blanket boat bone book bottle bowl box bread brick bridge
brush bucket button cable cake camera candle carpet castle chain chair cheese clock cloud coat coin crown cup desk door
drum egg engine farm fence fish flag flower forest fork garden gate glass hammer hat hill horse island jacket key knife
ladder lake lamp leaf lemon letter map mirror moon mountain nail needle nest ocean onion oven paper pen pepper piano
pipe plate pocket pot rabbit river road rock roof rope salt sand ship shirt shoe snake soap spoon stone sugar sword
table tent tiger tower train tree truck wall wheel window wire wolf""".split()  # noqa: SIM905
OPENERS = ("One", "My", "That", "Every", "Some", "Our", "This", "Her")
JOINERS = ("and", "or", "with", "near", "under", "behind", "beside", "above")
TRAINING, UNSEEN = ("a", "b", "c"), ("d", "e")


def _rng(name: str) -> random.Random:
    return random.Random(f"{SEED} {name}")


def _write(path: Path, *rows: dict) -> None:
    """JSON Lines, or with one row YAML."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def described(model: str, folder: Path):
    """Imported here, since a session watches modcirc's steps before it imports the rest."""
    from modcirc.claims.registry import load_models
    from modcirc.workspace import Workspace

    return load_models(Workspace.at(folder)).find(model)


def _sentence(rng: random.Random) -> str:
    a, b = rng.sample(NOUNS, 2)
    return f"{rng.choice(OPENERS)} {a} lay {rng.choice(JOINERS[3:])} the old {b} all day"


def task(folder: Path, count: int, model: str = "", name: str = "a", **keys: str) -> None:
    """Pairs such as "My cup near lamp, cup near", which every model can do. Each task has templates of its own."""
    rng, rows = _rng(name), {}
    templates = [
        f"{rng.choice(OPENERS)} {{0}} {joiner} {{1}}{rng.choice(',;')} {{0}} {joiner}"
        for joiner in rng.sample(JOINERS, 2)
    ]
    while len(rows) < count:
        (cue, right, wrong), template = rng.sample(NOUNS, 3), rng.choice(templates)
        clean, corrupted = template.format(cue, right), template.format(cue, wrong)
        rows[clean] = {"clean": clean, "corrupted": corrupted, "correct": right, "incorrect": wrong}
    _write(folder / f"data/tasks/{name}.jsonl", *rows.values())
    _write(folder / f"data/tasks/{name}.yaml", {"dataset": f"{name}.jsonl", **keys})


def suite_task(folder: Path, count: int, model: str) -> None:
    """It joins the shipped suite, whose measurements are stored. For another model they are not, so it stands alone."""
    from modcirc.tasks.suite import suite_files
    from modcirc.workspace import Workspace

    if model != "gpt2":
        for name in chain(*suite_files(Workspace.at(folder)).values()):
            task(folder, 2, name=name)  # It hides the shipped task, and has no family.
        shipped = [claim.id for claim in modcirc.claim_list(model=model, workspace=folder).claims]
        for id in shipped or ["heads"]:  # Published ones would bring in their own tasks, and four corpora.
            _claim(folder, model, id, "a", published=False)
    task(folder, count, family="new")


def tasks(folder: Path, count: int, model: str) -> None:
    for name in TRAINING + UNSEEN:
        task(folder, count, name=name)


def task_files(folder: Path, count: int, model: str) -> None:
    for number in range(count):
        task(folder, 50, name=f"new-{number}")


def _claim(folder: Path, model: str, id: str, name: str, published: bool = True) -> None:
    """Six random heads. None is in a shipped cluster's claims, so the claim joins no such cluster."""
    taken = {head for anchor in ("wang2023-ioi", "hanna2023-greater-than") for head in _heads(folder, anchor)}
    known = described(model, folder)
    heads = _rng(id).sample([str(c) for c in known.components if not c.is_mlp and str(c) not in taken], 6)
    keys = {"model": model, "task": name, "components": heads, "evidence": ["path-patching"]}
    _write(folder / f"registry/{id}.yaml", keys | ({"source": "A benchmark"} if published else {}))


def _heads(folder: Path, claim: str) -> list[str]:
    return modcirc.claim_show(claim, workspace=folder).components


def cluster(folder: Path, count: int, model: str) -> None:
    """The cluster `new` of the claim `heads`, and a corpus with a text for every two pairs in place of the default."""
    _claim(folder, model, "heads", "a")
    task(folder, count)
    _write(folder / "audit/new.yaml", {"model": model, "behaviour": ["a"]})
    rng = _rng("corpus")
    _write(folder / "data/tasks/wikitext.jsonl", *({"text": _sentence(rng)} for _ in range(count // 2)))


def own_cluster(folder: Path, count: int, model: str) -> None:
    """It leaves the shipped clusters and corpora alone, so that their measurements stay stored."""
    _claim(folder, model, "heads", "a", published=False)
    task(folder, count)
    _write(folder / "audit/new.yaml", {"model": model, "behaviour": ["a"]})


def two_circuits(folder: Path, count: int, model: str) -> None:
    for id, name in (("heads", "a"), ("others", "b")):
        _claim(folder, model, id, name)
        task(folder, count, name=name)


def two_views(folder: Path, count: int, model: str) -> None:
    _claim(folder, model, "heads", "a")
    task(folder, count)
    site = {"at": "residual", "layers": [described(model, folder).layers * 5 // 6]}
    _write(folder / "registry/subspace.yaml", {"model": model, "task": "a", "site": site, "variable": "the answer"})


def claims(folder: Path, count: int, model: str) -> None:
    fill(folder, count, SEED)


def new_head(folder: Path, count: int, model: str) -> None:
    keys = {"model": model, "task": "ioi", "components": ["L4H2"], "source": "A benchmark", "evidence": "path-patching"}
    _write(folder / "registry/new.yaml", keys)


def graph(folder: Path, count: int, model: str) -> None:
    """`graph.json` is an EAP-IG graph of so many scored edges, one in forty of them marked."""
    rng, whole = _rng("graph"), json.loads(modcirc.claim_export("discovered-ioi", workspace=folder))
    whole["edges"] = {
        name: {"score": rng.gauss(0, 1e-3), "in_graph": number % 40 == 0}
        for number, name in enumerate(rng.sample(list(whole["edges"]), count))
    }
    _write(folder / "graph.json", whole)


def edges(folder: Path, count: int, model: str) -> None:
    graph(folder, 2 * count, model)
    cut = {"top": count, "prune": False}
    modcirc.claim_import(folder / "graph.json", model=model, task="ioi", id="edges", workspace=folder, **cut)


def questions(folder: Path, count: int, model: str) -> None:
    rng = _rng("questions")
    rows = ({"text": _sentence(rng), "label": rng.choice(["indoors", "outdoors", "at sea"])} for _ in range(count))
    _write(folder / "places.jsonl", *rows)
    _write(folder / "places.yaml", {"dataset": "places.jsonl", "choices": {"question": "{text}. Where is this?"}})


def reply(prompt: str) -> str:
    """What the stand-in for a language model says."""
    a, b = _rng(prompt).sample(NOUNS, 2)
    return f"{a}\n{b}" if "two wrong answers" in prompt else f"It responds to nouns such as {a} and {b}."
