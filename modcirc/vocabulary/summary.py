"""An interpretation computed from the heatmaps: what a module responds to, where, and in which tasks."""

import json
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from modcirc.vocabulary.heatmaps import Reading, Texts
from modcirc.words import listed

SILENT = "Responds to no token more than to the others."
_WORDS, _GIST_WORDS, _CONTEXTS, _TASKS = 5, 3, 2, 3
_MOSTLY, _ENRICHED = 0.5, 1.5


def quoted(text: str) -> str:
    """On one line, and unable to close its own quotes."""
    return json.dumps("".join(c if c.isprintable() or c in "\n\t" else " " for c in text), ensure_ascii=False)


def gist(reading: Reading) -> str:
    """The hottest words alone: no wording of ours and no task's name, which would make all alike or all distinct."""
    return " ".join(sorted(word.lower() if word.strip() else quoted(word) for word in reading.words(_GIST_WORDS)))


def summary(reading: Reading) -> str:
    texts, hot = reading.texts, reading.hot
    if not len(hot):
        return SILENT
    words = reading.words(_WORDS)
    share = np.mean([texts.words[place] in words for place in hot])
    kinds = [
        f"{marks[hot].mean():.0%} are {kind} ({marks.mean():.0%} of all tokens)"
        for kind, marks in _kinds(texts).items()
        if marks[hot].mean() >= max(_MOSTLY, _ENRICHED * marks.mean())
    ]
    tasks = Counter(texts.tasks[text] for text in np.unique(texts.text_at[hot]))
    strongest = [f"{task} ({count / tasks.total():.0%})" for task, count in tasks.most_common(_TASKS)]
    contexts = dict.fromkeys(_context(texts, place) for place in reading.examples(_CONTEXTS))
    return (
        f"Responds most to {listed(map(quoted, words))} ({share:.0%} of its peaks), as in {listed(contexts)}. "
        + (f"Of its peaks, {listed(kinds)}. " if kinds else "")
        + f"Its strongest texts are from {listed(strongest)}."
    )


def _context(texts: Texts, place: int) -> str:
    shown, token = texts.around(place, 6, 2), texts.tokens[place]
    before, after = "".join(texts.tokens[shown.start : place]), "".join(texts.tokens[place + 1 : shown.stop])
    return quoted(f"{before[-60:]}{' ' * token.startswith(' ')}[{token.strip(' ')[:30]}]{after[:30]}".strip(" "))


def _kinds(texts: Texts) -> dict[str, NDArray[np.bool_]]:
    """Which tokens are of each kind."""
    offsets = np.arange(len(texts.tokens)) - texts.bounds[texts.text_at]
    left = np.diff(texts.bounds)[texts.text_at] - offsets - 1
    first: dict[tuple[int, str], int] = {}
    pairs = enumerate(zip(texts.text_at.tolist(), texts.tokens, strict=True))
    return {
        "among a prompt's first two tokens": offsets < 2,
        "a prompt's last token": left == 0,
        "just before a prompt's last token": (left == 1) | (left == 2),
        "repeats of an earlier token": np.array([first.setdefault(pair, n) != n for n, pair in pairs]),
        "in numbers": np.array([word.isdigit() for word in texts.words]),
        "in capitalised words": np.array([word[:1].isupper() for word in texts.words]),
        "punctuation": np.array([not any(map(str.isalnum, word)) for word in texts.words]),
    }
