"""The effect of every unit on a task's metric. Positive means that it helps.

Each method takes a batch, and gives the clean and corrupted metric [pairs] and the effects [pairs, units].
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from modcirc.claims.claim_form import Level
from modcirc.claims.spaces import Space
from modcirc.conventions import GATE_IG_POINTS
from modcirc.engine.attribution import attribute
from modcirc.engine.batches import Batch, batches_of, in_order
from modcirc.engine.gating import ComponentGates
from modcirc.engine.kernels import pack_weights
from modcirc.engine.levels import ComponentLevel, level_of
from modcirc.engine.network import Edit, Network
from modcirc.engine.precision import for_summing
from modcirc.engine.recording import Recording
from modcirc.engine.tokens import TokenPair
from modcirc.tasks.task import Metric

Scores = dict[str, Tensor]


def measure_effects(
    network: Network, pairs: Sequence[TokenPair], metric: Metric, method: str, space: Space, batch_size: int | None
) -> dict[str, NDArray[np.float32]]:
    """One row for each pair, in their order. Edges and neurons have `sums` of the effects and of their squares."""
    level, found, sums = level_of(network, space), [], np.zeros((2, len(space)))
    with torch.inference_mode(False), torch.no_grad():
        for chosen, batch in batches_of(network, pairs, metric, batch_size):
            found.append((chosen, scores := METHODS[method](batch, level)))
            if space.level is not Level.COMPONENT:
                sums += _powers_summed(scores.pop("effects"))
    arrays = {name: in_order([(chosen, scores[name]) for chosen, scores in found]) for name in found[0][1]}
    return arrays if "effects" in arrays else arrays | {"sums": sums.astype(np.float32)}


def _powers_summed(effects: Tensor) -> NDArray[np.float64]:
    return torch.stack([for_summing(values).sum(0) for values in (effects, effects.square())]).cpu().numpy()


def _attribution(integrated: bool) -> Callable[[Batch, ComponentLevel], Scores]:
    def method(batch: Batch, level: ComponentLevel) -> Scores:
        scores = attribute(batch, level.totals(batch), integrated)
        return scores | {"effects": level.by_unit(scores["effects"])}

    return method


def _record(batch: Batch, stream: Tensor) -> tuple[Tensor, Recording]:
    recording = Recording()
    return batch.measure(stream, recording)[0], recording


def patching(batch: Batch, _level: ComponentLevel) -> Scores:
    """Each replica shuts one gate. It resumes from that layer, whose attention is known from the clean run."""
    pack_weights(batch.network.blocks)
    corrupted, corrupted_run = _record(batch, batch.corrupted)
    clean, clean_run = _record(batch, batch.clean)
    one_shut = 1 - torch.eye(batch.network.heads + 1).to(batch.clean)[:, None]
    patched = []
    for layer, stream in enumerate([batch.clean, *clean_run.streams[:-1]]):
        for gates in one_shut.split(batch.replicas):
            edit = ComponentGates({layer: gates}, corrupted_run)
            edit.known[layer] = clean_run.head_outputs[layer]
            patched.append(batch.measure(stream.expand(len(gates), -1, -1), edit, start=layer))
    return {"clean": clean, "corrupted": corrupted, "effects": (clean - torch.cat(patched)).T}


def gate_ig(batch: Batch, _level: ComponentLevel) -> Scores:
    from captum.attr import IntegratedGradients

    corrupted, corrupted_run = _record(batch, batch.corrupted)
    clean = batch.measure(batch.clean, Edit())[0]

    def gated(gates: Tensor) -> Tensor:
        per_token = gates.unflatten(0, (-1, batch.size))[:, batch.owner]
        edit = ComponentGates(dict(enumerate(per_token.unbind(2))), corrupted_run)
        return batch.measure(batch.clean.expand(len(per_token), -1, -1), edit).flatten()

    all_open = batch.clean.new_ones(batch.size, batch.network.layers, batch.network.heads + 1)
    effects, error = IntegratedGradients(gated).attribute(
        all_open,
        n_steps=GATE_IG_POINTS,
        method="gausslegendre",
        internal_batch_size=batch.size * batch.replicas,
        return_convergence_delta=True,
    )
    return {"clean": clean, "corrupted": corrupted, "effects": effects.detach().flatten(1), "convergence_error": error}


METHODS = {"patching": patching, "eap": _attribution(False), "eap-ig": _attribution(True), "gate-ig": gate_ig}
