"""The columns that other tools' task files have, and what they stand for."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from modcirc.errors import InputError
from modcirc.tasks.task import Metric, token_answer
from modcirc.tasks.task_form import Join

PROMPTS, ANSWERS = ("clean", "corrupted"), ("correct", "incorrect")
_YEARS = [f"{number:02}" for number in range(100)]
Cells = Mapping[str, Any]


@dataclass(frozen=True)
class Layout:
    columns: tuple[str, ...]
    convert: Callable[[Cells], Cells]
    """Gives our columns."""
    note: str = ""
    implies: Mapping[str, Any] = field(default_factory=dict)
    """The keys of a task that does not state them."""


def _renamed(*columns: str, **implies: Any) -> Layout:
    names = dict(zip(PROMPTS + ANSWERS, columns, strict=False))
    return Layout(columns, lambda cells: {ours: cells[theirs] for ours, theirs in names.items()}, implies=implies)


def _token_ids(*columns: str) -> Layout:
    def answers(column: str, cell: Any) -> list[str]:
        ids = re.split(r"[\s,]+", ",".join(map(str, cell)) if isinstance(cell, list) else str(cell).strip("[] "))
        if not all(re.fullmatch(r"\d{1,9}(\.0)?", id) for id in ids):
            raise InputError(f"{column} is {str(cell or '')[:40]!r}, not a token id or a list of them. Correct it.")
        return [token_answer(int(float(id))) for id in ids]

    note = "the answers are token ids, which fit only the tokenizer that made them. `modcirc task check` decodes them."
    return Layout(
        (*PROMPTS, *columns),
        lambda cells: {a: answers(c, cells[c]) for a, c in zip(ANSWERS, columns, strict=True)},
        note,
    )


def _later_years(column: str) -> Layout:
    """EAP-IG's greater-than files give only the last two digits of the first year."""

    def answers(cells: Cells) -> Cells:
        clean, year = str(cells["clean"]), re.fullmatch(r"(\d\d?)(\.0)?", str(cells[column]).strip())
        if not year or not re.fullmatch(r"\d\d", clean[-2:]) or f"{clean[-2:]}{year[1]:0>2}" not in clean:
            raise InputError(
                f"{column} alone is read as a greater-than task's year, such as 52 in `from 1352 to 13`, "
                "and this is not one. Give the answers in the columns correct and incorrect."
            )
        return {"correct": _YEARS[int(year[1]) + 1 :], "incorrect": _YEARS[: int(year[1]) + 1]}

    note = f"read as a greater-than task, in which every year after {column} is correct."
    return Layout((*PROMPTS, column), answers, note, {"metric": Metric.PROBABILITY_DIFFERENCE})


def other_layouts(columns: Collection[str], suffix: str) -> list[Layout]:
    """Those that can stand in for `columns`. The first that fits a file is used."""
    if set(columns) == set(PROMPTS):
        return [_renamed("clean", "corrupt")]
    if set(columns) != {*PROMPTS, *ANSWERS}:
        return []
    # auto-circuit's answers carry their spaces, unless a spreadsheet has had them.
    as_they_stand = {"join": Join.NONE} if suffix == ".json" else {}
    return [
        _renamed("clean", "corrupt", "answers", "wrong_answers", **as_they_stand),
        _token_ids("correct_idx", "incorrect_idx"),
        _token_ids("clean_answer_idx", "corrupted_answer_idx"),
        _token_ids("answers_idx", "corrupted_answers_idx"),
        _token_ids("country_idx", "corrupted_country_idx"),
        _later_years("correct_idx"),
        _later_years("label"),
    ]
