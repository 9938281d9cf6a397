"""Filling {slots} in a text. A slot is only ever looked up by name, never evaluated."""

import ast
import re
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from modcirc.conventions import MAX_PROMPT_CHARACTERS
from modcirc.errors import InputError
from modcirc.files.cells import Converted, Number
from modcirc.files.forms import Form
from modcirc.files.yaml_file import plain_key

_SLOT = re.compile(r"\{\{|\}\}|\{(\w[\w -]*)\}")
_QUOTED = r""" "(?:[^"\\\r\n]|\\[\\"nt])*" | '(?:[^'\\\r\n]|\\[\\'nt])*' """
_LIST = re.compile(rf"\[ (?:\s*(?:{_QUOTED}),?)+ \s* \]", re.VERBOSE)
_SPREADSHEET_ERRORS = frozenset(["#NAME?", "#VALUE!", "#REF!", "#N/A", "#DIV/0!", "#NUM!", "#ERROR!", "#SPILL!"])
_AS_TEXT = "Store it as text: in a spreadsheet, format the column as Text and type it again."


class Numbers(Form):
    """All numbers of so many digits, with leading zeros, that lie above one bound and up to another."""

    digits: int = Field(ge=1, le=3)
    above: str | None = None
    up_to: str | None = None


def slots_in(text: str) -> list[str]:
    return [plain_key(name) for name in _SLOT.findall(text) if name]


def fill(text: str, values: Mapping[str, Any], after: str = "", limit: int = MAX_PROMPT_CHARACTERS) -> str:
    """`after` is the text that it will follow."""
    parts, at, length = [], 0, 0
    for slot in _SLOT.finditer(text):
        after = (between := text[at : slot.start()]) or after
        after = cell_text(slot[1], values[plain_key(slot[1])], after) if slot[1] else slot[0][0]
        parts += [between, after]
        at = slot.end()
        _check_length(length := length + len(between) + len(after), limit)
    _check_length(length + len(text) - at, limit)
    return "".join([*parts, text[at:]])


def _check_length(length: int, limit: int) -> None:
    if length > limit:
        raise InputError(f"a text is longer than the limit of {limit:,} characters. Shorten it.")


def last_character(text: str, values: Mapping[str, Any], slot: str, occurrence: int) -> int | None:
    """Where an occurrence of a slot ends in the filled text."""
    found = [match for match in _SLOT.finditer(text) if match[1] and plain_key(match[1]) == plain_key(slot)]
    return len(fill(text[: found[occurrence - 1].end()], values)) - 1 if occurrence <= len(found) else None


def fill_answers(answers: tuple[str, ...] | Numbers, values: Mapping[str, Any], prompt: str) -> list[str]:
    if isinstance(answers, Numbers):
        first = _number(answers.above, values) + 1 if answers.above else 0
        last = _number(answers.up_to, values) if answers.up_to else 10**answers.digits
        return [f"{number:0{answers.digits}}" for number in range(10**answers.digits) if first <= number <= last]
    filled = []
    for answer in answers:
        whole = _SLOT.fullmatch(answer)
        if whole and whole[1] and (items := _items(values[plain_key(whole[1])])) is not None:
            filled += [fill(answer, {plain_key(whole[1]): item}, prompt) for item in items]
        else:
            filled.append(fill(answer, values, prompt))
    return filled


def _items(cell: Any) -> list[Any] | None:
    """A list, also as pandas writes one into a cell: `['a', 'b']`, or `['a' 'b']` for an array."""
    if isinstance(cell, str) and len(cell) <= MAX_PROMPT_CHARACTERS and _LIST.fullmatch(cell.strip()):
        return [ast.literal_eval(item) for item in re.findall(_QUOTED, cell_text("a list", cell), re.VERBOSE)]
    return cell if isinstance(cell, list) else None


def cell_text(slot: str, value: Any, after: str = "") -> str:
    """As it was typed, where the file still tells."""
    if value is None or value == "":
        raise InputError(f"{slot} is empty. Fill it in, or remove the row.")
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError(f"{slot} is not text. Put it in quotes.")
    if isinstance(value, Converted) or value in _SPREADSHEET_ERRORS:
        kind = getattr(value, "kind", "an error")
        raise InputError(f"{slot} is stored as {kind} ({str(value)[:40]}), so what was typed is lost. {_AS_TEXT}")
    if isinstance(value, Number):
        if value.shown is None:
            raise InputError(f"{slot} is stored as the number {value}, so how it is written is lost. {_AS_TEXT}")
        if len(value.shown) == 1 and after[-1:].isdigit():
            raise InputError(f"{slot} is stored as the number {value}, which may have been 0{value}. {_AS_TEXT}")
        return value.shown
    if broken := re.search("[\0\ud800-\udfff]", str(value)):
        raise InputError(f"{slot} holds {broken[0]!a}, which is not a character of text. Remove it.")
    return str(value)


def _number(bound: str, values: Mapping[str, Any]) -> int:
    text = fill(bound, values).strip()
    if not re.fullmatch(r"\d{1,9}", text):
        raise InputError(f"{bound} is {text!r}, but a bound on the answers must be a whole number. Correct it.")
    return int(text)
