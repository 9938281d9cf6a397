"""Telling the user how far a measurement has come."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Progress = Callable[[str, float], None]
"""Called with what is being done, and the share of it that is finished: first 0 and last 1."""


@contextmanager
def step(progress: Progress, label: str) -> Iterator[Callable[[float], None]]:
    """Gives a function that is told each further share that is done."""
    done = 0.0

    def advance(share: float) -> None:
        nonlocal done
        done += share
        progress(label, min(done, 0.999))

    progress(label, 0)
    try:
        yield advance
    finally:
        progress(label, 1)


class StandardError:
    """A bar on a terminal, and one line for each step anywhere else."""

    def __init__(self) -> None:
        self._bar: Any = None

    def __call__(self, label: str, done: float) -> None:
        if not sys.stderr.isatty():
            if done == 0:
                print(f"{label} ...", file=sys.stderr, flush=True)
            return
        if done == 0:
            from rich import console, progress

            columns = (
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(),
                progress.TimeRemainingColumn(),
            )
            self._bar = progress.Progress(*columns, console=console.Console(stderr=True), transient=True)
            self._bar.add_task(label, total=1)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=done)
        if done == 1:
            self._bar.stop()
