"""What a table holds. Every cell is text, and one that was not stored as text says so by its type."""

from pathlib import Path
from typing import Any, NamedTuple, Self

from modcirc.conventions import MAX_CELLS, MAX_ROWS, MAX_TABLE_BYTES
from modcirc.errors import InputError, Problem


class Number(str):
    """Stored as a number, so what was typed may be lost: 8.1 may have been 8.10, 10 may have been 10.0, and 7 07."""

    shown: str | None
    """As the file's own program shows it. None if that is not known, as for a percentage."""

    def __new__(cls, value: str, shown: str | None) -> Self:
        number = super().__new__(cls, value)
        number.shown = shown
        return number


class Converted(str):
    """Stored as something that keeps no spelling, such as a date."""

    kind: str

    def __new__(cls, value: object, kind: str) -> Self:
        converted = super().__new__(cls, value)
        converted.kind = kind
        return converted


class Row(NamedTuple):
    line: int
    """In Parquet and in a JSON list, the row's number."""
    cells: dict[str, Any]
    """By plain column name: text, or in JSON and Parquet also a list, a mapping, a boolean or None."""


def check_size(path: Path, *, rows: int = 0, cells: int = 0, expanded: int = 0) -> None:
    if rows > MAX_ROWS:
        raise InputError(Problem(f"has more rows than the limit of {MAX_ROWS:,}. Use a sample of them.", path))
    if cells > MAX_CELLS:
        raise InputError(Problem(f"has more cells than the limit of {MAX_CELLS:,}. Use fewer rows or columns.", path))
    if expanded > MAX_TABLE_BYTES:
        fault = f"expands past the limit of {MAX_TABLE_BYTES // 2**20} MiB. Use fewer rows or columns."
        raise InputError(Problem(fault, path))
