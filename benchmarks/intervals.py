"""How often the interval of causal coverage holds the true value, with the shipped IOI pairs as the population.

python benchmarks/intervals.py
"""

import numpy as np

from modcirc.claims.registry import load_registry
from modcirc.measurements.effects import Method, effects
from modcirc.measurements.lab import Lab
from modcirc.measurements.sampling import central_range, interval_around, resampled_means
from modcirc.measurements.subject import Subject
from modcirc.tasks.catalog import load_task
from modcirc.workspace import Workspace

TRIALS = 1000

registry = load_registry(Workspace.at())
wang = registry.claim("wang2023-ioi")
lab = Lab(Subject(wang.model, registry.models, None), registry.workspace)
population = effects(lab, load_task("ioi", registry.workspace), Method.EAP_IG)["effects"]
claimed = [component in wang.components for component in wang.model.components]


def share(means: np.ndarray) -> np.ndarray:
    return np.abs(means)[..., claimed].sum(-1) / np.abs(means).sum(-1)


rng, truth = np.random.default_rng(0), share(population.mean(0))
print(f"{TRIALS} trials each; the standard error is about 1 point, and the aim is 95%")
for pairs in (16, 64, 112, 448):
    ours = plain = 0
    for trial in range(TRIALS):
        sample = population[rng.integers(len(population), size=pairs)]
        spread = central_range(share(resampled_means(sample, trial)))
        low, high = interval_around(share(sample.mean(0)), spread)
        ours, plain = ours + (low <= truth <= high), plain + (spread[0] <= truth <= spread[2])
    print(f"{pairs:4} pairs: {ours / TRIALS:.0%}; plain percentiles {plain / TRIALS:.0%}")
