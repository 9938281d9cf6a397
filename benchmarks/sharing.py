"""What OpenMP's spin-waiting costs two runs on the same cores, and what a bound on it costs one run alone.

The model is small and random, since short operations wake the threads most often.

python benchmarks/sharing.py [--quick]     --quick times only the single layer
"""

import os
import subprocess
import sys
import time
import timeit
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import machine, spread

SPINS = ["300000", "10000", "1000", "0"]  # The first is OpenMP's default.
ROUNDS = 5


def worker() -> None:
    """Scores a task for each line on standard input."""
    import transformers

    import modcirc

    shape = {"n_layer": 4, "n_head": 4, "n_embd": 256}
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(**shape)).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained("openai-community/gpt2")
    options = {"model": model, "tokenizer": tokenizer, "device": "cpu", "fresh": True, "batch_size": 8}
    for _ in sys.stdin:
        start = time.perf_counter()
        modcirc.score("ioi", method="eap", progress=lambda *_: None, **options)
        print(time.perf_counter() - start, flush=True)


def layer() -> None:
    """The quickest of many short runs is one that had the cores to itself, even on a busy machine."""
    import torch

    block, values, times = torch.nn.TransformerEncoderLayer(256, 4, 1024, 0), torch.randn(15, 8, 256), []
    end = time.monotonic() + 5
    with torch.no_grad():
        while time.monotonic() < end:
            time.sleep(0.01)
            block(values)
            times.append(timeit.timeit(lambda: block(values), number=1))
    print(f"{min(times) * 1000:.2f} ms, the quickest of {len(times)}")


def started(role: str, spins: str, folder: str) -> subprocess.Popen:
    environment = os.environ | {"GOMP_SPINCOUNT": spins, "MODCIRC_CACHE": folder}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, Path(__file__).resolve(), role], env=environment, cwd=folder, **pipes)


def at_once(workers: list[subprocess.Popen]) -> float:
    for process in workers:
        print(file=process.stdin, flush=True)
    return max(float(process.stdout.readline()) for process in workers)


def main() -> None:
    print(machine())
    with TemporaryDirectory() as folder:
        for spins in SPINS:
            print(f"{spins:>7} spins   one layer {started('layer', spins, folder).communicate()[0].strip()}")
        if "--quick" in sys.argv:
            return
        pairs = {spins: [started("worker", spins, folder) for _ in range(2)] for spins in SPINS}
        for process in (process for pair in pairs.values() for process in pair):
            at_once([process])
        rounds = [{spins: (at_once(pair[:1]), at_once(pair)) for spins, pair in pairs.items()} for _ in range(ROUNDS)]
        for spins, pair in pairs.items():
            alone, together = zip(*(times[spins] for times in rounds), strict=True)
            print(f"{spins:>7} spins   alone {spread(alone)}   two at once {spread(together)}")
            for process in pair:
                process.communicate()


if __name__ == "__main__":
    {"worker": worker, "layer": layer}.get(sys.argv[-1], main)()
