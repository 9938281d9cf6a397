"""Which tasks' subgraphs hold a module."""

from collections.abc import Sequence

import numpy as np

from modcirc.claims.nodes import Numbers
from modcirc.claims.spaces import Mask
from modcirc.measurements.sampling import Floats


def inside(modules: Sequence[Numbers], subgraphs: Sequence[Numbers]) -> Floats:
    """[modules, tasks]: the share of a module's nodes that a task's subgraph holds."""
    sizes = np.array([len(module) for module in modules], np.intp)
    members, owners = np.concatenate([sizes[:0], *modules]), np.repeat(np.arange(len(modules)), sizes)
    held = [np.bincount(owners, np.isin(members, numbers), len(modules)) for numbers in subgraphs]
    shares: Floats = np.stack(held, axis=1) / sizes[:, None]
    return shares


def reusability(modules: Sequence[Numbers], subgraphs: Sequence[Numbers]) -> Floats:
    """Equation 4: for each module, the share of the tasks whose subgraph holds all of it."""
    shares: Floats = (inside(modules, subgraphs) == 1).mean(1)
    return shares


def used(shares: Floats) -> Mask:
    """A task uses a module if its subgraph holds more than half of it."""
    return shares > 0.5
