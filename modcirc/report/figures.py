"""Numbers as text."""

from modcirc.measurements.sampling import Chance, Interval


def number(share: float, digits: int = 1) -> str:
    """A share in per cent, without the sign."""
    return f"{share * 100:z.{digits}f}"


def percent(share: float | None, digits: int = 1) -> str:
    return "" if share is None else f"{number(share, digits)}%"


def span(interval: Interval | Chance, digits: int = 1) -> str:
    low, high = (interval.low, interval.high) if isinstance(interval, Chance) else interval
    start = number(low, digits)
    return f"{start}{' to ' if start.startswith('-') else '–'}{number(high, digits)}"


def probability(p: float | None) -> str:
    return "" if p is None else f"{p:.0e}" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"
