"""Splitting a user's file for discovery, and keeping it in the workspace as a named task."""

import hashlib
import json
import random
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path

from modcirc.claims.claim_form import task_name
from modcirc.conventions import FEWEST_PROMPTS_TO_DISCOVER, SHARE_FOR_EVALUATION
from modcirc.errors import InputError
from modcirc.files.disk import write_files
from modcirc.files.forms import FORMAT
from modcirc.files.yaml_file import dump_yaml
from modcirc.tasks.build import shuffled
from modcirc.tasks.catalog import named_files
from modcirc.tasks.task import NO_BREAK_SPACES, Pair, Task
from modcirc.words import counted
from modcirc.workspace import TASKS, Workspace


def split(task: Task, seed: int) -> Task:
    """Pairs with one clean prompt stay together, and so do mirrored ones: none is both searched and tested on."""
    if task.discovery:
        return task
    texts = {(pair.clean, pair.corrupted) for pair in task.pairs}
    families = {pair.clean: {pair.clean} for pair in task.pairs}
    for clean, corrupted in texts:
        if (corrupted, clean) in texts:
            family = families[clean] | families[corrupted]
            families.update(dict.fromkeys(family, family))
    leaders = {prompt: min(family) for prompt, family in families.items()}
    order = list(shuffled(list(dict.fromkeys(leaders.values())), random.Random(seed)))
    if len(order) < FEWEST_PROMPTS_TO_DISCOVER:
        fault = f"{task.name} has {len(order)} different prompts, too few to search on some and test on others."
        raise InputError(f"{fault} Give at least {FEWEST_PROMPTS_TO_DISCOVER}; 200 is a good number.")
    place, held = {leader: n for n, leader in enumerate(order)}, round(len(order) * SHARE_FOR_EVALUATION)
    pairs = sorted(task.pairs, key=lambda pair: place[leaders[pair.clean]])
    evaluation = tuple(pair for pair in pairs if place[leaders[pair.clean]] < held)
    return replace(task, pairs=evaluation, discovery=tuple(pairs[len(evaluation) :]))


def _mark(*texts: str) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:8]


def marks(pairs: Iterable[Pair]) -> str:
    """What a claim keeps of the pairs that it was found on, so that it can tell them in any file or later split."""
    return " ".join(sorted({mark for pair in pairs for mark in (_mark(pair.clean), _mark(pair.clean, pair.corrupted))}))


def unseen(task: Task, found_on: str) -> tuple[Task, list[str]]:
    """Without the pairs that were searched on, or whose mirror was; and a note if there are any."""
    seen = set(found_on.split())
    pairs = tuple(pair for pair in task.pairs if not {_mark(pair.clean), _mark(pair.corrupted, pair.clean)} & seen)
    if not pairs:
        raise InputError(f"Every pair of {task.name} was searched on. Test on other prompts.")
    left_out = len(task.pairs) - len(pairs)
    return replace(task, pairs=pairs), [f"Left out: {counted(left_out, 'pair')} that it was found on."] * bool(left_out)


def task_files(task: Task, workspace: Workspace, reserved: Collection[str]) -> tuple[str, dict[Path, str]]:
    """A name after the task's file, and the files that are still to be written. Another task's name is never taken."""
    table = pair_rows(task)
    stem = re.sub(r"[^a-z0-9]+", "-", task_name(Path(task.name).stem)).strip("-")[:60] or "task"
    taken = named_files(workspace)
    content = hashlib.sha256(f"{task.metric} {task.bos} {table}".encode()).hexdigest()
    for name in (*[stem] * (stem not in reserved), f"{stem}-{content[:6]}", f"{stem}-{content[:32]}"):
        files = saved_files(task, name, table, {}, workspace)
        there = {path for path in files if path.exists()}
        if (name not in taken or taken[name] in there) and all(
            path.read_bytes() == files[path].encode() for path in there
        ):
            return name, {path: text for path, text in files.items() if path not in there}
    raise InputError(f"data/tasks/ already has other tasks named like {stem}. Rename the file.")


def as_saved(task: Task, name: str) -> Task:
    """As it is read back from its `task_files`, which shuffles the discovery split."""
    return replace(task, name=name, discovery=tuple(shuffled(task.discovery, random.Random(0))))


def save_task(files: dict[Path, str]) -> None:
    write_files(files, replace=False)


def saved_files(task: Task, name: str, rows: str, about: Mapping[str, str], workspace: Workspace) -> dict[Path, str]:
    """The table of its `pair_rows`, and then the YAML file that reads it.

    The table lies where no task is looked for, so a command that is killed between the two leaves no half of a task.
    """
    folder, table = workspace.root / TASKS, f"saved/{name}.jsonl"
    stated = {"format": FORMAT, **about, "metric": str(task.metric), "bos": task.bos, "join": "none"}
    texts = (text for p in task.pairs + task.discovery for text in (p.clean, p.corrupted, *p.correct, *p.incorrect))
    stated |= {"spaces": "keep"} if any(map(NO_BREAK_SPACES.search, texts)) else {}
    stated |= {"dataset": table, "pairs": {"column": "split"}}
    return {folder / table: rows, folder / f"{name}.yaml": dump_yaml(stated)}


def pair_rows(task: Task, notes: Iterable[Mapping[str, str]] = ()) -> str:
    """Both splits as JSON Lines. `notes` are further cells, for each pair in turn."""
    pairs = [*((pair, "evaluation") for pair in task.pairs), *((pair, "discovery") for pair in task.discovery)]
    return "".join(_row(*pair, note) for pair, note in zip(pairs, chain(notes, repeat({})), strict=False))


def _row(pair: Pair, split: str, note: Mapping[str, str]) -> str:
    cells = {"clean": pair.clean, "corrupted": pair.corrupted, "correct": pair.correct, "incorrect": pair.incorrect}
    more = {"group": pair.group, "template": pair.template and pair.template + 1, "split": split, **note}
    return json.dumps(cells | {key: value for key, value in more.items() if value}, ensure_ascii=False) + "\n"
