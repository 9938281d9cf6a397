"""One table in each kind of file, written by the library that people use for it."""

import csv
import json
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet

SUFFIXES = [".csv", ".tsv", ".jsonl", ".json", ".parquet", ".xlsx"]


def workbook(name, rows, formats=(), **other_sheets):
    book = openpyxl.Workbook()
    sheets = [(book.active, rows), *((book.create_sheet(title, 0), more) for title, more in other_sheets.items())]
    for sheet, content in sheets:
        for row in content:
            sheet.append(row)
    for place, format in dict(formats).items():
        sheets[0][0][place].number_format = format
    book.save(name)
    return Path(name)


def table(name, records):
    path, rows = Path(name), [list(records[0]), *([record[key] for key in records[0]] for record in records)]
    match path.suffix:
        case ".xlsx":
            workbook(name, rows)
        case ".parquet":
            pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), name, row_group_size=3)
        case ".json":
            path.write_text(json.dumps(records, indent=1))
        case ".jsonl":
            path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), "utf-8")
        case _:
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, delimiter="," if path.suffix == ".csv" else "\t").writerows(rows)
    return path


def rewritten(path, member, change):
    """A workbook with one of its XML files changed, as another program would have written it."""
    from zipfile import ZIP_DEFLATED, ZipFile

    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, change(content) if member in name else content)
    return path
