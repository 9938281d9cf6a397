"""Times one reconciliation of each kind from nothing, and checks the thresholds on greater-than.

python benchmarks/reconcile.py [times] [thresholds]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import modcirc

PAIRS = [
    ("olsson2022-induction", "mcdougall2023-induction"),
    ("makelov2023-ioi-residual", "wang2023-ioi"),
    ("fitted-ioi-features", "makelov2023-ioi-residual"),
    ("kissane2024-ioi-features", "wang2023-ioi"),
]
SITES = [("residual-mid", 9), ("residual-mid", 8), ("mlp-hidden", 10), ("residual", 3)]
HEADS = ["hanna2023-greater-than", "conmy2023-ioi"]


def times():
    for pair in PAIRS:
        for options in (["--fresh"], []):
            with tempfile.TemporaryDirectory() as folder:
                command = [sys.executable, "-m", "modcirc", "reconcile", *pair, *options]
                start, before = time.perf_counter(), sum(os.times()[2:4])
                environment = os.environ | {"MODCIRC_CACHE": f"{folder}/cache"}
                subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
                wall, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - before
                print(*pair, *options, f"{wall:.1f} s, {cpu:.1f} s of CPU", flush=True)


def thresholds():
    with tempfile.TemporaryDirectory() as folder:
        for at, layer in SITES:
            stated = {"model": "gpt2", "task": "greater-than", "variable": "the start year", "dimensions": 4}
            path = Path(folder, "year.yaml")
            path.write_text(json.dumps({**stated, "site": {"at": at, "layers": [layer]}}))
            for heads in HEADS:
                found = modcirc.reconcile(path, heads, workspace=folder).data
                print(f"{found.site}, {heads}: {found.verdict}", flush=True)
                for check in (*found.checks, found.parts[-1]):
                    print(f"  {check.name}: {check.value:.3f}, interval {check.interval}, chance {check.control}")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["times", "thresholds"]:
        {"times": times, "thresholds": thresholds}[name]()
