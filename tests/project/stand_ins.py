"""What the docs' commands find in place of the reader's files, and of a real model."""

import json
import random
from itertools import chain
from pathlib import Path
from string import ascii_lowercase

import torch

from modcirc.claims.registry import load_registry
from modcirc.tasks.catalog import named_files
from modcirc.workspace import Workspace
from tests import tiny
from tests.builders import PUBLISHED, ROOT, claim, cluster, write
from tests.project.manual import options, resolve

PLACEHOLDERS = {
    "CLAIM": "wang2023-ioi",
    "CLUSTER": "ioi",
    "TASK": "ioi",
    "A": "makelov2023-ioi-residual",
    "B": "wang2023-ioi",
    "ID": "gpt2-small-modules",
    "gpt2-small-modules/N": "gpt2-small-modules/1",
    "M": "patching",
    "MODEL": "gpt2",
    "NAME": "gpt2",
}
_TABLES = [f"{name}.csv" for name in ("prompts", "agreement", *"abcdef")]
_SUITE = ("ioi", "months", "numerals")
_SITE = {"at": "heads", "layers": [1]}
_LARGEST_CIRCUIT = 60
_CHEAPER = {"--seeds": "1", "--top-k": "8"}


def readers_files():
    """Each is about GPT-2 Small."""
    header, *lines = (ROOT / "docs/agreement.csv").read_text().splitlines()
    for n, name in enumerate(_TABLES):
        write(name, "\n".join([header, *lines[n :: len(_TABLES)]]))
    write("circuit.json", json.dumps(["input->a9.h9<v>", "a9.h9->logits"]))
    senders = [f"a{layer}.h{head}" for layer in range(12) for head in range(12)]
    edges = [edge for name in senders for edge in (*(f"input->{name}<{i}>" for i in "qkv"), f"{name}->logits")]
    write("importances.json", json.dumps({edge: 1 / n for n, edge in enumerate(edges, 1)}))
    rows = [{"text": f"Where is town {n}?", "label": ("HUM", "LOC", "NUM")[n % 3]} for n in range(96)]
    for name in ("questions.jsonl", "data/tasks/he-trec.jsonl"):
        write(name, "\n".join(map(json.dumps, rows)))


def tiny_workspace(model):
    """Here each shipped task, corpus and cluster, and each of the reader's tables, is about the tiny model."""
    shipped, network = Workspace.at(), tiny.model("gpt2")
    for name in named_files(shipped):
        write(f"data/tasks/{name}.csv", _table(network, name))
        write(f"data/tasks/{name}.yaml", f"dataset: {name}.csv\n" + "family: letters\n" * (name in _SUITE))
    for name in ("wikitext", "code", "dialogue", "maths"):
        Path(f"data/tasks/{name}.yaml").unlink()
        tiny.corpus_file(f"data/tasks/{name}.csv")
    for name in _TABLES:
        write(name, _table(network, name))
    for id in load_registry(shipped).clusters:
        cluster(id, model=model, behaviour=[id])
    for task in _SUITE:
        claim(f"tiny-{task}", ["0.1", f"1.{_SUITE.index(task)}"], model=model, task=task, **PUBLISHED)


@torch.no_grad()
def _table(network, seed, count=24):
    """The answers are the two words whose gap the corruption shrinks most, so the model "can do" the task."""
    rng = random.Random(seed)
    clean = torch.tensor([[0, *rng.choices(range(2, 27), k=5)] for _ in range(count)])
    corrupted = clean.index_fill(1, torch.tensor([4]), 27)
    logits, other = (network(ids).logits[:, -1, 2:] for ids in (clean, corrupted))
    gaps, others = (x[:, :, None] - x[:, None] for x in (logits, other))
    best = torch.minimum(gaps, gaps - others).flatten(1).argmax(1, keepdim=True)
    columns = (clean[:, 1:] - 2, corrupted[:, 1:] - 2, best // 26, best % 26)
    rows = [[" ".join(ascii_lowercase[n] for n in column[row]) for column in columns] for row in range(count)]
    return "\n".join(
        ["clean,corrupted,correct,incorrect,group", *(",".join([*r, "XY"[n % 2]]) for n, r in enumerate(rows))]
    )


def on_tiny_model(words, model, real):
    """The command as it runs in the tiny workspace. `real` is the registry that it was written for."""
    models = {name.lower() for known in real.models.known for name in (known.id, *known.aliases)}

    def stand_in(before, word):
        if before == "--model" or (word in models and before != "--llm"):
            return model
        if word in real.claims and not (named := real.claims[word]).is_module and before != "--id":
            about = {"components": ["0.1", "1.2"]} if named.components else {"variable": "v", "site": _SITE}
            return claim(f"tiny-{word}", model=model, task=named.task, **about, **PUBLISHED).stem
        return min(int(word), _LARGEST_CIRCUIT) if before == "--size" else word.partition("=")[0]

    absent = options(resolve(words)[0]) - set(words)
    added = [(option, value) for option, value in (_CHEAPER | {"--model": model}).items() if option in absent]
    return [*map(stand_in, ("", *words), words), *chain(*added)]
