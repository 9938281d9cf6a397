"""Gives each run of a cell a new workspace, and checks that it did the work that its case is about."""

import shutil
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from cells import browsing, cases, commands, inputs, probe
from cells.cases import Cell
from cells.session import Session
from tests.browser import chromium
from tests.chat_server import chat_server


class Runner(ExitStack):
    """The browser, the stand-in for a language model and the Python session start when a cell first needs them."""

    def __init__(self) -> None:
        super().__init__()
        self._root = Path(self.enter_context(TemporaryDirectory()))
        self._sessions: dict[str | None, Session] = {}
        self.callback(self._end_session)

    def timed(self, cell: Cell) -> dict:
        folder = self._workspace(cell)
        run = self._run(cell, folder)
        if ("Measuring" in run["steps"]) != (cell.case in cases.MEASURED + cases.SHIPPED):
            raise RuntimeError(f"it should {'not ' * ('Measuring' in run['steps'])}have run the model")
        if cell.case in cases.SHIPPED and "--fresh" in cell.case.command:
            run["gap"] = commands.gap_to_shipped(cell.case.command.split(), folder)
        if any(case.after is cell.case for case in cases.MEASURED):
            _copy(folder, self._left_by(cell))
        return run

    def _run(self, cell: Cell, folder: Path) -> dict:
        if cell.case in cases.FLOORS:
            model = inputs.described(cell.model, folder)
            return commands.floor(f"ID, REVISION = {model.id!r}, {model.revision!r}\n{cell.case.code}", folder)
        if cell.interface == cases.DASHBOARD:
            return browsing.timed(self._browser, cell.case.page, folder)
        words = cell.case.command.format(model=cell.model, server=self._chat.url).split()
        if cell.interface == cases.CLI:
            return commands.timed([*commands.MODCIRC, *words], folder)
        return self._session(None if cell.case in cases.STORED else cell.model).timed(words, folder)

    def _workspace(self, cell: Cell) -> Path:
        case, folder = cell.case, self._root / "workspace"
        if case.after:
            if not self._left_by(earlier := cell._replace(case=case.after)).exists():
                self.timed(earlier)
            return _copy(self._left_by(earlier), folder)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        if case.input:
            case.input.make(folder, case.input.count * cases.SIZES[cell.size], cell.model)
        return folder

    def _left_by(self, cell: Cell) -> Path:
        return self._root / f"{cell.case.name}, {cell.model}, {cell.size}"

    def _session(self, model: str | None) -> Session:
        if model not in self._sessions:
            self._end_session()
            self._sessions[model] = Session(model)
        return self._sessions[model]

    def _end_session(self) -> None:
        if self._sessions:
            self._sessions.popitem()[1].close()

    @cached_property
    def _browser(self):
        return self.enter_context(chromium())

    @cached_property
    def _chat(self):
        return self.enter_context(chat_server(inputs.reply))


def _copy(source: Path, target: Path) -> Path:
    shutil.rmtree(target, ignore_errors=True)
    return shutil.copytree(source, target, ignore=shutil.ignore_patterns(".cache", probe.LOG))
