"""The shipped tasks that have a family, and the shipped corpora."""

import csv
from collections import Counter
from dataclasses import replace

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from modcirc.engine.tokens import Tokenizer
from modcirc.files.yaml_file import read_yaml
from modcirc.tasks.catalog import load_corpus, load_task
from modcirc.workspace import Workspace
from tests.builders import ROOT

FOLDER = ROOT / "data/tasks"
STATED = {path.stem: read_yaml(path).data for path in sorted(FOLDER.glob("*.yaml"))}
FAMILIES = {name: stated["family"] for name, stated in STATED.items() if "family" in stated}
OWN = [name for name in FAMILIES if "column" in STATED[name]["pairs"]]
"""Those that follow no paper. Their tables give each row's key word and split."""


def load(name):
    return load_task(name, Workspace.at())


def pinned(loader, model):
    (known,) = [m for path in (ROOT / "data/models").glob("*.yaml") if (m := read_yaml(path).data)["id"] == model]
    return loader.from_pretrained(model, revision=known["revision"])


@pytest.fixture(scope="module")
def tokenizer():
    return Tokenizer(pinned(AutoTokenizer, "openai-community/gpt2"), 1024)


def test_there_are_seven_families_of_three_tasks_or_more():
    sizes = Counter(FAMILIES.values())
    assert len(sizes) == 7 and min(sizes.values()) >= 3 and sizes.total() >= 28
    assert not {"ioi-name", "ioi-name-order", "repeated-token-identification"} & set(FAMILIES)


def test_the_manual_lists_each_task_under_its_family():
    rows = [line.split(" | ") for line in (ROOT / "docs/tasks.md").read_text().splitlines() if line.startswith("| `")]
    assert {row[0].strip("|` "): row[1] for row in rows if len(row) == 5} == FAMILIES


@pytest.mark.parametrize("name", FAMILIES)
def test_both_splits_tokenise_and_share_no_clean_prompt(name, tokenizer):
    task = load(name)
    assert len(task.pairs) >= 64 and len(task.discovery) >= 32
    assert not {pair.clean for pair in task.pairs} & {pair.clean for pair in task.discovery}
    for pair in tokenizer.pairs(replace(task, pairs=task.pairs + task.discovery[:64])):
        assert {len(answer) for answer in pair.correct + pair.incorrect} == {1}
        assert len(pair.clean) < 25 or name not in OWN


@pytest.mark.parametrize("name", OWN)
def test_the_splits_share_no_key_word_and_no_answer_is_favoured(name):
    rows = list(csv.DictReader((FOLDER / f"{name}.csv").read_text().splitlines(keepends=True)))
    splits = [[row for row in rows if row["split"] == split] for split in ("evaluation", "discovery")]
    for columns in (["key"], ["clean", "corrupted"]):
        assert not set.intersection(*({row[column] for row in split for column in columns} for split in splits))
    for split in splits:
        assert len({row["clean"] for row in split}) == 64
        assert Counter(row["correct"] for row in split) == Counter(row["incorrect"] for row in split)


@pytest.mark.parametrize("name", ["wikitext", "code", "dialogue", "maths"])
def test_a_corpus_is_32_full_windows(name, tokenizer):
    assert [len(window) for window in tokenizer.windows(load_corpus(name, Workspace.at()))] == [64] * 32


@torch.no_grad()
def test_gpt2_is_above_chance_in_every_family(tokenizer):
    model = pinned(AutoModelForCausalLM, "openai-community/gpt2")
    right = {family: [] for family in FAMILIES.values()}
    for name, family in FAMILIES.items():
        task = load(name)
        pairs = tokenizer.pairs(replace(task, pairs=task.pairs[:4]))
        # Padding on the right cannot reach the tokens before it.
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(pair.clean) for pair in pairs], batch_first=True)
        for pair, states in zip(pairs, model.transformer(ids).last_hidden_state, strict=True):
            correct, incorrect = (
                (model.lm_head.weight[[token for (token,) in answers]] @ states[len(pair.clean) - 1]).logsumexp(0)
                for answers in (pair.correct, pair.incorrect)
            )
            right[family].append(bool(correct > incorrect))
    assert not [family for family, marks in right.items() if sum(marks) < 0.8 * len(marks)]
