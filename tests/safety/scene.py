"""A workspace about the tiny model, and every command that writes to it."""

import json
import os
import shlex
import shutil
from functools import cache
from pathlib import Path
from string import ascii_lowercase

import modcirc
from modcirc.workspace import cache_folder
from tests import tiny as models
from tests.builders import PUBLISHED, claim, cluster, write
from tests.views.pairs import last_word_pairs

LONG = bool(os.environ.get("MODCIRC_LONG_TESTS"))
COMMANDS = {
    "claim add": "claim add new --model {model} --task t --components 1.1",
    "claim add --force": "claim add noted --model {model} --task t --components 1.1 --force",
    "claim edit": "claim edit wang2023-ioi",
    "claim import": "claim import heads.txt --model {model} --task t --id new",
    "init": "init",
    "audit --save": "audit heads --save saved --format json",
    "--output": "score t0.csv --model {model} --method patching --output report.json",
    "discover": "discover t0.csv --id new --model {model} --method eap --size 30 --by-group --format json",
    "verify": "verify heads --format json",
    "measure": "measure",
    "reconcile": "reconcile features heads --format json",
    "complete": "complete c --format json",
    "task distractors": "task distractors quiz.yaml --id new --server {server} --llm small",
    "vocab learn": "vocab learn t0.csv t1.csv t2.csv --id v --model {model} --top-k 12 --module-size 3 --format json",
    "vocab interpret": "vocab interpret v --server {server} --llm small --format json",
    "vocab evaluate": "vocab evaluate v t3.csv t4.csv --seeds 1 --format json",
}
# They tell how a result was come by, or are timed.
_INCIDENTAL = {"measurements", "notes", "race"}


def reply(prompt):
    return "teal\nmauve" if "wrong answers" in prompt else "It responds to the last letters of a prompt."


@cache
def _tables():
    rows = [",".join(row.values()) for row in models.skilled_rows("gpt2", 300) if len(row["clean"]) > 8]
    tables = {f"t{n}.csv": ["clean,corrupted,correct,incorrect,group", *rows[n::5]] for n in range(5)}
    ids, answers = last_word_pairs()
    starts = [" ".join(ascii_lowercase[token - 2] for token in row[1:-1]) for row in ids.tolist()]
    ends = ",".join(ascii_lowercase[answer - 2] for answer in answers)
    tables["data/tasks/t.csv"] = ["clean,corrupted,correct,incorrect", *(f"{s} a,{s} b,{ends}" for s in starts)]
    tables["quiz.csv"] = ["text,label", *(f"Item {n},{['red', 'green', 'blue'][n % 3]}" for n in range(6))]
    return tables


class Scene:
    def __init__(self, model, server):
        self.model, self.server = model, server
        for name, lines in _tables().items():
            write(name, "\n".join(lines))
        models.corpus_file()
        write("quiz.yaml", "dataset: quiz.csv\nchoices: {question: 'Q: {text}'}")
        write("heads.txt", "L0H1, L1H2")
        write("report.json", "{}")
        write("registry/noted.yaml", f"# Mine.\nmodel: {model}\ntask: other\ncomponents: [0.0]  # A guess.\n")
        about, site = {"model": model, "task": "t", **PUBLISHED}, {"at": "heads", "layers": [1]}
        claim("heads", ["1.0", "1.1", "1.2"], **about)
        claim("sub", site=site, variable="v", **about)
        claim("features", site=site, dictionary="never released", **about)
        cluster("c", model=model, behaviour=["t"], members={"claims": ["heads", "sub"]})
        modcirc.score("t", model=model)  # So that no fork has to load the model.
        shutil.rmtree(cache_folder())

    def command(self, name):
        """Also lays out what that command needs."""
        if name in ("vocab interpret", "vocab evaluate") and not Path("data/vocabularies").exists():
            modcirc.vocab_learn("t0.csv", "t1.csv", "t2.csv", id="v", model=self.model, top_k=12, module_size=3)
        if name == "measure":
            for id in ("ioi", "induction", "greater-than"):
                cluster(id, model=self.model, behaviour=["t"], members={"claims": ["heads"]})
            modcirc.measure()
            claim("heads", ["1.0", "0.1"], model=self.model, task="t", **PUBLISHED)  # Its variances are then unused.
        return [word.format(model=self.model, server=self.server.url) for word in shlex.split(COMMANDS[name])]


def files(folder="."):
    """Without hidden ones, which no command reads."""
    return {path: path.read_bytes() for path in Path(folder).rglob("[!.]*") if path.is_file()}


def restore(saved):
    """The workspace as `files` found it, and an empty cache."""
    shutil.rmtree(cache_folder(), ignore_errors=True)
    for path in Path().iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for path, content in saved.items():
        write(path, content)


def figures(text):
    return json.loads(text, object_hook=lambda keys: {k: v for k, v in keys.items() if k not in _INCIDENTAL})


def contents():
    return {path: figures(content) if path.suffix == ".json" else content for path, content in files().items()}
