"""Runs a method on all of a task's pairs."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from modcirc.claims.claim_form import Level
from modcirc.claims.spaces import Space
from modcirc.engine.batches import batches_of, in_order
from modcirc.engine.levels import level_of
from modcirc.engine.methods import Method
from modcirc.engine.network import Network
from modcirc.engine.precision import for_summing
from modcirc.engine.tokens import TokenPair
from modcirc.progress import Advance
from modcirc.tasks.task import Metric


def measure_effects(
    network: Network,
    pairs: Sequence[TokenPair],
    metric: Metric,
    method: Method,
    space: Space,
    batch_size: int | None,
    advance: Advance,
) -> dict[str, NDArray[np.float32]]:
    """One row for each pair, in their order. Edges and neurons have `sums` of the effects and of their squares."""
    level, found, sums = level_of(network, space), [], np.zeros((2, len(space)))
    with torch.no_grad():
        for chosen, batch in batches_of(network, pairs, metric, batch_size):
            found.append((chosen, scores := method.traits.scores(batch, level)))
            advance(len(chosen) / len(pairs))
            if space.level is not Level.COMPONENT:
                sums += _powers_summed(scores.pop("effects"))
    arrays = {name: in_order([(chosen, scores[name]) for chosen, scores in found]) for name in found[0][1]}
    return arrays if "effects" in arrays else arrays | {"sums": sums.astype(np.float32)}


def _powers_summed(effects: Tensor) -> NDArray[np.float64]:
    return torch.stack([for_summing(values).sum(0) for values in (effects, effects.square())]).cpu().numpy()
