"""docs/findings.md holds the figures that the commands give. A failure prints the line that the page lacks."""

import modcirc
from modcirc.report.figures import number, span
from tests.builders import ROOT

SCOPES, UNITS = ("behaviour", "cluster"), ("all", "heads")


def cell(figure):
    if not figure.chance.high:
        return "0"
    return f"{number(figure.value)} ({span(figure.interval)}) [{span(figure.chance)}]"


def line(*cells):
    return f"| {' | '.join(cells)} |"


def benchmark_lines():
    result = modcirc.audit("gpt2-small", stored_only=True)
    count = [result.row("component-count", units, "cluster").sample for units in UNITS]
    claimed = [task for task in result.suite if task.claims]
    yield f"{len(result.scopes[1].claims)} published claims"
    yield f"{count[0]['held']} of its {count[0]['of']} components ({count[1]['held']} of {count[1]['of']} heads)"
    yield f"{len(claimed)} of the {len(result.suite)} tasks"
    rows = [result.row("causal-contribution", units, scope) for scope in SCOPES for units in UNITS]
    yield from (f"**{number(row.value)}%**" for row in rows[::2])
    yield line("all tasks", *map(cell, rows))
    for name, row in [*((f.family, f) for f in result.families), *((f"`{t.task}`", t) for t in claimed)]:
        yield line(name, *(cell(row.share(scope, units)) for scope in SCOPES for units in UNITS))
    for year, step in {step.year: step for step in result.growth}.items():
        yield line(f"up to {year}", *(cell(step.share(scope, units)) for scope in SCOPES for units in UNITS))
    for corpus in result.corpora:
        yield line(f"`{corpus}`", *(cell(r) for r in result.coverage if (r.corpus, r.scope) == (corpus, "cluster")))
    for lead in result.unclaimed[:5]:
        tasks = ", ".join(f"`{task}` {number(share)}" for task, share in lead.tasks.items())
        yield line(lead.component, f"{number(lead.share, 2)} ({span(lead.interval, 2)})", tasks)


def connectome_lines():
    entry, between = modcirc.component("9.9", stored_only=True), modcirc.interference(stored_only=True)
    yield f"{number(entry.explained)}% ({span(entry.explained_interval)}) [{span(entry.explained_chance)}]"
    verdicts = [pair.verdict for pair in between.pairs]
    yield f"independence holds for {verdicts.count('independent')} of the {len(verdicts)} pairs"
    for row in between.knock_outs:
        if row.verdict not in ("independent", "inconclusive"):
            yield line(f"`{row.circuit}`", f"`{row.other}`", cell(row.other_loss), cell(row.interaction), row.verdict)


def test_the_page_of_findings_is_current():
    page = " ".join((ROOT / "docs/findings.md").read_text().split())
    assert not [text for text in (*benchmark_lines(), *connectome_lines()) if text not in page]
