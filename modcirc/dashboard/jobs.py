"""Measurements that a visitor asked for. They run in the background, one at a time, and land in the cache."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from modcirc import api
from modcirc.dashboard.view import View
from modcirc.dashboard.widgets import show
from modcirc.errors import InputError
from modcirc.report import markdown
from modcirc.report.document import Paragraph
from modcirc.words import counted, listed

T = TypeVar("T")
Request = partial[api.Result[T]]
_one_at_a_time = threading.Lock()


@dataclass
class Job:
    measure: Callable[..., object]
    label: str = "Waiting for another measurement"
    share: float = 0.0
    error: str | None = None
    finished: threading.Event = field(default_factory=threading.Event)

    def run(self) -> None:
        try:
            with _one_at_a_time:
                self.measure(progress=self.report)
        except Exception as error:  # Nobody else would see it: this thread has no page.
            self.error = str(error) or type(error).__name__
        finally:
            self.finished.set()

    def report(self, label: str, share: float) -> None:
        self.label, self.share = label, share


_running: dict[str, Job] = {}
"""By request, for all visitors, so that a reload or a second tab finds the same job."""


def about_model(view: View, command: Callable[..., api.Result[T]], *arguments: Any, **options: Any) -> Request[T]:
    return partial(command, *arguments, **options, model=view.model, workspace=view.settings.workspace)


def stored(request: Request[T]) -> api.Result[T] | None:
    """What a request gives with no run of the model. None, with the reason shown, for a model that cannot be run."""
    try:
        return request(stored_only=True)
    except InputError as error:
        if any(problem.path for problem in error.problems):
            raise
        show(Paragraph(str(error)))
        return None


def offer_missing(view: View) -> None:
    offer(view, view.audit, partial(api.audit, view.target, **view.counting, workspace=view.settings.workspace))


def offer(view: View, result: api.Result[Any], request: Request[Any]) -> None:
    """Names what is missing from a request's result, and offers to measure it."""
    missing = [m for m in result.data.measurements if m.source == "missing"]
    if not missing:
        return
    key = repr(request)
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        kinds = dict.fromkeys("residual variance" if m.key.startswith("variance") else m.what for m in missing)
        show(Paragraph(f"This view lacks {counted(len(missing), 'measurement')}: {listed(kinds, 3)}."))
        job = _running.get(key)
        if view.settings.read_only:
            st.caption("This dashboard is read-only. Its host can add measurements with modcirc's commands.")
        elif job and not job.finished.is_set():
            _progress(job)
        else:
            if job and job.error:
                show(Paragraph(job.error, strong=True))
            st.button("Measure now", key=request.func.__name__, type="primary", on_click=_start, args=[key, request])


def _start(key: str, request: Request[Any]) -> None:
    if key not in _running or _running[key].finished.is_set():
        job = _running[key] = Job(request)
        threading.Thread(target=job.run, daemon=True).start()


@st.fragment(run_every=0.7)
def _progress(job: Job) -> None:
    if job.finished.is_set():
        st.rerun()
    st.progress(job.share, markdown.escape(job.label), width=340)
