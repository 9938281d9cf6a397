"""An interpretation computed from the heatmaps: what a module responds to, where, and in which tasks."""

import json
from collections import Counter

import numpy as np

from modcirc.conventions import ENRICHED, MOSTLY
from modcirc.vocabulary.heatmaps import Reading, Texts
from modcirc.words import listed

SILENT = "Responds to no token more than to the others."
_WORDS, _GIST_WORDS, _CONTEXTS, _TASKS = 5, 3, 2, 3
_PLACES = {
    "opening": "among a prompt's first two tokens",
    "final": "a prompt's last token",
    "repeated": "repeats of an earlier token",
}
"""What the words themselves cannot show."""
_KINDS = {**_PLACES, "number": "in numbers", "capital": "in capitalised words", "punctuation": "punctuation"}


def quoted(text: str) -> str:
    """On one line, and unable to close its own quotes."""
    return json.dumps("".join(c if c.isprintable() or c in "\n\t" else " " for c in text), ensure_ascii=False)


def gist(reading: Reading) -> str:
    """A summary with no fixed wording and no task's name, which would make all of them alike or all distinct."""
    words = sorted(word.lower() if word.strip() else quoted(word) for word in reading.words(_GIST_WORDS))
    return " ".join([*(kind for kind in _marked(reading) if kind in _PLACES), *words])


def _marked(reading: Reading) -> list[str]:
    """The kinds of token that hold most of the peaks, and clearly more than their share."""
    least = {kind: max(MOSTLY, ENRICHED * marks.mean()) for kind, marks in reading.texts.kinds.items()}
    hot = reading.hot
    return [kind for kind, marks in reading.texts.kinds.items() if len(hot) and marks[hot].mean() >= least[kind]]


def summary(reading: Reading) -> str:
    texts, hot = reading.texts, reading.hot
    if not len(hot):
        return SILENT
    words = reading.words(_WORDS)
    share = np.mean([texts.words[place] in words for place in hot])
    kinds = [
        f"{texts.kinds[kind][hot].mean():.0%} are {_KINDS[kind]} ({texts.kinds[kind].mean():.0%} of all tokens)"
        for kind in _marked(reading)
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
