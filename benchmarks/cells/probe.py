"""Runs inside each timed process. It notes the seconds in modcirc's progress steps, and what the process used."""

import atexit
import os
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

LOG = "probe.log"


def watch_steps() -> None:
    """Before the rest of modcirc is imported. A step within another is not counted again."""
    from modcirc import progress

    step, open_steps = progress.step, []

    @contextmanager
    def watched(report, label):
        open_steps.append(time.perf_counter())
        try:
            with step(report, label) as advance:
                yield advance
        finally:
            seconds = time.perf_counter() - open_steps.pop()
            if not open_steps:
                _note(label.split()[0], seconds)

    progress.step = watched


def watch_usage() -> None:
    atexit.register(note_usage)


def note_usage(process: int | str = "self", folder: Path = Path()) -> None:
    """From Linux's own record: `ru_maxrss` would start at the peak of the parent."""
    status = dict(line.split(":", 1) for line in Path(f"/proc/{process}/status").read_text().splitlines())
    _note("gibibytes", int(status["VmHWM"].split()[0]) / 2**20, folder)
    ticks = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]
    _note("processor", sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), folder)


def _note(name: str, value: float, folder: Path = Path()) -> None:
    with (folder / LOG).open("a") as log:
        print(name, value, file=log)


def reading(folder: Path, seconds: float) -> dict:
    """One run: its `seconds`, those in its `steps` by their first word, and what the whole process used."""
    totals = Counter()
    for name, value in map(str.split, (folder / LOG).read_text().splitlines()):
        totals[name] += float(value)
    used = {name: totals.pop(name) for name in ("gibibytes", "processor")}
    return {"seconds": seconds, "steps": dict(totals), **used}


def environment(folder: Path) -> dict[str, str]:
    """An empty cache, and this package on the path."""
    path = filter(None, [os.environ.get("PYTHONPATH"), str(Path(__file__).resolve().parents[1])])
    return {"MODCIRC_CACHE": str(folder / ".cache"), "PYTHONPATH": os.pathsep.join(path)}
