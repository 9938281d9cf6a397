"""auto-circuit's prune scores: for each receiving hook, a tensor of [position (optional), head (if any), source]."""

import numpy as np

from modcirc.claims.components import EMBEDDINGS, Component
from modcirc.claims.formats.circuit_file import CircuitFile
from modcirc.claims.formats.listing import Listing
from modcirc.claims.formats.names import end_at_hook, misfit
from modcirc.errors import InputError


def read(file: CircuitFile, listing: Listing) -> str | None:
    items = file.pickled.items() if isinstance(file.pickled, dict) else []
    if not items or not all(isinstance(k, str) and "hook_" in k and isinstance(v, np.ndarray) for k, v in items):
        return None
    model = listing.model
    nodes: list[Component | str] = [EMBEDDINGS, *model.components]
    for hook, scores in items:
        first = end_at_hook(hook, 0, model)[0]
        sources = [node for node in nodes if model.feeds(node, first)]
        shape = (*[model.heads] * (isinstance(first, Component) and not first.is_mlp), len(sources))
        if not sources or not scores.size:
            raise InputError(f"has no scores for edges into {hook}. Save the scores of a factorised model.")
        if scores.shape[-len(shape) :] != shape or scores.ndim > len(shape) + 1:
            raise misfit(f"scores of shape {list(scores.shape)} at {hook}", f"{list(shape)}", model)
        if scores.ndim > len(shape) and not listing.notes:
            listing.notes.append("An edge counts by its largest score at any position.")
        largest = np.abs(scores.astype(float)).reshape(-1, *shape).max(0).reshape(-1, len(sources))
        for index, row in enumerate(largest.tolist()):
            for source, score in zip(sources, row, strict=True):
                listing.add_edge((source, ""), end_at_hook(hook, index, model), score, marked=False)
    return "auto-circuit's scores"
