"""A cell through the command line: a new process, from its start to its exit."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from cells import probe

PYTHON = [sys.executable, "-c"]
MODCIRC = [*PYTHON, "from cells.probe import *; watch_usage(); watch_steps(); from modcirc.cli import main; main()"]
_SAME_FIGURES = 1e-4


def timed(command: list[str], folder: Path) -> dict:
    """Its output is left in the folder."""
    environment = os.environ | probe.environment(folder)
    with (folder / "output").open("w") as output:
        start = time.perf_counter()
        done = subprocess.run(command, cwd=folder, env=environment, stdout=output, stderr=subprocess.PIPE, text=True)
        seconds = time.perf_counter() - start
    if done.returncode:
        raise RuntimeError(f"it exited with status {done.returncode}:\n{done.stderr[-2000:]}")
    return probe.reading(folder, seconds)


def floor(code: str, folder: Path) -> dict:
    return timed([*PYTHON, f"from cells.probe import watch_usage; watch_usage()\n{code}"], folder)


def gap_to_shipped(words: list[str], folder: Path) -> float:
    """After an audit with `--fresh`: how far its figures lie from those of the same command without it."""
    fresh = _figures(folder)
    (stored := folder / "stored").mkdir()
    timed([*MODCIRC, *(word.replace("--fresh", "--stored-only") for word in words)], stored)
    gap = max(abs(a - b) for a, b in zip(fresh, _figures(stored), strict=True))
    if gap > _SAME_FIGURES:
        raise RuntimeError(f"its figures lie {gap:.0e} from the shipped ones")
    return gap


def _figures(folder: Path) -> list[float]:
    rows = json.loads((folder / "output").read_text())["coverage"]
    return [figure for row in rows for figure in (row["value"], *row["interval"], *row["chance"].values())]
