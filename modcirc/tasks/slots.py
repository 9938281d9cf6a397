"""Filling {slots} in a text. A slot is only ever looked up by name, never evaluated."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from modcirc.errors import InputError
from modcirc.files.forms import Form
from modcirc.files.yaml_file import plain_key

_SLOT = re.compile(r"\{\{|\}\}|\{(\w[\w -]*)\}")


class Numbers(Form):
    """All numbers of so many digits, with leading zeros, that lie above one bound and up to another."""

    digits: int = Field(ge=1, le=3)
    above: str | None = None
    up_to: str | None = None


def slots_in(text: str) -> list[str]:
    return [plain_key(name) for name in _SLOT.findall(text) if name]


def fill(text: str, values: Mapping[str, Any]) -> str:
    return _SLOT.sub(lambda slot: cell_text(slot[1], values[plain_key(slot[1])]) if slot[1] else slot[0][0], text)


def last_character(text: str, values: Mapping[str, Any], slot: str, occurrence: int) -> int | None:
    """Where an occurrence of a slot ends in the filled text."""
    found = [match for match in _SLOT.finditer(text) if match[1] and plain_key(match[1]) == plain_key(slot)]
    return len(fill(text[: found[occurrence - 1].end()], values)) - 1 if occurrence <= len(found) else None


def fill_answers(answers: tuple[str, ...] | Numbers, values: Mapping[str, Any]) -> list[str]:
    if isinstance(answers, Numbers):
        first = _number(answers.above, values) + 1 if answers.above else 0
        last = _number(answers.up_to, values) if answers.up_to else 10**answers.digits
        return [f"{number:0{answers.digits}}" for number in range(10**answers.digits) if first <= number <= last]
    filled = []
    for answer in answers:
        whole = _SLOT.fullmatch(answer)
        if whole and whole[1] and isinstance(listed := values[plain_key(whole[1])], list):
            filled += [cell_text(whole[1], item) for item in listed]
        else:
            filled.append(fill(answer, values))
    return filled


def cell_text(slot: str, value: Any) -> str:
    if value is None or value == "":
        raise InputError(f"{slot} is empty. Fill it in, or remove the row.")
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError(f"{slot} is not text. Put it in quotes.")
    return str(value)


def _number(bound: str, values: Mapping[str, Any]) -> int:
    text = fill(bound, values).strip()
    if not re.fullmatch(r"\d{1,9}", text):
        raise InputError(f"{bound} is {text!r}, but a bound on the answers must be a whole number. Correct it.")
    return int(text)
