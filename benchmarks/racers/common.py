"""What every racer does: read the workload, time its jobs after loading, and print one line of JSON.

A racer may run in an environment without modcirc.
"""

import json
import resource
import sys
import time
from pathlib import Path

import torch

workload = json.loads(Path(sys.argv[1]).read_text())
jobs, device = sys.argv[2:], workload["device"]


def tensors(count):
    return [
        torch.tensor([pair[key] for pair in workload["pairs"][:count]], device=device)
        for key in ("clean", "corrupted", "correct", "incorrect")
    ]


def timed(job, run, pairs):
    """The best of up to three runs, as long as they are short. `run` gives the mean effects by name."""
    times = []
    if device == "cuda":
        torch.cuda.reset_peak_memory_stats()
    while len(times) < 3 and sum(times) < 4:
        start = time.perf_counter()
        scores = run()
        times.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    peak = torch.cuda.max_memory_allocated() / 2**30 if device == "cuda" else peak
    return {"job": job, "seconds": min(times) / pairs, "pairs": pairs, "gibibytes": peak, "scores": scores}


def report(results):
    print(json.dumps(list(results)))
