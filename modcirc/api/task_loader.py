"""The tasks and corpora of one command. What its report must say about their rows goes to the lab's `notes`."""

import os

from modcirc.api.options import PathLike
from modcirc.measurements.lab import Lab
from modcirc.measurements.screening import screened
from modcirc.tasks.catalog import load_corpus, load_task, stated_task
from modcirc.tasks.remarks import dropped_note
from modcirc.tasks.task import Corpus, Task


def given_task(lab: Lab, name: PathLike, metric: str | None = None) -> Task:
    return _usable(lab, load_task(os.fspath(name), lab.workspace, metric, lab.drop_bad_rows))


def claimed_task(lab: Lab, name: str) -> Task | None:
    """The task that a claim or a cluster names, if modcirc has prompts for it."""
    task = stated_task(name, lab.workspace, lab.drop_bad_rows)
    return task and _usable(lab, task)


def given_corpus(lab: Lab, name: PathLike) -> Corpus:
    corpus = load_corpus(os.fspath(name), lab.workspace, lab.drop_bad_rows)
    _note(lab, corpus)
    return corpus


def _usable(lab: Lab, task: Task) -> Task:
    task = screened(lab, task) if lab.drop_bad_rows and not lab.subject.model.unavailable else task
    _note(lab, task)
    return task


def _note(lab: Lab, read: Task | Corpus) -> None:
    lab.notes += [note for note in (*dropped_note(read.name, read.dropped), *read.notes) if note not in lab.notes]
