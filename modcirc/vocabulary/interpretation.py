"""Functional interpretations of modules, from their token heatmaps (He et al. 2025, section 4.4)."""

from collections.abc import Mapping, Sequence

from modcirc.chat import Chat
from modcirc.claims.interpretation import COMPUTED, Interpretation
from modcirc.claims.nodes import Numbers
from modcirc.measurements.nodes import Heat
from modcirc.progress import Progress, step
from modcirc.vocabulary.heatmaps import Texts
from modcirc.vocabulary.scoring import scores
from modcirc.vocabulary.summary import summary
from modcirc.vocabulary.writing import questions, write

_STORED_HEATMAPS = 3


def interpret(
    modules: Sequence[Numbers],
    fit: Mapping[str, Heat],
    held_out: Mapping[str, Heat],
    chat: Chat | None,
    progress: Progress,
    seed: int,
) -> list[Interpretation]:
    """Made from `fit` alone, and scored on `held_out`. Both go from a task's name to the heat on its prompts."""
    texts = Texts(fit)
    readings = [texts.read(members) for members in modules]
    replies = write(readings, chat, progress)
    said = [reply.text or summary(reading) for reply, reading in zip(replies, readings, strict=True)]
    with step(progress, "Scoring the interpretations on held-out texts"):
        scored = scores(modules, said, texts, Texts(held_out), seed)
    return [
        Interpretation(
            text=text,
            source=chat.model if chat and reply.text else COMPUTED,
            fallback=reply.fault,
            loudest=texts.loudest_share(members, reading.hot),
            score=score,
            heatmaps=tuple(map(reading.heatmap, reading.examples(_STORED_HEATMAPS))),
        )
        for members, reading, reply, text, score in zip(modules, readings, replies, said, scored, strict=True)
    ]


def calls_needed(modules: Sequence[Numbers], fit: Mapping[str, Heat], chat: Chat) -> int:
    """How many calls `interpret` would make, given the replies that are cached."""
    texts = Texts(fit)
    return chat.unanswered(questions([texts.read(members) for members in modules]))
