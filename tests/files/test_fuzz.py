"""Whatever is done to a sound file, it loads or gives an InputError. MODCIRC_LONG_TESTS=1 tries many more."""

import json
import os
import random
import re
from contextlib import suppress

import pytest

from modcirc.claims.components import names, parse_components
from modcirc.errors import InputError
from modcirc.tasks.catalog import load_corpus, load_task
from modcirc.tasks.splitting import pair_rows
from modcirc.workspace import Workspace
from tests.builders import ROOT, registry, write
from tests.files.tables import SUFFIXES, rewritten, table

ROUNDS = 3000 if os.environ.get("MODCIRC_LONG_TESTS") else 25
PIECES = [
    *"\"',;\t|\n\r\0{}[]:-#&*!<>.\\ 09\xa0\ufeff²٣",
    "null",
    "true",
    "1e999",
    "\\ud800",
    "9" * 5000,
    "{a}",
    "<<: ",
]
ROWS = [
    {"clean": "From 1705 to 17", "corrupted": "a, b", "correct": "07", "incorrect": "['03', '04']", "template": 1},
    {"clean": 'He said "no" to', "corrupted": "Zoë\nto", "correct": "None", "incorrect": "x", "template": 2},
]
CLAIM, CLUSTER, TASK = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/formats.md").read_text(), re.DOTALL)
TEXTS = {
    "template.yaml": TASK,
    "choices.yaml": 'dataset: {file: rows.csv, columns: {text: a}}\nchoices: {question: "{text}", label: b, word: c}\n',
    "years.csv": "clean,corrupted,label\nFrom 1352 to 13,From 1301 to 13,52\n",
    "ids.csv": 'clean,corrupted,correct_idx,incorrect_idx\na,b,"[1, 2]",3\n',
    "auto.json": json.dumps({"prompts": [{"clean": "a", "corrupt": "b", "answers": ["c"], "wrong_answers": ["d"]}]}),
}


def mutants(content, rounds=ROUNDS):
    rng = random.Random(0)
    for _ in range(rounds):
        mutant = content
        for _ in range(rng.randint(1, 3)):
            at, other = rng.randint(0, len(mutant)), rng.randint(0, len(mutant))
            put = rng.choice([b"", rng.choice(PIECES).encode(), rng.choice(PIECES).encode(), mutant[other:][:9]])
            mutant = mutant[:at] + put + mutant[at + rng.choice([0, 0, 1, 4, len(put)]) :]
        yield mutant


def read(path):
    with suppress(InputError):
        load_corpus(str(path), Workspace.at())
    with suppress(InputError):
        task = load_task(str(path), Workspace.at(), drop_bad_rows=True)
        assert task.pairs and all(pair.clean != pair.corrupted for pair in task.pairs)
        pair_rows(task).encode()


@pytest.mark.parametrize("name", [*(f"t{suffix}" for suffix in SUFFIXES), *TEXTS])
def test_a_damaged_task(name):
    write("rows.csv", "a,b,c\np q,x,p\nr s,y,s\nt u,z,t\n")
    path = write(name, TEXTS[name]) if name in TEXTS else table(name, ROWS)
    assert load_task(name, Workspace.at()).pairs
    for mutant in mutants(path.read_bytes()):
        read(write(name, mutant))


def test_a_workbook_with_a_damaged_sheet():
    sheets = []
    sound = rewritten(table("t.xlsx", ROWS), "sheet1", lambda xml: sheets.append(xml) or xml).read_bytes()
    for mutant in mutants(sheets[0], ROUNDS // 3):
        read(rewritten(write("t.xlsx", sound), "sheet1", lambda _, mutant=mutant: mutant))


@pytest.mark.parametrize(
    ("name", "text"), [("registry/x.yaml", CLAIM), ("audit/x.yaml", CLUSTER)], ids=["claim", "cluster"]
)
def test_a_damaged_claim_or_cluster(name, text):
    for mutant in mutants(text.encode()):
        write(name, mutant)
        with suppress(InputError):
            registry()


def test_damaged_components_are_refused_or_survive_a_round_trip():
    for mutant in mutants(b"L8H10, 9.9 (8, 10) a1.h2; MLPs 8-11 and layer 3 head 4, <m2> (8, None)", 20 * ROUNDS):
        with suppress(InputError):
            found = parse_components(mutant.decode(errors="replace"))
            assert names(parse_components(" ".join(names(found)))) == names(found)
