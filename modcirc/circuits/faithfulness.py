"""Faithfulness, from the metrics of a run in which only a circuit is kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modcirc.claims.findings import Control
from modcirc.conventions import CONTROL_PAIRS
from modcirc.errors import InputError
from modcirc.measurements.sampling import Floats, central_range, resampled_means
from modcirc.tasks.task import Task

DIGITS = 5


class NotSeparated(InputError):
    """The model does no better on some clean prompts than on their corrupted ones."""


@dataclass(frozen=True)
class Runs:
    """`metrics` are [pairs, 2 + circuits], as `kept_metrics` gives them."""

    metrics: Floats
    seed: int

    @cached_property
    def _means(self) -> Floats:
        """The estimate, then the bootstrap's."""
        return np.vstack([self.metrics.mean(0), resampled_means(self.metrics, self.seed)])

    @property
    def separates(self) -> bool:
        gaps = self._means[:, 0] - self._means[:, 1]
        return len(self.metrics) > 1 and bool(central_range(gaps[1:])[0] > 1e-6)

    def checked(self, task: Task) -> "Runs":
        if not self.separates:
            clean, corrupted = self._means[0, :2]
            raise NotSeparated(
                f"On {len(self.metrics)} pairs of {task.name}, the model does not clearly do better "
                f"on the clean prompts ({clean:.3g}) than on the corrupted ones ({corrupted:.3g}), "
                "so faithfulness has no meaning. Check the answers, add pairs, or choose a task that this model can do."
            )
        return self

    @cached_property
    def faithfulness(self) -> Floats:
        """(m(circuit) − m(corrupted)) / (m(clean) − m(corrupted)), as [1 + resamples, circuits]."""
        clean, corrupted, kept = self._means[:, :1], self._means[:, 1:2], self._means[:, 2:]
        gaps = clean - corrupted
        return (kept - corrupted) / np.where(gaps == 0, np.inf, gaps)


def estimate(values: Floats) -> tuple[float, tuple[float, float]]:
    """The value and the interval of one column of `Runs.faithfulness`, or of a difference of two."""
    low, _, high = central_range(values[1:]).round(DIGITS).tolist()
    return round(float(values[0]), DIGITS), (low, high)


def control(values: Floats) -> Control:
    low, median, high = central_range(values).round(DIGITS).tolist()
    return Control(low=low, median=median, high=high)


def control_sample(task: Task, seed: int) -> Sequence[int]:
    """The pairs that the many runs of random sets and of single members are made on."""
    return sorted(np.random.default_rng(seed).permutation(len(task.pairs))[:CONTROL_PAIRS].tolist())
