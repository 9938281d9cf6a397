"""Where a module's token heatmap peaks (He et al. 2025, section 4.4).

The heat is the l2 norm of the members' activations. A norm is never near zero, so it is read from its median up.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from modcirc.claims.interpretation import Heatmap
from modcirc.claims.nodes import Numbers
from modcirc.conventions import ACTIVATING_SHARE, NEAR_PEAK
from modcirc.measurements.nodes import Heat
from modcirc.measurements.sampling import Floats

_BEFORE, _AFTER, _LONGEST_WORD = 23, 8, 30
_ROUNDING = 1e-4
"""Prompts that start alike have the same heat there, but for the last digits."""


class Texts:
    """Some tasks' prompts, with their tokens laid end to end. A place is an index into those."""

    def __init__(self, heat: Mapping[str, Heat]) -> None:
        self._heat = list(heat.values())
        texts = [(task, text) for task, found in heat.items() for text in found.tokens if text]
        self.tasks = [task for task, _ in texts]
        self.tokens = [token for _, text in texts for token in text]
        self.words = [word for _, text in texts for word in _words(text)]
        self.bounds = np.cumsum([0, *(len(text) for _, text in texts)])
        self.text_at = np.repeat(np.arange(len(texts)), np.diff(self.bounds))

    @property
    def strings(self) -> list[str]:
        return ["".join(self.tokens[start:end]) for start, end in pairwise(self.bounds)]

    @cached_property
    def kinds(self) -> dict[str, NDArray[np.bool_]]:
        """Which tokens are of each kind."""
        places, first = np.arange(len(self.tokens)), dict[tuple[int, str], int]()
        pairs = enumerate(zip(self.text_at.tolist(), self.tokens, strict=True))
        return {
            "opening": places < self.bounds[self.text_at] + 2,
            "final": places == self.bounds[self.text_at + 1] - 1,
            "repeated": np.array([first.setdefault(pair, place) != place for place, pair in pairs]),
            "number": np.array([word.isdigit() for word in self.words]),
            "capital": np.array([word[:1].isupper() for word in self.words]),
            "punctuation": np.array([not any(map(str.isalnum, word)) for word in self.words]),
        }

    def read(self, members: Numbers) -> "Reading":
        return Reading(self, np.concatenate([text for found in self._heat for text in found.of(members)]))

    def loudest_share(self, members: Numbers, places: Numbers) -> float | None:
        """The largest share of the squared heat at these places that one member holds."""
        squares = np.array([np.square(self.read(node).norms[places]).sum() for node in members[:, None]])
        return round(float(squares.max() / squares.sum()), 2) if len(places) else None

    def around(self, place: int, before: int, after: int) -> slice:
        """Within its own text."""
        start, end = self.bounds[self.text_at[place] :][:2]
        return slice(max(start, place - before), min(end, place + after + 1))


def _words(tokens: list[str]) -> list[str]:
    """For each token, the word that it is part of."""
    starts = [n for n, token in enumerate(tokens) if not (n and tokens[n - 1][-1:].isalnum() and token[:1].isalnum())]
    return [
        "".join(tokens[start:end]).strip(" ")[:_LONGEST_WORD] or " "
        for start, end in pairwise([*starts, len(tokens)])
        for _ in range(start, end)
    ]


def activating(peaks: Floats) -> NDArray[np.bool_]:
    """The texts with the highest peaks, ties included."""
    least = np.sort(peaks)[-max(1, round(ACTIVATING_SHARE * len(peaks)))]
    chosen: NDArray[np.bool_] = peaks >= least * (1 - _ROUNDING)
    return chosen


@dataclass(frozen=True)
class Reading:
    """One module's heat on some texts."""

    texts: Texts
    norms: Floats

    @cached_property
    def heat(self) -> Floats:
        """0 at the median token and below, and 1 at the hottest."""
        above = np.maximum(self.norms - np.median(self.norms), 0)
        heat: Floats = above / above.max() if above.max() > _ROUNDING * self.norms.max() else np.zeros_like(above)
        return heat

    @cached_property
    def peaks(self) -> Floats:
        """Each text's highest norm."""
        return np.maximum.reduceat(self.norms, self.texts.bounds[:-1])

    @cached_property
    def hot(self) -> Numbers:
        """The places at or near the peaks of the activating texts, hottest first. None, if the heat is flat."""
        tops, at = np.maximum.reduceat(self.heat, self.texts.bounds[:-1]), self.texts.text_at
        places = np.flatnonzero(activating(self.peaks)[at] & (self.heat >= NEAR_PEAK * tops[at]) & (self.heat > 0))
        return places[np.argsort(-self.heat[places].round(3), kind="stable")]

    def words(self, most: int) -> list[str]:
        """Those that are hot most often."""
        return [word for word, _ in Counter(self.texts.words[place] for place in self.hot).most_common(most)]

    def examples(self, most: int) -> list[int]:
        """Hot places, each in another text. A task's second example comes after every other task's first."""
        first: dict[int, int] = {}
        for place in self.hot.tolist():
            first.setdefault(self.texts.text_at[place], place)
        seen, turns = Counter[str](), {}
        for text, place in first.items():
            turns[place] = seen[self.texts.tasks[text]]
            seen[self.texts.tasks[text]] += 1
        return sorted(turns, key=turns.__getitem__)[:most]

    def heatmap(self, place: int) -> Heatmap:
        shown = self.texts.around(place, _BEFORE, _AFTER)
        return Heatmap(
            task=self.texts.tasks[self.texts.text_at[place]],
            tokens=tuple(self.texts.tokens[shown]),
            heat=tuple(round(value, 2) for value in self.heat[shown].tolist()),
        )
