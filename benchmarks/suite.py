"""Times the commands on all of GPT-2 Small: from stored measurements beside `audit ioi`, and from nothing.

python benchmarks/suite.py [--quick]     --quick leaves out the runs that need the model
"""

import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import MODCIRC, machine, run, spread

COMMANDS = ["audit ioi", "audit gpt2-small", "component 9.9", "interference", "connectome"]


def stored(folder: Path) -> None:
    rounds = [{name: run([MODCIRC, *name.split()], folder).seconds for name in COMMANDS} for _ in range(8)][1:]
    for name in COMMANDS:
        ratio = statistics.median(times[name] / times[COMMANDS[0]] for times in rounds)
        print(f"{name:28}{spread([times[name] for times in rounds])}, {ratio:.1f} times {COMMANDS[0]}")


def measured(folder: Path) -> None:
    for name in COMMANDS[1:4]:
        fresh = run([MODCIRC, *name.split(), "--fresh"], folder)
        print(f"{f'{name} --fresh':28}{fresh.seconds:.0f} s, {fresh.gibibytes:.2f} GiB")


if __name__ == "__main__":
    print(machine())
    for part in [stored] if "--quick" in sys.argv else [stored, measured]:
        with TemporaryDirectory() as name:
            part(Path(name))
