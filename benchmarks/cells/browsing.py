"""A cell through the dashboard, in Chromium, with a new server and an empty browser cache.

A page is timed from the command that starts the server. An action is timed from its first click, on a drawn page.
"""

import time
from pathlib import Path

from cells import commands, probe
from cells.cases import Page
from tests.browser import server

_DASHBOARD = [*commands.MODCIRC, "dashboard", "--no-browser", "--port", "{port}"]
_PATIENCE_MS = 300_000
_HOLDS = "([selector, text]) => [...document.querySelectorAll(selector)].some(e => e.textContent.includes(text))"
_IDLE = "[data-test-script-state=notRunning]"
_FAULT = "[data-testid=stException]"


def until(page, selector: str, text: str = "") -> float:
    """Checked on every frame, where Playwright's own waiting backs off to half a second."""
    page.wait_for_function(_HOLDS, arg=[selector, text])
    return time.perf_counter()


def timed(browser, shown: Page, folder: Path) -> dict:
    page, start = browser.new_page(viewport={"width": 1366, "height": 1000}), time.perf_counter()
    page.set_default_timeout(60_000)
    environment = probe.environment(folder) | {"STREAMLIT_LOGGER_LEVEL": "error"}
    with page.context, server(_DASHBOARD, folder, **environment) as (url, process):
        page.goto(f"{url}/{shown.address}", wait_until="commit")
        until(page, shown.selector, shown.text)
        end = until(page, _IDLE)
        if shown.action:
            start = time.perf_counter()
            end = _ACTIONS.get(shown.action, _download)(page, shown.action, folder)
        if faults := page.locator(_FAULT).all_inner_texts():
            raise RuntimeError(faults[0])
        probe.note_usage(process.pid, folder)
    return probe.reading(folder, end - start)


def _download(page, label: str, _folder: Path) -> float:
    with page.expect_download() as event:
        page.get_by_test_id("stSidebar").get_by_role("button", name=label).click()
    if not Path(event.value.path()).stat().st_size:
        raise RuntimeError("the download is empty")
    return time.perf_counter()


def _measure(page, _action: str, _folder: Path) -> float:
    """After the bar, the page either lacks nothing, or offers the button again beside an error."""
    page.get_by_role("button", name="Measure now").click()
    until(page, "[data-testid=stProgress]")
    page.wait_for_function(f"!({_HOLDS})(['button', 'Measure now'])")
    over = f"!({_HOLDS})(['.modcirc', 'This view lacks']) || ({_HOLDS})(['button', 'Measure now'])"
    page.wait_for_function(over, timeout=_PATIENCE_MS, polling=50)
    if page.get_by_role("button", name="Measure now").count():
        raise RuntimeError(f"the page still lacks measurements: {page.locator('.modcirc').all_inner_texts()}")
    return until(page, _IDLE)


def _add(page, _action: str, _folder: Path) -> float:
    _type(page, "Paste heads", "4.7, 8.10")
    return _save(page)


def _upload(page, _action: str, folder: Path) -> float:
    page.locator("input[type=file]").set_input_files(folder / "graph.json")
    return _save(page)


def _type(page, label: str, text: str) -> None:
    page.get_by_role("textbox", name=label, exact=True).fill(text)
    page.get_by_role("textbox", name=label, exact=True).blur()


def _save(page) -> float:
    _type(page, "Id", "new")
    until(page, ".modcirc", "What new would add")
    until(page, _IDLE)
    page.get_by_role("button", name="Save").click()
    return until(page, ".modcirc", "is in the registry")


_ACTIONS = {"measure": _measure, "add": _add, "upload": _upload}
