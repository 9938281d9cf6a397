"""From the checks of one test to its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

from modcirc.claims.reconciliations import Check, Relation
from modcirc.conventions import LITTLE_SHARED


@dataclass(frozen=True)
class Trial:
    """`checks` end with the one that compares the two claims, unless the test had to stop before it."""

    checks: Sequence[Check]
    pairs: int
    verdict: Relation
    reason: str
    parts: Sequence[Check] = ()
    stand_ins: Sequence[str] = ()
    layer: int | None = None


def judged(own: Sequence[Check], shared: Check, support: Sequence[Check] = ()) -> tuple[Relation, str]:
    """`own` say that there is something to compare. `support` is needed to reconcile, but not to tell apart.

    Falling short of a threshold shows no difference, so distinct claims must share little, and no more than chance.
    """
    if failed := [figure for figure in own if figure.passed is False]:
        return Relation.INCONCLUSIVE, f"Nothing can be compared: the {_shortfall(failed[0])}."
    failed = [figure for figure in (shared, *support) if figure.passed is False]
    if not failed:
        return Relation.RECONCILED, f"The {shared.name} is {shared.value:.0%}, and above chance."
    assert shared.control
    if max(shared.interval or [shared.value]) < LITTLE_SHARED and shared.value <= shared.control.high:
        return Relation.DISTINCT, f"The {shared.name} is only {shared.value:z.0%}, and no better than chance."
    return Relation.INCONCLUSIVE, f"The {_shortfall(failed[0])}."


def _shortfall(figure: Check) -> str:
    if figure.threshold is not None and (figure.value < figure.threshold or not figure.control):
        # Rounded down, since a figure just short of its threshold must not print as that threshold.
        return f"{figure.name} is {figure.value * 100 // 1:z.0f}%, short of the {figure.threshold:.0%} needed"
    return f"{figure.name} is {figure.value:z.0%}, which is no better than chance"
