"""Consistency (He et al. 2025, equation 2): the largest share of tasks on which a module's interpretations agree.

Two interpretations are synonyms when their sentence embeddings are closer than those of nearly all decoys on the same
two tasks. A decoy is a heatmap that gives each word a random heat, and is interpreted just as a module is. So the
threshold allows for what two tasks' prompts, or one writer's sentences, share anyway, and is the same for all modules.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from modcirc.chat import Chat
from modcirc.claims.nodes import Numbers
from modcirc.conventions import DECOYS, SIGNIFICANT
from modcirc.engine.embedding import embed
from modcirc.measurements.nodes import Heat
from modcirc.measurements.sampling import Floats
from modcirc.progress import Progress, step
from modcirc.vocabulary.heatmaps import Reading, Texts
from modcirc.vocabulary.summary import gist
from modcirc.vocabulary.writing import questions, write
from modcirc.words import counted

_ROUNDING = 1e-5


@dataclass(frozen=True)
class Consistency:
    modules: Floats
    """From 1 / tasks to 1."""
    decoys: Floats
    fallbacks: float
    """The share of a language model's replies that were of no use, and gave way to computed summaries."""


def consistency(
    modules: Sequence[Numbers], heat: Mapping[str, Heat], chat: Chat | None, progress: Progress
) -> Consistency:
    readings = _readings(modules, heat)
    replies = write(readings, chat, progress)
    with step(progress, f"Comparing the interpretations of {counted(len(modules), 'module')} across tasks"):
        said = [reply.text or gist(reading) for reply, reading in zip(replies, readings, strict=True)]
        vectors = embed(said).reshape(len(heat), DECOYS + len(modules), -1).swapaxes(0, 1)
        speaks = np.array([bool(text) for text in said]).reshape(len(heat), -1).T
        synonyms = vectors @ vectors.swapaxes(1, 2) >= _thresholds(vectors[:DECOYS]) - _ROUNDING
        shares = np.array([largest_clique(own) / len(heat) for own in synonyms & speaks[:, None] & speaks[..., None]])
    faults = [reply.fault is not None for reply in replies if any(reply)]
    return Consistency(shares[DECOYS:], shares[:DECOYS], sum(faults) / max(len(faults), 1))


def calls_needed(modules: Sequence[Numbers], heat: Mapping[str, Heat], chat: Chat) -> int:
    """How many calls `consistency` would make, given the replies that are cached."""
    return chat.unanswered(questions(_readings(modules, heat)))


def _readings(modules: Sequence[Numbers], heat: Mapping[str, Heat]) -> list[Reading]:
    """Task by task: the decoys, and then the modules."""
    readings: list[Reading] = []
    for task, found in heat.items():
        texts = Texts({task: found})
        words, word_at = np.unique(texts.words, return_inverse=True)
        draws = np.random.default_rng(zlib.crc32(task.encode())).random((DECOYS, len(words)))
        readings += [*(Reading(texts, draw[word_at]) for draw in draws), *map(texts.read, modules)]
    return readings


def _thresholds(decoys: Floats) -> Floats:
    """[tasks, tasks], from embeddings [decoys, tasks, width]."""
    flat = decoys.reshape(-1, decoys.shape[-1])
    thresholds: Floats = np.quantile((flat @ flat.T).reshape(decoys.shape[:2] * 2), 1 - SIGNIFICANT, axis=(0, 2))
    return thresholds


def largest_clique(synonyms: NDArray[np.bool_]) -> int:
    """Synonymy is not transitive, and equation 2 asks it of every pair."""
    import networkx as nx

    return max(map(len, nx.find_cliques(nx.from_numpy_array(np.triu(synonyms, 1)))))
