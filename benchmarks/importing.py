"""Times `claim import` of a graph of 32,491 edges against `audit ioi`, and three commands as the registry grows.

python benchmarks/importing.py [--runs N] [--graph FILE]     FILE is a real graph of GPT-2 Small, for the random one
"""

import argparse
import json
import random
import resource
import statistics
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import MODCIRC, machine, run, spread
from workspaces import fill

import modcirc

AUDIT = [MODCIRC, "audit", "ioi", "--stored-only"]
GROWING = {
    "claim check": ["claim", "check"],
    "matrix": ["matrix", "ioi"],
    "matrix, JSON": ["matrix", "ioi", "--format", "json"],
    "audit": AUDIT[1:],
    "audit, JSON": [*AUDIT[1:], "--format", "json"],
}


def random_graph(path: Path) -> Path:
    """Like MIB's example: every edge has a score, and 756 are marked."""
    rng, graph = random.Random(0), json.loads(modcirc.claim_export("discovered-ioi"))
    marked = set(rng.sample(list(graph["edges"]), 756))
    graph["edges"] = {name: {"score": rng.gauss(0, 1e-3), "in_graph": name in marked} for name in graph["edges"]}
    path.write_text(json.dumps(graph))
    return path


def timed(commands: dict[str, tuple[list[str], Path]], runs: int) -> dict[str, tuple[list[float], float, int]]:
    """In turns, after a round to warm up. Gives the times, the median processor time, and the size of the output."""

    def once(command: list[str], folder: Path) -> tuple[float, float, int]:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = run(command, folder, errors=subprocess.DEVNULL)
        return done.seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, len(done.output)

    rounds = [{name: once(*command) for name, command in commands.items()} for _ in range(runs + 1)][1:]
    columns = {name: list(zip(*(round[name] for round in rounds), strict=True)) for name in commands}
    return {name: (list(wall), statistics.median(cpu), size[0]) for name, (wall, cpu, size) in columns.items()}


def importing(folder: Path, graph: Path, runs: int) -> None:
    command = [MODCIRC, "claim", "import", str(graph), "--model", "gpt2", "--task", "ioi", "--id", "new", "--force"]
    commands = {"audit ioi": (AUDIT[:3], fill(folder / "empty", 0))}
    for name, cut in {"as marked": [], "--top 1000": ["--top", "1000"], "--top 16245": ["--top", "16245"]}.items():
        workspace = fill(folder / name, 0)
        commands |= {f"import {name}": ([*command, *cut], workspace), f"audit after import {name}": (AUDIT, workspace)}
    times = timed(commands, runs)
    audit_wall, audit_cpu, _ = times["audit ioi"]
    print("Against audit ioi (target for an import: 2 times at most)")
    for name, (wall, cpu, _) in times.items():
        ratio = statistics.median(a / b for a, b in zip(wall, audit_wall, strict=True))
        print(f"{name:32}{spread(wall)}, {ratio:.2f} times; processor {cpu:.2f} s, {cpu / audit_cpu:.2f} times")


def growing(folder: Path, runs: int) -> None:
    workspaces = {claims: fill(folder / str(claims), claims) for claims in (0, 100, 1000)}
    print("With 0, 100 and 1,000 more claims; then the growth from 100 to 1,000")
    for name, arguments in GROWING.items():
        times = timed({str(n): ([MODCIRC, *arguments], workspace) for n, workspace in workspaces.items()}, runs)
        walls = [statistics.median(wall) for wall, _, _ in times.values()]
        (_, cpu_0, _), (_, cpu_100, size_100), (_, cpu_1000, size_1000) = times.values()
        print(
            f"{name:14}{', '.join(f'{wall:.2f}' for wall in walls)} s; processor {cpu_0:.2f}, {cpu_100:.2f}, "
            f"{cpu_1000:.2f} s; time x{walls[2] / walls[1]:.1f}, processor x{cpu_1000 / cpu_100:.1f}, "
            f"output x{size_1000 / size_100:.1f} ({size_100:,} to {size_1000:,} characters)"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--graph", type=Path)
    options = parser.parse_args()
    print(machine())
    with TemporaryDirectory() as name:
        folder = Path(name)
        importing(folder, (options.graph or random_graph(folder / "graph.json")).resolve(), options.runs)
        growing(folder, options.runs)
