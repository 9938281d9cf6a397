"""Times every command through the command line, Python and the dashboard, on a small and a ten times larger input.

    python benchmarks/everything.py              runs the cells that the results lack, then prints the tables
    python benchmarks/everything.py --shipped    the shipped audits from nothing, which must give the shipped figures
    python benchmarks/everything.py --tables     only prints

`--only`, `--model`, `--interface` and `--size` choose cells, which are run again. Each run has a new workspace and an
empty cache. It needs Linux, Chromium, and the three models downloaded.
"""

import argparse
import compileall
import json
import subprocess
import sys
import traceback
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from cells import cases, tables  # noqa: E402
from cells.runner import Runner  # noqa: E402
from timing import machine  # noqa: E402

QUICK_SECONDS = 3


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--results", type=Path, default=ROOT / "build/everything.json")
    parser.add_argument("--only", nargs="+", metavar="START", help="how a command starts; or floors, stored, measured")
    parser.add_argument("--model", nargs="+", choices=cases.MODELS)
    parser.add_argument("--interface", nargs="+", choices=cases.INTERFACES)
    parser.add_argument("--size", nargs="+", choices=cases.SIZES)
    parser.add_argument("--runs", type=int, default=3, help=f"of a cell under {QUICK_SECONDS} s that runs no model")
    parser.add_argument("--shipped", action="store_true")
    parser.add_argument("--tables", action="store_true")
    return parser.parse_args()


def chosen(options: argparse.Namespace) -> list[cases.Cell]:
    groups = {"floors": cases.FLOORS, "stored": cases.STORED, "measured": cases.MEASURED + cases.READ}
    return [
        cell
        for model in options.model or cases.MODELS
        for group, members in ({"shipped": cases.SHIPPED} if options.shipped else groups).items()
        for case in members
        if not options.only or group in options.only or case.name.startswith(tuple(options.only))
        for cell in cases.cells_of(case, model)
        if cell.interface in (options.interface or cases.INTERFACES) and cell.size in (options.size or cases.SIZES)
    ]


def repeated(runner: Runner, cell: cases.Cell, most: int) -> list[dict]:
    first = runner.timed(cell)
    is_quick = first["seconds"] < QUICK_SECONDS and cell.case in cases.FLOORS + cases.STORED
    return [first, *(runner.timed(cell) for _ in range((most - 1) * is_quick))]


def main() -> None:
    options, failed = arguments(), []
    if missing := cases.uncovered():
        sys.exit(f"These commands have no case in cells/cases.py: {', '.join(missing)}")
    results = json.loads(options.results.read_text()) if options.results.exists() else {}
    again = options.only or options.model or options.interface or options.size
    if not (cells := chosen(options)):
        sys.exit("No cell fits these options.")
    commit = subprocess.check_output(["git", "describe", "--always", "--dirty"], cwd=ROOT, text=True).strip()
    options.results.parent.mkdir(parents=True, exist_ok=True)
    for package in ("modcirc", "benchmarks/cells"):  # As an installation does.
        compileall.compile_dir(ROOT / package, quiet=1)
    with Runner() as runner:
        for cell in [] if options.tables else [cell for cell in cells if again or cell.key not in results]:
            results.pop(cell.key, None)
            try:
                runs = repeated(runner, cell, options.runs)
                results[cell.key] = {"runs": runs, "where": f"{machine()}, at {commit}"}
                print(f"{cell.key}: {tables.figure(runs)}", file=sys.stderr, flush=True)
            except Exception:
                failed.append(cell.key)
                print(f"{cell.key}: FAILED\n{traceback.format_exc()}", file=sys.stderr, flush=True)
            options.results.with_suffix(".new").write_text(json.dumps(results, indent=1))
            options.results.with_suffix(".new").replace(options.results)
    print(tables.markdown(results))
    if failed:
        sys.exit("These cells failed, and have no time:\n" + "\n".join(failed))


if __name__ == "__main__":
    main()
