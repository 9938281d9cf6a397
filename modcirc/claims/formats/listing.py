"""What a file lists, whatever its format, checked against the model as it is read."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize

from modcirc.claims.claim_form import Level
from modcirc.claims.components import EMBEDDINGS, LOGITS, Component, Edge, Neuron
from modcirc.claims.formats.names import End
from modcirc.claims.models import Model
from modcirc.errors import InputError

Unit = Component | Edge | Neuron | str
"""A feature is only its name."""

LEVELS = {Component: Level.COMPONENT, Edge: Level.EDGE, Neuron: Level.NEURON}


@dataclass
class Listing:
    model: Model
    marked: set[Unit] = field(default_factory=set)
    """What the file puts in the circuit."""
    sizes: dict[Unit, float] = field(default_factory=dict)
    """Absolute scores above zero, in the file's order. Their sign differs between tools, and within one."""
    unscored: set[Unit] = field(default_factory=set)
    always: set[Unit] = field(default_factory=set)
    """What is kept whatever the scores are."""
    roles: dict[str, set[Component]] = field(default_factory=lambda: defaultdict(set))
    keys: dict[str, Any] = field(default_factory=dict)
    """Further keys of the claim."""
    notes: list[str] = field(default_factory=list)
    _fitting: set[Component | str] = field(default_factory=lambda: {EMBEDDINGS, LOGITS})

    def add(self, unit: Unit, score: float = math.nan, marked: bool = True) -> None:
        """A unit that is listed again, as at another position, keeps its largest score."""
        if marked:
            self.marked.add(unit)
        if math.isnan(score):
            self.unscored.add(unit)
        elif abs(score) > self.sizes.get(unit, 0):
            self.sizes[unit] = abs(score)

    def add_component(self, component: Component, score: float = math.nan, marked: bool = True, role: str = "") -> None:
        self.model.check(component)
        self.add(component, score, marked)
        if role:
            self.roles[" ".join(normalize("NFC", role).split())].add(component)

    def add_neuron(self, neuron: Neuron, score: float = math.nan, marked: bool = True) -> None:
        self.model.check(neuron)
        self.add(neuron, score, marked)

    def add_edge(self, start: End, end: End, score: float = math.nan, marked: bool = True) -> None:
        """An edge into a head that names no input stands for all three."""
        source, (target, inputs) = start[0], end
        if source not in self._fitting or target not in self._fitting:
            for node in (source, target):
                if isinstance(node, Component):
                    self.model.check(node)
                    self._fitting.add(node)
        if start[1] or not self.model.feeds(source, target):
            fault = f"{source}{f'<{start[1]}>' * bool(start[1])} does not feed {target} in {self.model.id}"
            raise InputError(f"{fault}. Is the edge reversed, or the file about another model?")
        for input in inputs or ("qkv" if isinstance(target, Component) and not target.is_mlp else [""]):
            self.add(Edge(source, target, input), score, marked)

    def check_model_name(self, stated: object) -> None:
        """Models of one shape differ only by name. A folder's name says nothing, on either side."""
        if not isinstance(stated, str) or not stated or stated.startswith(("/", ".", "~")):
            return
        ours = (self.model.id, self.model.name, *self.model.aliases)
        if not (self.model.is_local or self.model.is_loaded or _plain(stated) in map(_plain, ours)):
            raise InputError(
                f"says that it is about {stated[:80]}, not {self.model.id}. Name that model, or if they are one, "
                "add the name to its aliases in data/models/."
            )


def _plain(model: str) -> str:
    return re.sub(r"[\W_]", "", model.rsplit("/")[-1].lower())
