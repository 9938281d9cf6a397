"""Measurements of heads and neurons together, for modular circuits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from modcirc.claims.nodes import Nodes, Numbers
from modcirc.conventions import EAP_IG_STEPS
from modcirc.measurements.lab import Advance, Lab
from modcirc.measurements.sampling import Floats
from modcirc.measurements.skill import Skill, skill
from modcirc.measurements.store import Measurement
from modcirc.tasks.task import Task

if TYPE_CHECKING:
    from modcirc.engine.admission import Engine

_VERSION = [1, EAP_IG_STEPS]


@dataclass(frozen=True)
class NodeScores:
    """Every node's EAP-IG effect on a task."""

    task: Task
    mean: Floats
    absolute: Floats
    """The mean of the pairs' absolute effects: equation 1 of He et al."""
    error: Floats
    """The standard error of `mean`."""
    metrics: Floats
    """[pairs, 2]: clean and corrupted."""

    @cached_property
    def skill(self) -> Skill:
        return skill(self.task.metric, self.metrics[:, 0], self.metrics[:, 1], seed=0)


def node_scores(lab: Lab, task: Task) -> NodeScores:
    def compute(engine: "Engine", advance: Advance) -> Measurement:
        from modcirc.engine.nodes import score_nodes

        pairs, nodes = engine.tokenizer.pairs(task), Nodes(lab.subject.model)
        return Measurement(score_nodes(engine.network, nodes, pairs, task.metric, lab.batch_size, advance), {})

    what = f"effects of nodes on {task.name} ({len(task.pairs)} pairs)"
    arrays = lab.require(lab.key("nodes", [_VERSION, task.content]), what, compute).arrays
    mean, absolute, squares = arrays["means"]
    error = np.sqrt(np.maximum(squares - mean**2, 0) / max(len(task.pairs) - 1, 1))
    return NodeScores(task, mean, absolute, error, arrays["metrics"].astype(np.float64))


@dataclass(frozen=True)
class Profile:
    """Some nodes on one task, in detail. See `engine.nodes.profile_nodes`."""

    activations: Floats
    heads: Floats
    edges: Floats


def node_profile(lab: Lab, task: Task, numbers: Numbers, wired: Numbers) -> Profile:
    """Both lists of nodes ascend. Edges are measured among `wired`."""

    def compute(engine: "Engine", advance: Advance) -> Measurement:
        from modcirc.engine.nodes import profile_nodes

        run = (engine.tokenizer.pairs(task), task.metric, lab.batch_size, advance)
        return Measurement(profile_nodes(engine.network, Nodes(lab.subject.model), numbers, wired, *run), {})

    key = lab.key("profile", [_VERSION, task.content, numbers.tolist(), wired.tolist()])
    what = f"activations{' and edges' * bool(len(wired))} of nodes on {task.name}"
    arrays = lab.require(key, what, compute).arrays
    return Profile(arrays["activations"], arrays["heads"], arrays["edges"])


def knocked_out(lab: Lab, task: Task, sets: Sequence[Numbers]) -> Floats:
    """[pairs, 2 + sets]: the clean and the corrupted metric, then the clean run's with each set corrupted."""

    def compute(engine: "Engine", advance: Advance) -> Measurement:
        from modcirc.engine.nodes import knock_out

        run = (engine.tokenizer.pairs(task), task.metric, lab.batch_size, advance)
        return Measurement(knock_out(engine.network, Nodes(lab.subject.model), sets, *run), {})

    key = lab.key("knock-outs", [_VERSION, task.content, [numbers.tolist() for numbers in sets]])
    return lab.require(key, f"{len(sets):,} knock-outs on {task.name}", compute).arrays["metrics"].astype(np.float64)


@dataclass(frozen=True)
class Heat:
    """How strongly some nodes respond to each token of some texts. A text's first token is left out."""

    numbers: Numbers
    tokens: list[list[str]]
    """For each text."""
    squares: Floats
    """[all tokens in turn, nodes]: squared norms."""

    def of(self, members: Numbers) -> list[Floats]:
        """For each text, the l2 norm of these nodes' activations at each token (He et al., section 4.4)."""
        norms = np.sqrt(self.squares[:, np.searchsorted(self.numbers, members)].sum(1))
        return np.split(norms, np.cumsum([len(text) for text in self.tokens[:-1]]))


def heat(lab: Lab, name: str, texts: Sequence[str], numbers: Numbers, bos: bool = True) -> Heat:
    """`numbers` ascend. `name` says where the texts are from."""

    def compute(engine: "Engine", advance: Advance) -> Measurement:
        from modcirc.engine.nodes import node_heat

        ids = engine.tokenizer.prompts(texts, bos)
        squares = node_heat(engine.network, Nodes(lab.subject.model), numbers, ids, lab.batch_size, advance)
        return Measurement({"squares": squares}, {"tokens": [engine.tokenizer.pieces(text[1:]) for text in ids]})

    key = lab.key("heat", [_VERSION, list(texts), bos, numbers.tolist()])
    found = lab.require(key, f"token heatmaps on {name}", compute)
    return Heat(numbers, found.facts["tokens"], found.arrays["squares"])
