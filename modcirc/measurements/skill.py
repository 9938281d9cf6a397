"""Whether a model can do a task."""

from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

from modcirc.conventions import CONFIDENCE
from modcirc.measurements.sampling import Floats, Interval, central_range, resampled_means
from modcirc.tasks.task import Metric

CHANCE_ACCURACY = 0.5


@dataclass(frozen=True)
class Skill:
    accuracy: float | None
    """How often the correct answers beat the incorrect ones. None for a metric that does not compare them."""
    interval: Interval | None
    separates: bool
    """Whether the clean prompts clearly do better than the corrupted ones."""

    @property
    def fault(self) -> str | None:
        if self.interval and self.interval[0] <= CHANCE_ACCURACY:
            return f"it is right on {self.accuracy:.0%} of the pairs, not clearly above chance ({CHANCE_ACCURACY:.0%})"
        return None if self.separates else "it does not clearly do better on the clean prompts than on the corrupted"


def skill(metric: Metric, clean: Floats, corrupted: Floats, seed: int) -> Skill:
    """From each pair's metric."""
    separates = (
        len(clean) > 1 and float(central_range(resampled_means((clean - corrupted)[:, None], seed))[0, 0]) > 1e-6
    )
    if metric in (Metric.KL, Metric.LOGIT):
        return Skill(None, None, separates)
    return Skill(float((clean > 0).mean()), _wilson(int((clean > 0).sum()), len(clean)), separates)


def _wilson(right: int, pairs: int) -> Interval:
    """A bootstrap would give no width to a task that is always answered right."""
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    centre, reach = right + z**2 / 2, z * sqrt(right * (pairs - right) / pairs + z**2 / 4)
    return max(0.0, (centre - reach) / (pairs + z**2)), min(1.0, (centre + reach) / (pairs + z**2))
