"""Input past each stated limit is refused. MODCIRC_LONG_TESTS=1 tries full-sized files, with memory and time capped."""

import os
import subprocess
import sys
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

import modcirc
from modcirc.claims.components import parse_components
from modcirc.conventions import MAX_CELLS, MAX_ROWS, MAX_TABLE_BYTES, MAX_YAML_BYTES
from modcirc.tasks.catalog import load_task
from modcirc.workspace import Workspace
from tests.builders import ROOT, problems, write
from tests.files.tables import rewritten, workbook

COLUMNS = ["clean", "corrupted", "correct", "incorrect"]
HEADER = ",".join(COLUMNS) + "\n"
MIB = "x" * 2**20


def sparse(name, size):
    with Path(name).open("wb") as file:
        file.truncate(size)
    return name


def parquet(column):
    pyarrow.parquet.write_table(pyarrow.table(dict.fromkeys(COLUMNS, column)), "t.parquet", store_schema=False)
    return "t.parquet"


def repeated(count):
    return pyarrow.DictionaryArray.from_arrays([0] * count, [MIB])


def sheet(rows):
    return rewritten(
        workbook("t.xlsx", [COLUMNS]), "sheet1", lambda x: x.replace(b"</sheetData>", rows + b"</sheetData>")
    )


def template(text):
    return write("t.yaml", f"corrupted: b\ncorrect: c\nincorrect: d\n{text}")


QUICK = {
    "table size": (lambda: sparse("t.csv", MAX_TABLE_BYTES + 1), "limit of 256 MiB"),
    "yaml size": (lambda: sparse("t.yaml", MAX_YAML_BYTES + 1), "limit of 16 MiB"),
    "yaml depth": (lambda: write("t.yaml", "a: " + "[" * 2**20), "nested deeper"),
    "yaml aliases": (lambda: write("t.yaml", f"a: &a {MIB}\nb: [{'*a,' * 10**5}]"), "expands past the limit of 16 MiB"),
    "one wide row": (lambda: write("t.csv", HEADER + "," * MAX_CELLS), "more cells"),
    "json values": (lambda: write("t.jsonl", "[" + "0," * MAX_CELLS), "more cells"),
    "json rows": (lambda: write("t.jsonl", "{}\n" * (MAX_ROWS + 1)), "more rows"),
    "parquet rows": (lambda: parquet(pyarrow.nulls(MAX_ROWS + 1)), "more rows"),
    "parquet repeats": (lambda: parquet(repeated(20_000)), "expands past"),
    "parquet repeats in a list": (lambda: parquet(pyarrow.ListArray.from_arrays([0, 9000], repeated(9000))), "expands"),
    "excel rows": (lambda: sheet(b"<row><c><v>1</v></c></row>" * (MAX_ROWS + 40)), "more rows"),
    "prompt": (lambda: write("t.csv", f"{HEADER}{MIB},b,c,d"), "limit of 100,000 characters"),
    "slots": (lambda: template(f"clean: '{'{a}' * 10**4}'\nwords: {{a: [{MIB}]}}"), "limit of 100,000 characters"),
}
WORDS = f"words: {{a: {list(range(1000))}}}\npairs: {{evaluation: {MAX_ROWS}}}"
LONG = {
    "csv rows": (lambda: write("t.csv", HEADER + "a,b,c,d\n" * 10**6), "more rows"),
    "empty lines": (lambda: write("t.csv", HEADER + "\n" * (MAX_TABLE_BYTES - 100)), "more cells"),
    "wide header": (
        lambda: write("t.csv", HEADER.strip() + "".join(f",{n}" for n in range(1500)) + "\na" * 10**5),
        "cells",
    ),
    "yaml values": (lambda: write("t.yaml", f"a: [{'0,' * 8 * 10**6}]"), "1,000,000 values"),
    "excel size": (lambda: sheet(b" " * MAX_TABLE_BYTES), "expands past"),
    "excel cells": (lambda: sheet(b"<row>" + b"<c/>" * 2 * MAX_CELLS + b"</row>"), "more cells"),
    "excel far cells": (lambda: sheet(b'<row><c r="XFD2"><v>1</v></c></row>' * 10**5), "more cells"),
    "long pairs": (lambda: template(f"clean: '{{a1}} {{a2}} {'x' * 90_000}'\n{WORDS}"), "gives more than the limit"),
    "many answers": (
        lambda: write(
            "t.yaml", f"clean: '{{a1}} {{a2}} x'\ncorrupted: b\ncorrect: {{digits: 3}}\nincorrect: d\n{WORDS}"
        ),
        "gives more than the limit",
    ),
}
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**29,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
from modcirc.cli import main
sys.argv[1:1] = ["score", "--stored-only"]
main()
"""


@pytest.mark.parametrize("case", QUICK)
def test_input_past_a_limit_is_refused_by_name(case):
    make, cause = QUICK[case]
    (problem,) = problems(load_task, str(make()), Workspace.at(), drop_bad_rows=True)
    assert cause in problem


@pytest.mark.skipif(not os.environ.get("MODCIRC_LONG_TESTS"), reason="set MODCIRC_LONG_TESTS=1")
@pytest.mark.parametrize("case", QUICK | LONG)
def test_the_refusal_comes_within_15_seconds_and_a_gigabyte_and_a_half(case):
    make, cause = (QUICK | LONG)[case]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"}
    run = subprocess.run([sys.executable, "-c", CAPPED, make()], capture_output=True, text=True, env=environment)
    assert run.returncode == 2 and cause in run.stderr, run.stderr[-500:]


def test_a_prompt_past_the_models_context_is_refused(tiny):
    path = write("t.csv", f"{HEADER}{'a ' * 63}b,{'a ' * 63}c,d,e\n{'a ' * 62}b,{'a ' * 62}c,d,e")
    assert problems(modcirc.score, path, model=tiny) == [
        "t.csv:2: the prompt has 65 tokens, and the limit for this model is 64. Shorten it."
    ]


def test_ranges_cannot_multiply_a_list_of_components():
    assert "longer than the limit" in problems(parse_components, "MLPs 0-9999 " * 10**5)[0]
