"""A task's metric with only some units kept, and the ranking that is learned from such runs."""

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from modcirc import conventions
from modcirc.claims.claim_form import Ablation
from modcirc.claims.spaces import Mask, Space
from modcirc.measurements.lab import Advance, Lab
from modcirc.measurements.sampling import Floats
from modcirc.measurements.store import Measurement
from modcirc.tasks.task import Task

if TYPE_CHECKING:
    from modcirc.engine.admission import Engine

KEPT_VERSION = _MASK_VERSION = 1


def kept_metrics(
    lab: Lab,
    task: Task,
    space: Space,
    circuits: Sequence[Mask],
    what: str,
    ablation: Ablation = Ablation.CORRUPTED,
    positions: Sequence[str] = (),
    sample: Sequence[int] | None = None,
) -> Floats:
    """[pairs, 2 + circuits]: the clean and the corrupted metric, then each circuit's.

    A circuit is [units], or [1 + positions, units]: what is kept everywhere, then also at each named position.
    `sample` picks the pairs that are run; means are still over all.
    """
    masks = [np.atleast_2d(circuit) for circuit in circuits]
    chosen = range(len(task.pairs)) if sample is None else sample
    templates = [pair.template for pair in task.pairs]

    def compute(engine: "Engine", advance: Advance) -> Measurement:
        from modcirc.engine.keeping import measure_kept

        pairs = engine.tokenizer.pairs(task)
        if positions:
            pairs = [engine.tokenizer.marked(text, ids, positions) for text, ids in zip(task.pairs, pairs, strict=True)]
        run = (task.metric, ablation, masks, chosen, lab.batch_size, advance)
        return Measurement({"metrics": measure_kept(engine.network, space, pairs, templates, *run)}, {})

    places = [[vars(pair.positions[name]) for name in positions] for pair in task.pairs]
    kept = hashlib.sha256(np.packbits(np.concatenate(masks)).tobytes()).hexdigest()
    inputs = [KEPT_VERSION, task.content, templates, places, list(chosen), space.level, ablation, len(masks), kept]
    return lab.require(lab.key("kept", inputs), what, compute).arrays["metrics"].astype(np.float64)


def learned_ranking(lab: Lab, task: Task, space: Space, scores: Floats) -> Floats:
    """Higher is better. `scores` are the task's EAP-IG effects, which it starts from."""

    def compute(engine: "Engine", advance: Advance) -> Measurement:
        from modcirc.engine.masking import learn_ranking

        pairs = engine.tokenizer.pairs(task)
        ranking = learn_ranking(engine.network, space, pairs, task.metric, scores, lab.seed, advance)
        return Measurement({"ranking": ranking.astype(np.float32)}, {})

    settings = [conventions.EAP_IG_STEPS, conventions.MASK_STEPS, conventions.MASK_PAIRS, conventions.MASK_SHORTLIST]
    key = lab.key("mask", [_MASK_VERSION, settings, task.content, space.level, lab.seed])
    return lab.require(key, f"a learned mask over {space.level}s on {task.name}", compute).arrays["ranking"]
