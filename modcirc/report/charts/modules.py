"""A module's graph and token heatmaps, and a vocabulary beside the baselines."""

from typing import Any

import altair as alt

from modcirc.claims.nodes import KIND_NAMES, parse_node
from modcirc.report.charts.style import BLUE, CHANCE, GREY, ORANGE, Chart, chart, legend, tips
from modcirc.report.evaluation_blocks import shown
from modcirc.vocabulary.overview import Overview

_CHARACTER_PIXELS, _LINE_CHARACTERS, _LINE_PIXELS = 8.4, 84, 26
_SHAPES = ["circle", "square", "triangle-up", "diamond"]


def module(found: Overview) -> Chart:
    """The first module, with a row for each node. Edges run from left to right, as the model does."""
    first, nodes = found.modules[0], dict[str, dict[str, Any]]()
    for row, (name, node) in enumerate((name, parse_node(name)) for name in first.nodes):
        # A zigzag, so that an edge does not run through the nodes between its ends.
        down = row // 2 + row % 2 * len(first.nodes) / 2
        nodes[name] = {"name": name, "kind": KIND_NAMES[node.kind], "x": node.layer + node.kind / 5, "y": down}
    edges = [nodes[a] | {"x2": nodes[b]["x"], "y2": nodes[b]["y"], "edge": f"{a} → {b}"} for a, b in first.edges]
    axis = alt.Axis(values=list(range(found.layers)), format="d")
    x = alt.X("x:Q", scale=alt.Scale(domain=[-0.6, found.layers + 0.2], nice=False), axis=axis, title="layer")
    y = alt.Y("y:Q", scale=alt.Scale(domain=[len(nodes) - 0.3, -0.9], nice=False), axis=None)
    kinds, points = list(KIND_NAMES), chart(list(nodes.values())).encode(x=x, y=y)
    layers = [
        chart(edges).mark_rule(color=GREY).encode(x=x, y=y, x2="x2:Q", y2="y2:Q", tooltip=tips("edge")),
        points.mark_point(filled=True, opacity=1, size=240).encode(
            color=alt.Color(
                "kind:N", scale=alt.Scale(domain=kinds, range=[BLUE, BLUE, ORANGE, ORANGE]), legend=legend()
            ),
            shape=alt.Shape("kind:N", scale=alt.Scale(domain=kinds, range=_SHAPES), legend=legend()),
            tooltip=tips("name", "kind"),
        ),
        points.mark_text(dy=-17, color=GREY, fontSize=12, fontWeight=600).encode(text="name:N"),
    ]
    return alt.LayerChart(layer=layers, width=700, height=110 + 42 * len(nodes))


def heatmaps(found: Overview) -> Chart:
    """The first module's: each token is shaded by the norm of the module's activations there."""
    cells, line = list[dict[str, Any]](), -1.5
    for heatmap in found.modules[0].interpretation.heatmaps:
        line, at = line + 1.5, 0
        for token, heat in zip(heatmap.tokens, heatmap.heat, strict=True):
            width = len(text := token.replace("\n", "↵").strip() or "·") + 1
            line, at = (line + 1, 0) if at and at + width > _LINE_CHARACTERS else (line, at)
            place = {"x": at, "x2": at + width - 0.15, "middle": at + width / 2, "y": line - 0.45, "y2": line + 0.45}
            cells.append(place | {"line": line, "token": text, "heat": heat, "task": heatmap.task})
            at += width
    across, down = alt.Scale(domain=[0, _LINE_CHARACTERS], nice=False), alt.Scale(domain=[line + 0.5, -0.5], nice=False)
    shade = alt.Opacity("heat:Q", scale=alt.Scale(domain=[0, 1], range=[0.04, 0.6]), legend=None)
    base = chart(cells).encode(tooltip=tips("task", "token", "heat"))
    layers = [
        base.mark_rect(color=ORANGE, cornerRadius=3).encode(
            x=alt.X("x:Q", scale=across, axis=None),
            x2="x2:Q",
            y=alt.Y("y:Q", scale=down, axis=None),
            y2="y2:Q",
            opacity=shade,
        ),
        base.mark_text(font="monospace", fontSize=12, fontWeight=600, color=GREY).encode(
            x="middle:Q", y="line:Q", text="token:N"
        ),
    ]
    width, height = int(_CHARACTER_PIXELS * _LINE_CHARACTERS), int(_LINE_PIXELS * (line + 1.5))
    return alt.LayerChart(layer=layers, width=width, height=height)


def baselines(found: Overview) -> Chart:
    """Reusability on unseen tasks with its deviation over the seeds, over the grey bar of chance."""
    rows = [
        {
            "method": f"{r.name} (size {r.size.mean:.1f})",
            "kind": "this recipe" if r.group == "method" else "baseline",
            "value": r.reusability.mean,
            "low": max(r.reusability.mean - r.reusability.deviation, 0),
            "high": r.reusability.mean + r.reusability.deviation,
            "chance": r.reusability_by_chance.mean,
            "reusability": shown(r.reusability, 3),
        }
        for r in (found.evaluation.ratings if found.evaluation else ())
        if r.group in ("method", "baseline", "chance")
    ]
    y = alt.Y("method:N", sort=None, title=None, axis=alt.Axis(labelLimit=220, labelOverlap=False))
    base = chart(rows).encode(y=y, tooltip=tips("method", "reusability"))

    def x(field: str) -> alt.X:
        return alt.X(f"{field}:Q", title="reusability on unseen tasks (grey: chance)")

    colour = alt.Color("kind:N", scale=alt.Scale(domain=["this recipe", "baseline"], range=[BLUE, ORANGE]), legend=None)
    layers = [
        base.mark_bar(color=CHANCE, height=12).encode(x=x("chance")),
        base.mark_rule(strokeWidth=2.5).encode(x=x("low"), x2="high:Q", color=colour),
        base.mark_point(filled=True, size=70, opacity=1).encode(x=x("value"), color=colour),
    ]
    return alt.LayerChart(layer=layers, width=620, height=70 + 28 * len(rows))
