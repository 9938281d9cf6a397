"""Each unit's effect on a task. It is computed in shards, so an interrupted run resumes."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from modcirc.claims.claim_form import Level
from modcirc.claims.spaces import space_of
from modcirc.conventions import EAP_IG_STEPS, GATE_IG_POINTS
from modcirc.errors import InputError
from modcirc.files.forms import Word
from modcirc.measurements.lab import Advance, Lab
from modcirc.measurements.sampling import Floats, resampled_means
from modcirc.measurements.store import Measurement
from modcirc.tasks.task import Metric, Task

if TYPE_CHECKING:
    from modcirc.engine.admission import Engine
    from modcirc.engine.tokens import TokenPair


class Method(Word):
    EAP_IG = "eap-ig"
    PATCHING = "patching"
    GATE_IG = "gate-ig"
    EAP = "eap"


# Change a method's entry whenever its results change, so that no old measurement is found.
_VERSIONS = {
    Method.PATCHING: [1],
    Method.EAP: [1],
    Method.EAP_IG: [1, EAP_IG_STEPS],
    Method.GATE_IG: [1, GATE_IG_POINTS],
}
_PAIRS_IN_A_SHARD = {Method.PATCHING: 32, Method.GATE_IG: 32, Method.EAP_IG: 128, Method.EAP: 128}
# Up to this many layers × width, a shard must be so many times larger to keep a card busy.
_SMALL_MODEL, _QUICK_SHARDS = 50_000, 8


@dataclass(frozen=True)
class Effects:
    """Units are in the order of their `Space`. Components have a value for each pair; edges and neurons only totals."""

    task: Task
    method: Method
    level: Level
    measurement: Measurement
    seed: int

    def __getitem__(self, name: str) -> Floats:
        """`effects`, `clean`, `corrupted` or, for gate-ig, `convergence_error`: one row for each pair."""
        return self.measurement.arrays[name].astype(np.float64)

    @cached_property
    def mean(self) -> Floats:
        mean: Floats = (
            self["effects"].mean(0) if self.level is Level.COMPONENT else self["sums"][0] / len(self.task.pairs)
        )
        return mean

    @cached_property
    def standard_error(self) -> Floats:
        """For edges and neurons."""
        pairs = len(self.task.pairs)
        error: Floats = np.sqrt(np.maximum(self["sums"][1] / pairs - self.mean**2, 0) / max(pairs - 1, 1))
        return error

    @cached_property
    def resampled(self) -> Floats:
        """For components."""
        return _resampled(self.measurement.arrays["effects"].tobytes(), len(self.mean), self.seed)


@lru_cache(maxsize=8)
def _resampled(values: bytes, columns: int, seed: int) -> Floats:
    """By content, since a dashboard reads the same measurement again for every click."""
    return resampled_means(np.frombuffer(values, np.float32).reshape(-1, columns).astype(np.float64), seed)


def effects(lab: Lab, task: Task, method: Method, level: Level = Level.COMPONENT) -> Effects | None:
    if task.metric is Metric.KL and method is Method.EAP:
        raise InputError("KL has no gradient on the clean run, so eap would score everything 0. Use eap-ig.")
    if level is not Level.COMPONENT and method not in (Method.EAP, Method.EAP_IG):
        raise InputError(f"{method} scores components only. For {level}s, use eap-ig or eap.")
    space = space_of(lab.subject.model, level)
    kind = method if level is Level.COMPONENT else f"{level}-{method}"

    def key(part: Task) -> str:
        return lab.key(kind, [_VERSIONS[method], *part.content])

    def measure(engine: "Engine", pairs: list["TokenPair"]) -> Measurement:
        from modcirc.engine.effects import measure_effects

        arrays = measure_effects(engine.network, pairs, task.metric, method, space, lab.batch_size)
        answers = {"correct": pairs[0].correct, "incorrect": pairs[0].incorrect}
        facts = {side: engine.tokenizer.pieces(ids[0]) if ids else [] for side, ids in answers.items()}
        return Measurement(arrays, facts | {"bos": bool(engine.tokenizer.lead(task.bos))})

    def compute(engine: "Engine", advance: Advance) -> Measurement:
        pairs, merged, network = engine.tokenizer.pairs(task), None, engine.network
        is_quick = network.device.type == "cuda" and network.layers * network.width <= _SMALL_MODEL
        step = max(_PAIRS_IN_A_SHARD[method] * (_QUICK_SHARDS if is_quick else 1), lab.batch_size or 0)
        for start in range(0, len(pairs), step):
            shard = replace(task, pairs=task.pairs[start : start + step])
            if (part := None if lab.fresh else lab.cache.get(key(shard))) is None:
                part = measure(engine, pairs[start : start + step])
                if len(pairs) > step:
                    lab.keep(key(shard), part)
            merged = _merged(merged, part) if merged else part
            advance(len(shard.pairs) / len(pairs))
        assert merged
        return merged

    of = "" if level is Level.COMPONENT else f" of {level}s"
    found = lab.obtain(key(task), f"{method} effects{of} on {task.name} ({len(task.pairs)} pairs)", compute)
    if found and found.arrays["effects" if level is Level.COMPONENT else "sums"].shape[1] != len(space):
        model = space.model
        raise InputError(f"{model.id} does not have {model.layers} layers of {model.heads} heads. Mend data/models/.")
    return Effects(task, method, level, found, lab.seed) if found else None


def _merged(first: Measurement, second: Measurement) -> Measurement:
    arrays = {
        name: array + second.arrays[name] if name == "sums" else np.concatenate([array, second.arrays[name]])
        for name, array in first.arrays.items()
    }
    return Measurement(arrays, first.facts)
