"""One pair from a template and the values of its slots."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from unicodedata import is_normalized

from modcirc.errors import InputError, Problem
from modcirc.tasks.remarks import Remarks
from modcirc.tasks.slots import fill, fill_answers, last_character
from modcirc.tasks.task import NO_BREAK_SPACES, Metric, Pair, Position, joined
from modcirc.tasks.task_form import Join, Spaces, TaskForm, Template

_INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff]")
_NUMBERS_AT_THE_END = re.compile(r"\d,? \d+$")


def make_pair(
    form: TaskForm,
    templates: list[Template],
    turn: int,
    values: Mapping[str, Any],
    place: tuple[Path, int],
    remarks: Remarks,
) -> Pair:
    template = templates[turn]
    if len(templates) == 1 and re.fullmatch(r"\d{1,9}", str(values.get("template"))):  # A table can number its own.
        turn = int(values["template"]) - 1

    def tidy(text: str) -> str:
        return with_plain_spaces(text, form, place, remarks)

    try:
        clean, corrupted = (tidy(fill(prompt or "", values)) for prompt in (template.clean, template.corrupted))
        given = (map(tidy, fill_answers(side or (), values, clean)) for side in (template.correct, template.incorrect))
        correct, incorrect = (
            tuple(dict.fromkeys(a if form.join is Join.NONE else joined(clean, a) for a in side)) for side in given
        )
        group = fill(template.group, values) if template.group else str(values.get("group") or "")
        if not (clean.strip() and corrupted.strip()):
            raise InputError("a prompt is blank. Fill it in, or remove the row.")
        if clean == corrupted:
            raise InputError("the clean and corrupted prompts are the same, so nothing has an effect. Change one.")
        if form.metric is not Metric.KL and not (correct and incorrect):
            raise InputError("the pair needs a correct and an incorrect answer. Give both.")
        if both := set(correct) & set(incorrect):
            raise InputError(f"{min(both)!r} is both a correct and an incorrect answer. Change one.")
    except InputError as error:
        raise InputError(Problem(str(error), *place)) from None
    positions = {
        name: Position(character, at.offset)
        for name, at in form.positions.items()
        if (character := last_character(template.clean or "", values, at.slot, at.occurrence)) is not None
    }
    positions["END"] = Position(len(clean) - 1)
    group = group.strip().encode(errors="replace").decode()
    pair = Pair(clean, corrupted, correct, incorrect, group or None, positions, turn, *place)
    for doubt in _doubts(pair, form.join):
        remarks.note(*place, doubt)
    return pair


def with_plain_spaces(text: str, form: TaskForm, place: tuple[Path, int], remarks: Remarks) -> str:
    """Pasted text brings no-break spaces, which look like any other and change the tokens of the next word."""
    if text.isascii() or form.spaces is Spaces.KEEP:
        return text
    if (plain := NO_BREAK_SPACES.sub(" ", text)) != text:
        remarks.note(*place, "no-break spaces are read as plain ones. In a YAML task, `spaces: keep` keeps them.")
    return plain


def _doubts(pair: Pair, join: Join) -> Iterator[str]:
    """What may be meant, and more often is a spreadsheet's doing."""
    texts = (pair.clean, pair.corrupted, *pair.correct, *pair.incorrect)
    if any(_INVISIBLE.search(text) or not is_normalized("NFC", text) for text in texts if not text.isascii()):
        yield "invisible characters or separate accents are kept, and change the tokens."
    if pair.clean.endswith(" "):
        yield "the prompt ends in a space, which most tokenizers make a token of its own. Remove it if not meant."
    if join is Join.SPACE and pair.clean[-1].isdigit():
        is_list = _NUMBERS_AT_THE_END.search(pair.clean[-30:])
        bare = [answer for answer in pair.correct + pair.incorrect if answer[0].isalnum()]
        if any(is_list or len(answer) == 1 or not answer.isdigit() for answer in bare):
            yield "an answer follows the prompt's last digit with no space. Restore a space or a 0 that was trimmed."
