"""What surrounds every page: navigation, the choice of cluster, and errors."""

import streamlit as st

from modcirc.dashboard import widgets
from modcirc.dashboard.pages import (
    audit,
    benchmark,
    claims,
    interference,
    modules,
    overlap,
    participation,
    reconciliations,
    tests,
)
from modcirc.dashboard.view import Settings, View, choose_view
from modcirc.errors import InputError
from modcirc.report.html import stylesheet

PAGES = {
    "Audit": audit.show,
    "Participation": participation.show,
    "Overlap": overlap.show,
    "Benchmark": benchmark.show,
    "Interference": interference.show,
    "Tests": tests.show,
    "Reconciliations": reconciliations.show,
    "Modules": modules.show,
    "Claims": claims.show,
}

_STYLE = """
[data-testid="stMainBlockContainer"] { padding: 4.5rem min(3rem, 4vw) 4rem; max-width: 84rem; }
div:has(> .st-key-sticky) { position: sticky; top: 4.5rem; }
[class*="st-key-wide-"] { overflow-x: auto; }
"""


def draw() -> None:
    st.html(f"<style>{stylesheet()}{_STYLE}</style>")
    views: list[View] = []
    pages = [
        st.Page(lambda show=show: show(views[0]), title=title, url_path=title.lower(), default=not index)  # type: ignore[misc]
        for index, (title, show) in enumerate(PAGES.items())
    ]
    page = st.navigation(pages, position="top")
    settings = Settings.from_arguments()
    try:
        views.append(choose_view(settings))
        page.run()
    except InputError as error:
        widgets.problems(error)
    if settings.read_only:
        st.sidebar.caption("Read-only: nothing is saved, and no model is run.")
