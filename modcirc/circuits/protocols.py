"""How all that lies outside a circuit is removed. The protocol decides the answer, so it is always named."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from modcirc.claims.claim import Claim
from modcirc.claims.claim_form import Ablation, Level, Origin, OtherMlps
from modcirc.claims.components import Component, parse_components
from modcirc.claims.spaces import Mask, Space
from modcirc.files.yaml_file import plain_key
from modcirc.tasks.task import Task

_ABLATIONS = {Ablation.CORRUPTED: "corrupted values", Ablation.MEAN: "template means", Ablation.ZERO: "zeros"}


@dataclass(frozen=True)
class Protocol:
    ablation: Ablation
    other_mlps: OtherMlps | None
    """None at the level of edges and neurons."""
    positions: tuple[str, ...] = ()

    def __str__(self) -> str:
        mlps = f", other MLPs {self.other_mlps}" if self.other_mlps else ""
        return f"{_ABLATIONS[self.ablation]}{mlps}{', at its positions' if self.positions else ''}"

    def claimed(self, claim: Claim, space: Space) -> Mask:
        """[1 + positions, units]: the claim's units that act everywhere, then those at each position."""
        if not self.positions:
            return space.claimed(claim)[None]
        places, keys = _places(claim), [None, *map(plain_key, self.positions)]
        return np.stack([space.mask(c for c in claim.components if key in places.get(c, {None})) for key in keys])

    def alone(self, claimed: Mask, space: Space) -> Mask:
        """What is kept when the circuit runs by itself."""
        kept = claimed.copy()
        if self.other_mlps is OtherMlps.RUNNING:
            kept[0] |= space.mask(c for c in space.model.components if c.is_mlp) & ~claimed.any(0)
        return kept


def protocols(claim: Claim, task: Task) -> tuple[list[Protocol], list[str]]:
    """The default, mean ablation, the default with the MLPs ablated too, and the claim's own; and any notes."""
    stated, positions, notes = claim.stated.protocol, tuple[str, ...](), []
    mlps: OtherMlps | None = None
    if claim.level is Level.COMPONENT:
        # A search over components could have chosen any MLP. A module is discovered too, but cannot hold one.
        could_name_mlps = claim.origin is Origin.DISCOVERED and not claim.is_module
        mlps = OtherMlps.ABLATED if could_name_mlps else OtherMlps.RUNNING
        wanted = {place for places in _places(claim).values() for place in places if place}
        known = {
            plain_key(name): name for name in task.pairs[0].positions if all(name in p.positions for p in task.pairs)
        }
        if wanted <= known.keys():
            positions = tuple(known[place] for place in sorted(wanted))
        else:
            notes.append(f"{task.name} does not mark all of the claim's positions, so its members act at every token.")
    found = [Protocol(Ablation.CORRUPTED, mlps), Protocol(Ablation.MEAN, mlps, positions)]
    found.append(Protocol(Ablation.CORRUPTED, mlps and OtherMlps.ABLATED))
    own = Protocol(
        (stated and stated.ablation) or Ablation.CORRUPTED, mlps and ((stated and stated.other_mlps) or mlps), positions
    )
    return list(dict.fromkeys([*found, *[own] * bool(stated)])), notes


def _places(claim: Claim) -> dict[Component, set[str | None]]:
    """Where each component with a stated position acts. None, from a role without one, means everywhere."""
    roles = {plain_key(role): members for role, members in claim.roles.items()}
    stated = {plain_key(name): (name, positions) for name, positions in claim.stated.positions.items()}
    places: dict[Component, set[str | None]] = {}
    for key, (name, positions) in stated.items():
        members: Iterable[Component] = roles[key] if key in roles else parse_components(name)
        for component in members:
            places.setdefault(component, set()).update(map(plain_key, positions))
            if key in roles and any(component in others for role, others in roles.items() if role not in stated):
                places[component].add(None)
    return places
