"""Corrupting a prompt by replacing its key words with random words (He et al. 2025, section 2).

The replacement must have as many tokens as the word, which depends on the model. So a task holds the prompt with its
key words blacked out, "The ███ is █████", and the engine has them filled in once it knows the tokenizer.
"""

import random
import re
from collections.abc import Callable

BLANK = "█"
VERSION = 1
"""Of `filled` and its words, for the keys of measurements."""

_DRAWS_FOR_EACH_CHARACTER = 50
_WORD = re.compile(r"\w(?:\S*\w)?")
# Question words and negations are not among these, since they often decide the label.
_FUNCTION_WORDS = """
    a an the this that these those and or but if as than so of in on at to for from by with into about
    i me my we us our you your he him his she her it its they them their there i'm i've it's
    am is are was were be been being do does did has have had will would can could shall should may might
"""
_RANDOM_WORDS = """
    table window paper river garden door chair stone bridge glass road tree wall floor box cup hat lamp rope coat
    hill lake sand rain cloud grass bird horse fish bread salt rice milk apple corner circle line edge page letter
    song picture clock bell wheel boat basket button candle carpet ladder mirror pencil pocket roof shelf spoon
    tower blanket bottle brick cotton fence forest island jacket kitchen leaf metal plate ring shadow shoe silver
    walk carry open turn bring follow paint sing wash wait pull lift fold climb read write draw sit hang mix
    borrow gather listen pour roll shake swim throw wrap bend hide knock lean pick send stir sweep tie visit wander
    green yellow blue brown purple round flat narrow wide tall quiet early late wooden plain soft thick thin empty
    distant daily eastern upper inner usual spare square hollow gentle slowly often nearly twice again indoors seldom
"""
_KEPT, _POOL = frozenset((_FUNCTION_WORDS + _FUNCTION_WORDS.replace("'", "’")).split()), _RANDOM_WORDS.split()


def blacked_out(text: str) -> str:
    """Every word but the function words; all of them, if it has no others."""
    masked = _WORD.sub(lambda word: word[0] if word[0].lower() in _KEPT else BLANK * len(word[0]), text)
    return masked if masked != text else re.sub(r"\S", BLANK, text)


def has_blanks(clean: str, corrupted: str) -> bool:
    """Whether the corrupted prompt is the clean one with parts blacked out."""
    is_alike = BLANK in corrupted and len(clean) == len(corrupted)
    return is_alike and all(b in (a, BLANK) for a, b in zip(clean, corrupted, strict=True))


def filled(clean: str, corrupted: str, tokens_in: Callable[[str], int]) -> str:
    """One blank at a time, with the prompt's length kept at every step, so that all other tokens keep their places."""
    prompt, length = clean, tokens_in(clean)
    for blank in reversed(list(re.finditer(f"{BLANK}+", corrupted))):
        before, word, after = prompt[: blank.start()], clean[blank.start() : blank.end()], prompt[blank.end() :]
        # Seeded by the word, so that one which recurs in a prompt still does.
        rng, words = random.Random(f"{word} {clean}".encode(errors="replace")), list[str]()
        for _ in range(_DRAWS_FOR_EACH_CHARACTER * (len(word) + 3)):
            if (drawn := _POOL[int(rng.random() * len(_POOL))]) == word.lower():
                continue
            candidate = before + " ".join([*words, drawn]) + after
            if (excess := tokens_in(candidate) - length) == 0:
                prompt = candidate
                break
            words = [*words, drawn] if excess < 0 else words[:-1]
    return prompt
