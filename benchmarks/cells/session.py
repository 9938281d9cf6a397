"""A cell through Python: one call and its report, in a session that has imported and loaded all that it needs.

Each call runs in a fork of the session, so that none finds what another left in memory.
"""

import gc
import os
import pkgutil
import time
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from itertools import takewhile
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from cells import probe

_FOR_REPORTS = ("modcirc.api", "modcirc.report", "networkx", "openai", "vl_convert")
_FOR_THE_MODEL = ("modcirc.engine", "modcirc.vocabulary", "captum.attr", "sentence_transformers", "sklearn.cluster")


class Session:
    """With no model, torch is not imported."""

    def __init__(self, model: str | None) -> None:
        self._process = ProcessPoolExecutor(1, get_context("spawn"))
        self._threads = self._process.submit(_prepare, model).result()

    def timed(self, words: list[str], folder: Path) -> dict:
        return probe.reading(folder, self._process.submit(_forked, words, folder, self._threads).result())

    def close(self) -> None:
        self._process.shutdown()


def as_call(words: list[str]) -> tuple[str, list[str], dict]:
    """The function, arguments and keywords of a command line."""
    named = 2 if words[0] in ("claim", "task", "vocab") else 1
    arguments, keywords = list(takewhile(lambda word: not word.startswith("--"), words[named:])), {}
    for option in " ".join(["", *words[named + len(arguments) :]]).split(" --")[1:]:
        name, _, value = option.partition(" ")
        keywords[name.replace("-", "_")] = int(value) if value.isdigit() else value or True
    return "_".join(words[:named]).replace("-", "_"), arguments, keywords


def _prepare(model: str | None) -> int | None:
    """Gives the number of threads for the calls. The session itself uses one, since a pool does not survive a fork."""
    probe.watch_steps()
    _import(_FOR_REPORTS)
    if model is None:
        return None
    import torch

    import modcirc
    from cells import inputs

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    _import(_FOR_THE_MODEL)
    with TemporaryDirectory() as name:
        _enter(folder := Path(name))
        inputs.task(folder, 2, name="warm-up")
        modcirc.score("warm-up", model=model)
        os.chdir(folder.parent)
    return threads


def _import(names: tuple[str, ...]) -> None:
    """modcirc's own packages are imported whole."""
    for name in names:
        package = import_module(name)
        for module in pkgutil.walk_packages(package.__path__ if name.startswith("modcirc") else [], f"{name}."):
            import_module(module.name)


def _enter(folder: Path) -> None:
    os.chdir(folder)
    os.environ.update(probe.environment(folder))
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # The progress lines. An error still reaches the caller.


def _forked(words: list[str], folder: Path, threads: int | None) -> float:
    with ProcessPoolExecutor(1, get_context("fork")) as fork:
        return fork.submit(_call, words, folder, threads).result()


def _call(words: list[str], folder: Path, threads: int | None) -> float:
    import modcirc

    _enter(folder)
    if threads:
        import_module("torch").set_num_threads(threads)
    gc.collect()  # It touches every object, so the fork has copied their pages before the clock starts.
    name, arguments, keywords = as_call(words)
    format, start = keywords.pop("format", "text"), time.perf_counter()
    if isinstance(result := getattr(modcirc, name)(*arguments, **keywords), modcirc.Result):
        getattr(result, f"to_{format}")()
    seconds = time.perf_counter() - start
    probe.note_usage()
    return seconds
