"""Telling the user how far a measurement has come."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

Progress = Callable[[str, float], None]
"""Called with what is being done, and the share of it that is finished: first 0 and last 1.

With workers, several things are done at once, and it is called from several threads.
"""
Advance = Callable[[float], None]
"""Told each further share that is done."""


@contextmanager
def step(progress: Progress, label: str) -> Iterator[Advance]:
    done = 0.0

    def advance(share: float) -> None:
        nonlocal done
        done += share
        if done:
            progress(label, min(done, 0.999))

    progress(label, 0)
    try:
        yield advance
    finally:
        progress(label, 1)


class StandardError:
    """Bars on a terminal, and one line for each step anywhere else."""

    def __init__(self) -> None:
        self._bars: Any = None
        self._lock = Lock()

    def __call__(self, label: str, done: float) -> None:
        with self._lock:
            if sys.stderr.isatty():
                self._draw(label, done)
            elif done == 0:
                print(f"{label} ...", file=sys.stderr, flush=True)

    def _draw(self, label: str, done: float) -> None:
        from rich import console, progress

        if self._bars is None:
            text = progress.TextColumn("{task.description}", markup=False)
            columns = (text, progress.BarColumn(), progress.TimeRemainingColumn())
            self._bars = progress.Progress(*columns, console=console.Console(stderr=True), transient=True)
            self._bars.start()
        if done == 0:
            self._bars.add_task(label, total=1)
        bar = next(task.id for task in self._bars.tasks if task.description == label)
        self._bars.update(bar, completed=done)
        if done == 1:
            self._bars.remove_task(bar)
        if not self._bars.tasks:
            self._bars.stop()
            self._bars = None
