"""Estimates what the suite costs on 8B and 70B models, from their throughput on one CUDA card, with random weights.

    python benchmarks/cost.py

The 8B shape runs the whole suite by eap-ig. Everything else is timed on a sample and scaled. No card holds the 70B
shape, so it is timed with fewer layers. A line through those gives 80 layers, or a parabola for exact patching, which
runs each layer's heads through all later layers. It writes up to 25 GB to the temporary folder.
"""

import copy
import os
import shutil
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from gpu import LLAMA_3_8B, lab_on
from race import GPT2, save_random
from timing import machine

from modcirc.api.benchmarking import suite_for
from modcirc.conventions import SUITE_CORPORA
from modcirc.measurements.effects import Method, effects
from modcirc.measurements.sampling import size_of
from modcirc.measurements.suite import try_suite
from modcirc.measurements.variance import variance, variance_by_chance
from modcirc.tasks.catalog import load_corpus

LLAMA_3_70B = {"hidden_size": 8192, "intermediate_size": 28672, "num_attention_heads": 64}
LAYERS_TIMED, LAYERS = (3, 6, 9), 80
# Of the suite's tasks, every so many; and of their pairs, so many.
SAMPLES = {Method.EAP_IG: (6, 128), Method.GATE_IG: (14, 8), Method.PATCHING: (14, 4)}
PARTS = [*SAMPLES, "variance"]


def seconds(job) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def suite_seconds(lab, method: Method) -> float:
    """From a sample, scaled by the tokens that the engine has to run."""
    tasks, (every, pairs) = [task for family in suite_for(lab).values() for task in family], SAMPLES[method]
    sample = [replace(task, pairs=task.pairs[:pairs]) for task in tasks[::every]]

    def tokens(some) -> int:
        return sum(len(pair.clean) - pair.shared for task in some for pair in lab.engine.tokenizer.pairs(task))

    effects(lab, replace(tasks[1], pairs=tasks[1].pairs[:1]), method)  # The first run sets up the card.
    return seconds(lambda: [effects(lab, task, method) for task in sample]) * tokens(tasks) / tokens(sample)


def variance_seconds(lab) -> float:
    """Of one union, a sixth of the components, on all of the suite's corpora, with its random sets."""
    union, corpora = set(lab.subject.model.components[::6]), [load_corpus(n, lab.workspace) for n in SUITE_CORPORA]
    return seconds(lambda: [(variance(lab, c, union), variance_by_chance(lab, c, size_of(union))) for c in corpora])


def estimates(config, whole: bool = False) -> list[float]:
    lab = lab_on(save_random(config, GPT2, Path("model").resolve(), torch.bfloat16, "cuda"), dtype="bfloat16")
    found = [*(suite_seconds(lab, method) for method in SAMPLES), variance_seconds(lab)]
    print(f"  {config.num_hidden_layers} layers:", *(f"{p} {s:,.1f} s;" for p, s in zip(PARTS, found, strict=True)))
    if whole:
        lab = replace(lab, provenance={}, obtained={})
        tasks = [task for family in suite_for(lab).values() for task in family]
        taken = seconds(lambda: try_suite(lab, suite_for(lab), Method.EAP_IG))
        print(f"  all {sum(len(task.pairs) for task in tasks):,} pairs of {len(tasks)} tasks by eap-ig: {taken:.0f} s")
    shutil.rmtree("model")
    return found


def main() -> None:
    print(f"{machine()}, torch {torch.__version__}, {torch.cuda.get_device_name()}, bfloat16\nLlama 3 8B's shape")
    estimates(LLAMA_3_8B, whole=True)
    print("Llama 3 70B's shape")
    timed = []
    for layers in LAYERS_TIMED:
        config = copy.deepcopy(LLAMA_3_8B)
        config.update(LLAMA_3_70B | {"num_hidden_layers": layers})
        timed.append(estimates(config))
    for part, times in zip(PARTS, np.transpose(timed), strict=True):
        work = np.array([*LAYERS_TIMED, LAYERS], float)
        work = work * (work - 1) if part is Method.PATCHING else work
        print(f"  {LAYERS} layers, {part}: {np.polyval(np.polyfit(work[:-1], times, 1), work[-1]):,.0f} s")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["MODCIRC_CACHE"] = f"{scratch}/.cache"
        main()
