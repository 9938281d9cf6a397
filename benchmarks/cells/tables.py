"""The results, as the Markdown tables of docs/performance.md."""

from statistics import median

from cells.cases import (
    CLI,
    FLOORS,
    INTERFACES,
    MEASURED,
    MEDIUM,
    MODELS,
    PYTHON,
    READ,
    SHIPPED,
    SIZES,
    SMALL,
    SMOL,
    STORED,
    Case,
    cells_of,
)

_TITLES = {SMALL: "GPT-2 Small", MEDIUM: "GPT-2 Medium", SMOL: "SmolLM2"}
_HEADS = [interface[0].upper() + interface[1:] for interface in INTERFACES]


def figure(runs: list[dict]) -> str:
    """The median, and the share of it that is the model's own work."""
    seconds = median(run["seconds"] for run in runs)
    share = median(run["steps"].get("Measuring", 0) / run["seconds"] for run in runs)
    return f"{seconds:.{(seconds < 1) + (seconds < 10)}f}" + (f" ({share:.0%})" if share else "")


def _table(title: str, heads: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |".replace("|  ", "| ") for row in [heads, *rows]]
    return "\n".join([f"### {title}\n", lines[0], "|---" * len(heads) + "|", *lines[1:], ""])


def _input(case: Case, sizes: list[str]) -> str:
    if not case.input:
        return ""
    return f"{' → '.join(f'{case.input.count * SIZES[size]:,}' for size in sizes)} {case.input.unit}"


def _range(cells: list[list[dict]]) -> str:
    """How far a run lay from its cell's median, at most."""
    times = [[run["seconds"] for run in runs] for runs in cells if len(runs) > 1]
    gaps = [seconds / median(runs) - 1 for runs in times for seconds in runs]
    return f"−{-min(gaps):.0%} +{max(gaps):.0%}" if gaps else "one run"


def _row(case: Case, model: str, results: dict, interfaces=INTERFACES) -> tuple[list[str], list[list[dict]]]:
    """The input, each interface's times, and each interface's peak memory; and the runs behind them."""
    planned, times, peaks, found = list(cells_of(case, model)), [], [], []
    for interface in interfaces:
        cells = [results.get(cell.key, {}).get("runs") for cell in planned if cell.interface == interface]
        times.append(" → ".join(figure(runs) if runs else "**not run**" for runs in cells))
        if memory := [run["gibibytes"] for runs in cells for run in runs or []]:
            peaks.append(f"{max(memory):.1f}")
        found += filter(None, cells)
    return [_input(case, list(dict.fromkeys(cell.size for cell in planned))), *times, ", ".join(peaks)], found


def _floors(results: dict) -> str:
    rows = []
    for case in FLOORS:
        for model in MODELS if case.others else [SMALL]:
            row, cells = _row(case, model, results, [CLI])
            rows.append(
                [f"{case.name}: {_TITLES[model]}" if case.others else f"`{case.name}`", *row[1:], _range(cells)]
            )
    return _table("For scale", ["A new Python process", "Seconds", "GiB", "Range"], rows)


def _stored(results: dict) -> str:
    rows = []
    for case in STORED:
        row, cells = _row(case, SMALL, results)
        rows.append([f"`{case.name.replace(' --stored-only', '')}`", *row, _range(cells)])
    return _table("From stored measurements", ["Command", "Input", *_HEADS, "GiB", "Range"], rows)


def _measured(results: dict) -> str:
    rows = [[f"`{case.name}`", *_row(case, SMALL, results)[0]] for case in MEASURED + READ]
    return _table("Running GPT-2 Small", ["Command", "Input", *_HEADS, "GiB"], rows) + (
        "\nNot run: `gate-ig` alone, neurons alone, and `reconcile` with roles or features.\n"
    )


def _others(results: dict) -> str:
    rows = []
    for case in MEASURED + READ:
        for interface in dict.fromkeys(cell.interface for cell in cells_of(case, MEDIUM)):
            (given, *first), (_, *second) = (_row(case, model, results, [interface])[0] for model in (MEDIUM, SMOL))
            rows.append([f"`{case.name}`" + f", {interface}" * (interface != PYTHON), given, *first, *second])
    heads = ["Command, through Python", "Input", _TITLES[MEDIUM], "GiB", _TITLES[SMOL], "GiB"]
    left_out = ", ".join(f"`{case.name}`" for case in MEASURED if not case.others)
    return _table("Running other models", heads, rows) + (
        f"\nNot run on these two: {left_out}, which learns a mask. Their suite is the one new task.\n"
    )


def _shipped(results: dict) -> str:
    rows = []
    for case in SHIPPED:
        row, cells = _row(case, SMALL, results, [CLI])
        gaps = [f"{run['gap']:.0e}" for runs in cells for run in runs if "gap" in run]
        rows.append([f"`{case.name.partition(' --format')[0]}`", *row, "".join(gaps)])
    heads = ["Command", "Input", _HEADS[0], "GiB", "Largest gap to a shipped figure"]
    return _table("The shipped audits, from nothing", heads, rows)


def markdown(results: dict) -> str:
    sources = "; ".join(sorted({result["where"] for result in results.values()}))
    return "\n".join([f"{sources}\n", *(part(results) for part in (_floors, _stored, _measured, _others, _shipped))])
