"""How many of the published IOI and acronym heads each recipe's vocabulary holds, over five seeds; and its times.

python benchmarks/vocabulary.py recovery [FOLDER]    FOLDER holds he-ag-news.jsonl and so on, in place of the Hub
python benchmarks/vocabulary.py times                from an empty cache
"""

import shutil
import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import MODCIRC, machine, run

import modcirc

CLAIMS = {"ioi": "wang2023-ioi", "acronyms": "garcia-carrasco2024-acronyms"}
SEEDS = 5


def recovery(folder: Path, tables: str | None = None) -> None:
    if tables:
        shutil.copytree(tables, folder / "data/tasks")
    quiet = {"workspace": folder, "progress": lambda *_: None}
    for recipe in ("default", "paper"):
        found = {task: [] for task in CLAIMS}
        for seed in range(SEEDS):
            modcirc.vocab_learn(id=recipe, recipe=recipe, seed=seed, force=True, **quiet)
            for task, claim in CLAIMS.items():
                found[task].append(modcirc.vocab_match(recipe, task, against=claim, **quiet).recovery)
        for task, runs in found.items():
            print(f"{recipe} recipe, {runs[0].claimed} heads of {task}: seed 0, then the mean ± deviation of {SEEDS}")
            columns = {
                key: [getattr(r, key) for r in runs] for key in ("held", "recovered", "chance", "chance_by_layer")
            }
            for key, values in (columns | {"times chance": [r.recovered / r.chance for r in runs]}).items():
                print(f"  {key}: {values[0]:.2f}; {statistics.mean(values):.2f} ± {statistics.stdev(values):.2f}")
            print(f"  p: {runs[0].p:.3f}, by layer {runs[0].p_by_layer:.3f}", flush=True)


def times(folder: Path) -> None:
    print(machine())
    for command in (
        "vocab learn --id new",
        "vocab learn --id other --seed 1 --module-size 5",
        "score months --level neuron",
        "vocab match new months",
        "vocab show new",
    ):
        done = run([MODCIRC, *command.split()], folder)
        print(f"{command}: {done.seconds:.1f} s, {done.gibibytes:.1f} GiB", flush=True)


with TemporaryDirectory() as scratch:
    {"recovery": recovery, "times": times}[sys.argv[1]](Path(scratch), *sys.argv[2:])
