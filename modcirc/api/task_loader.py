"""The tasks and corpora of one command, with what its report must say about how they were read."""

import os
from dataclasses import dataclass, field

from modcirc.api.options import Options, PathLike
from modcirc.measurements.lab import Lab
from modcirc.measurements.screening import screened
from modcirc.tasks.catalog import load_corpus, load_task, stated_task
from modcirc.tasks.remarks import dropped_note
from modcirc.tasks.task import Corpus, Task


@dataclass
class TaskLoader:
    lab: Lab
    drop_bad_rows: bool = False
    notes: list[str] = field(default_factory=list)

    def given(self, name: PathLike, metric: str | None = None) -> Task:
        return self._noted(load_task(os.fspath(name), self.lab.workspace, metric, self.drop_bad_rows))

    def stated(self, name: str) -> Task | None:
        """The task that a claim or a cluster names, if modcirc has prompts for it."""
        task = stated_task(name, self.lab.workspace, self.drop_bad_rows)
        return task and self._noted(task)

    def corpus(self, name: PathLike) -> Corpus:
        corpus = load_corpus(os.fspath(name), self.lab.workspace, self.drop_bad_rows)
        self.notes += dropped_note(corpus.name, corpus.dropped)
        return corpus

    def _noted(self, task: Task) -> Task:
        task = screened(self.lab, task) if self.drop_bad_rows and not self.lab.subject.model.unavailable else task
        self.notes += [note for note in (*dropped_note(task.name, task.dropped), *task.notes) if note not in self.notes]
        return task


def loader_for(lab: Lab, options: Options) -> TaskLoader:
    return TaskLoader(lab, bool(options.get("drop_bad_rows")))
