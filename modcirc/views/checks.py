"""Figures with their interval, control and threshold, from the arrays of a measurement."""

from collections.abc import Set

import numpy as np
from numpy.typing import NDArray

from modcirc.claims.claim import NO_ROLE, Claim
from modcirc.claims.components import Component, heads_of
from modcirc.claims.findings import Control
from modcirc.claims.models import Model
from modcirc.claims.reconciliations import Check
from modcirc.conventions import DIRECT_SHARE, RANDOM_SETS
from modcirc.measurements.sampling import Floats, central_range, random_orders, resampled_means
from modcirc.measurements.store import Measurement

_DIGITS = 5
_HEADS_SHOWN = 5


def check(
    name: str,
    value: float,
    resampled: Floats | None = None,
    controls: Floats | None = None,
    threshold: float | None = None,
) -> Check:
    """It passes at the threshold, and above the range of the controls."""

    def spread(values: Floats | None) -> list[float]:
        return [] if values is None else [round(end, _DIGITS) for end in central_range(values).tolist()]

    value, interval, chance = round(float(value), _DIGITS), spread(resampled), spread(controls)
    return Check(
        name=name,
        value=value,
        interval=(interval[0], interval[2]) if interval else None,
        control=Control(low=chance[0], median=chance[1], high=chance[2]) if chance else None,
        threshold=threshold,
        passed=(threshold is None or value >= threshold) and (not chance or value > chance[2]),
    )


def aside(figure: Check) -> Check:
    """Shown, but no part of the verdict."""
    return figure.model_copy(update={"threshold": None, "passed": None})


def ratio(
    name: str, above: Floats, below: Floats, seed: int, controls: Floats | None = None, threshold: float | None = None
) -> Check:
    """Σ above / Σ below over pairs, or 0 where nothing is below. `controls` are other means of `above`."""
    both = np.stack([above, below], 1).astype(np.float64)
    means = np.vstack([both.mean(0), resampled_means(both, seed)])
    wholes = np.where(means[:, 1] == 0, np.inf, means[:, 1])
    ratios = means[:, 0] / wholes
    return check(name, ratios[0], ratios[1:], None if controls is None else controls / wholes[0], threshold)


def accuracy(name: str, found: Measurement, seed: int, threshold: float | None) -> Check:
    """Of interchanges in both directions of each pair."""
    succeeded = (found.arrays["margins"][1:] > 0).mean(1)
    return ratio(name, succeeded[0], np.ones_like(succeeded[0]), seed, succeeded[1:].mean(1), threshold)


def columns(model: Model, heads: Set[Component]) -> list[int]:
    return sorted(head.layer * model.heads + head.head for head in heads)


def random_heads(model: Model, count: int, sets: int, seed: int) -> NDArray[np.intp]:
    """[sets, count], as columns among the heads alone."""
    among_heads = np.cumsum([not component.is_mlp for component in model.components]) - 1
    drawn: NDArray[np.intp] = among_heads[random_orders(model, RANDOM_SETS, seed)[:sets, :count]]
    return drawn


def direct_share(name: str, found: Measurement, model: Model, heads: Set[Component], seed: int) -> Check:
    """Σ(heads × total) / Σ(total²), against random sets of as many heads."""
    products, total = found.arrays["heads"].astype(np.float64), found.arrays["total"]
    chance = products.mean(0)[random_heads(model, len(heads), RANDOM_SETS, seed)].sum(1)
    return ratio(name, products[:, columns(model, heads)].sum(1), total, seed, chance, DIRECT_SHARE)


def share_parts(found: Measurement, claim: Claim, seed: int) -> list[Check]:
    """The share of each of the claim's roles, and of the heads that write most, whether it names them or not."""
    model, written = claim.model, abs(found.arrays["heads"].mean(0))
    groups = {role: heads_of(members) for role, members in claim.roles.items() if role != NO_ROLE}
    every = sorted(heads_of(model.components))
    for head in (every[column] for column in np.argsort(-written, kind="stable")[:_HEADS_SHOWN]):
        groups[f"{head}{' (not claimed)' * (head not in claim.heads)}"] = frozenset({head})
    parts = [direct_share(name, found, model, heads, seed) for name, heads in groups.items() if heads]
    total = found.arrays["total"]
    rest = ratio("MLPs and embeddings", total - found.arrays["heads"].sum(1), total, seed)
    return list(map(aside, [*parts, rest]))
