"""The five criteria of He et al. (section 3), for some modules on tasks that they were not learned from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from modcirc.claims.nodes import Numbers
from modcirc.claims.spaces import Mask
from modcirc.claims.vocabulary import Settings
from modcirc.measurements.nodes import Heat
from modcirc.measurements.sampling import Floats
from modcirc.vocabulary.consistency import consistency
from modcirc.vocabulary.information import composability, kernels, mutual_information, standardised
from modcirc.vocabulary.material import Material
from modcirc.vocabulary.objective import Features
from modcirc.vocabulary.recipes import significant
from modcirc.vocabulary.reuse import inside, reusability, used

_RANDOM_DRAWS = 50


@dataclass(frozen=True)
class Jury:
    """What all the compared methods are rated on."""

    unseen: Material
    heat: Mapping[str, Heat]
    features: Features
    """Of the profiled nodes, on the unseen tasks."""
    reference: Numbers
    """The nodes that a module's locality is set against, with its own: the same for every method and seed."""

    def rate(self, modules: Sequence[Numbers], pool: Numbers, settings: Settings) -> dict[str, float]:
        """By the fields of a `Rating`. Chance draws from the nodes in `pool`."""
        subgraphs = [significant(scores, self.unseen.nodes, settings) for scores in self.unseen.scores]
        rng, members = np.random.default_rng(settings.seed), membership(modules, self.unseen.numbers)
        by_chance = [rng.permutation(pool)[: len(module)] for module in modules for _ in range(_RANDOM_DRAWS)]
        return {
            "modules": len(modules),
            "nodes": int(members.any(0).sum()),
            "size": float(np.mean([len(module) for module in modules])),
            "most_per_task": float(used(inside(modules, subgraphs)).sum(0).max()),
            "reusability": float(reusability(modules, subgraphs).mean()),
            "reusability_by_chance": float(reusability(by_chance, subgraphs).mean()),
            "consistency": float(np.mean(consistency(modules, self.heat, None, lambda *_: None))),
            "composability": float(
                np.mean([self._composability(p.activations, members) for p in self.unseen.profiles])
            ),
            "locality": float(np.mean([self._locality(module) for module in modules])),
        }

    def _locality(self, module: Numbers) -> float:
        numbers = np.union1d(self.reference, module)
        rows = np.searchsorted(self.unseen.numbers, numbers)
        features = Features(self.features.semantic[rows], self.features.grid[rows])
        return float(features.locality(membership([module], numbers)).sum())

    def _composability(self, activations: Floats, members: Mask) -> float:
        held = members.any(0)
        densities = kernels(standardised(activations[:, held]), members[:, held])
        flows = self.unseen.nodes.flows(self.unseen.numbers[held])
        return composability(mutual_information(densities, densities), members[:, held], flows)


def membership(modules: Sequence[Numbers], numbers: Numbers) -> Mask:
    """[modules, numbers]"""
    return np.array([np.isin(numbers, module) for module in modules])
