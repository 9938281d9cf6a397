"""Heat that is made up, so that the right interpretation is known."""

import re

import numpy as np

from modcirc.measurements.nodes import Heat

ANIMALS = ["dog", "cat", "horse", "rabbit", "sheep", "cow", "goat", "pig"]
CITIES = ["Paris", "London", "Rome", "Berlin", "Madrid", "Vienna", "Lisbon", "Oslo"]
OTHERS = ["hammer", "theory", "spoon", "invoice", "ladder", "melody", "winter", "carpet", "engine", "pencil", "debt"]
OTHERS += ["window", "law", "bottle", "cloud", "shirt"]
FIT, HELD_OUT = ("We spoke of {} today", "She drew {} again"), ("They asked about {} later", "He forgot {} twice")


def quietly(label, done):
    pass


def modules(*members):
    return [np.atleast_1d(numbers) for numbers in members]


def heat_of(texts, *nodes):
    """A node is a function from the tokens so far to its norm at the last of them."""
    tokens = [re.findall(r" ?\w+|.", text, re.DOTALL) if isinstance(text, str) else text for text in texts]
    norms = [[node(text[: n + 1]) for node in nodes] for text in tokens for n in range(len(text))]
    return Heat(np.arange(len(nodes)), tokens, np.square(norms, dtype=np.float32))


def on(words, baseline=1, more=4):
    return lambda tokens: baseline + more * (tokens[-1].strip() in words)


def repeats(tokens):
    return 1 + (tokens[-1] in tokens[:-1])


def tasks(templates, *nodes):
    """A quarter of the texts name an animal, and a quarter a city."""
    return {
        f"task-{n}": heat_of([template.format(word) for word in ANIMALS + CITIES + OTHERS], *nodes)
        for n, template in enumerate(templates)
    }
