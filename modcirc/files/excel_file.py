"""The cells of an Excel workbook. No formula is run: a formula's cell holds the value that was saved with it."""

import io
import re
import warnings
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from modcirc.conventions import MAX_ROWS
from modcirc.errors import InputError, Problem
from modcirc.files.cells import Converted, Number, check_size

Sheet = list[tuple[int, list[str]]]
"""The rows that are not empty, each with its number."""

_EMPTY_RESULT = Converted("", "an empty result")
_FORMULA = "a formula with no saved value"
_ROWS_OF_A_SHEET = 2**20
_FILLED_ROW = re.compile(rb"</(?:v|is)>.*?(?:</row>|\Z)", re.DOTALL)


def read_sheets(content: bytes, path: Path, above: int) -> dict[str, Sheet]:
    """The sheets that are not hidden, by name. Up to `above` rows of each may be a title and a header."""
    try:
        _check_archive(content, path, above)
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which play no part.
            sheets = _sheets(content, path, computed=False)
            if any(_is_formula(cell) for sheet in sheets.values() for _, cells in sheet for cell in cells):
                return {name: _with_values(sheets[name], s) for name, s in _sheets(content, path, True).items()}
            return sheets
    except (InputError, MemoryError):
        raise
    except Exception:  # openpyxl passes on the errors of zipfile, zlib and the XML parser, and has many of its own.
        fault = "cannot be read as an Excel workbook. Open it, remove any password, and save it as .xlsx or CSV."
        raise InputError(Problem(fault, path)) from None


def _check_archive(content: bytes, path: Path, above: int) -> None:
    """Parsing a sheet takes far longer than this look at it."""
    with ZipFile(io.BytesIO(content)) as archive:
        check_size(path, expanded=sum(member.file_size for member in archive.infolist()))
        for text in (archive.read(member) for member in archive.infolist() if "worksheets/" in member.filename):
            check_size(path, cells=sum(map(text.count, (b"<c ", b"<c>", b"<c/>"))))
            check_size(path, rows=sum(1 for _ in islice(_FILLED_ROW.finditer(text), 2 * MAX_ROWS)) - above)


def _sheets(content: bytes, path: Path, computed: bool) -> dict[str, Sheet]:
    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(content), read_only=True, data_only=computed, keep_links=False)
    return {sheet.title: list(_rows(sheet, path)) for sheet in book.worksheets if sheet.sheet_state == "visible"}


def _rows(sheet: Any, path: Path) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # Some programs state them wrongly, and the rows beyond would be lost.
    count = size = 0
    for number, row in enumerate(islice(sheet.iter_rows(), _ROWS_OF_A_SHEET), start=1):
        cells = ["" if cell.value is None else _text(cell) for cell in row]
        check_size(path, cells=(count := count + len(cells)), expanded=(size := size + sum(map(len, cells))))
        # Only its type tells a formula whose result is empty text from one that was never computed.
        if any(cells) or any(cell.data_type == "str" for cell in row):
            yield number, [_EMPTY_RESULT if c.data_type == "str" else t for c, t in zip(row, cells, strict=True)]


def _is_formula(cell: str) -> bool:
    return isinstance(cell, Converted) and cell.kind == _FORMULA


def _with_values(formulas: Sheet, computed: Sheet) -> Sheet:
    values = {(number, n): cell for number, cells in computed for n, cell in enumerate(cells)}

    def value(cell: str, saved: str) -> str:
        return "" if saved is _EMPTY_RESULT else saved or cell

    return [(row, [value(cell, values.get((row, n), "")) for n, cell in enumerate(cells)]) for row, cells in formulas]


def _text(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    match cell.data_type:
        case "s":
            return str(unescape(cell.value)).replace("\r\n", "\n")
        case "n":
            digits = f"{cell.value:.15g}"  # All that a spreadsheet keeps.
            return Number(digits, _shown(digits, cell.number_format))
        case "b":
            return Converted(str(cell.value).upper(), "a truth value")
        case "f":
            return Converted(cell.value, _FORMULA)
        case "d":
            return Converted(str(cell.value).removesuffix(" 00:00:00"), "a date or time")
    return Converted(cell.value, "an error")


def _shown(digits: str, format: str) -> str | None:
    """For the formats that add no sign of their own, such as 00 and 0.00."""
    if not re.fullmatch(r"-?[\d.]+", digits):
        return None
    if format.lower() in ("general", "@"):
        return digits
    if not (zeros := re.fullmatch(r"(0{1,15})(?:\.(0{1,15}))?", format)):
        return None
    rounded = Decimal(digits).quantize(Decimal(10) ** -len(zeros[2] or ""), context=Context(30, ROUND_HALF_UP))
    return f"{rounded:0{len(format) + rounded.is_signed()}f}"
