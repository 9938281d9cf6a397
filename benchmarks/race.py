"""Races modcirc against TransformerLens 4 and auto-circuit, in float32, and checks that the results agree.

    python benchmarks/race.py [gpt2] [llama] [long] [memory]     all four by default
    python benchmarks/race.py --cuda [--random-weights] ...      on a GPU, against TransformerLens alone

Each racer has a process of its own, and is timed after it has loaded its model. auto-circuit is installed from PyPI
into an environment in the cache. The exit status is 1 if any results disagree.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from timing import MODCIRC, machine, run
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from modcirc.tasks.catalog import load_corpus, load_task
from modcirc.workspace import Workspace, cache_folder

HERE = Path(__file__).resolve().parent
EAP, EXACT, EDGES, INTEGRATED = "components, EAP", "components, exact", "edges, EAP", "edges, 5 integration points"
TARGETS = {EAP: 6, EXACT: 10, EDGES: 15, INTEGRATED: 25}
AUTO_CIRCUIT = ["auto-circuit==1.0.1", "transformer-lens==2.16.1", "transformers<5", "pyarrow<21"]
GPT2, SMOLLM2 = "openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"
# The model, the prompts' length, and for each job the pairs that we and the peers are timed on. A process's peak
# memory carries over from job to job.
WORKLOADS = {
    "gpt2": (GPT2, None, {EAP: (64, 8), EDGES: (64, 4), INTEGRATED: (64, 4), EXACT: (16, 8)}),
    "llama": (SMOLLM2, None, {EAP: (64, 8), EDGES: (32, 4), INTEGRATED: (32, 4), EXACT: (4, 2)}),
    "long": (GPT2, 256, {EAP: (4, 1), EDGES: (4, 1), INTEGRATED: (2, 1), EXACT: (1, 1)}),
}
# A card needs more pairs to be kept busy. TransformerLens attributes one pair at a time, and patches in batches.
ON_CUDA = {
    "gpt2": {EAP: (1024, 16), EDGES: (1024, 2), INTEGRATED: (1024, 0), EXACT: (256, 256)},
    "llama": {EAP: (1024, 16), EDGES: (512, 0), INTEGRATED: (512, 0), EXACT: (128, 128)},
    "long": {EAP: (256, 8), EDGES: (128, 0), INTEGRATED: (128, 0), EXACT: (16, 16)},
}
# Neither peer scores the edges of a model with grouped keys and values.
PEERS = {
    "gpt2": {"lens": [EAP, EXACT, EDGES], "auto": [EDGES, INTEGRATED]},
    "llama": {"lens": [EAP, EXACT]},
    "long": {"lens": [EAP, EXACT], "auto": [EDGES, INTEGRATED]},
}
NAMES = {"lens": "TransformerLens", "auto": "auto-circuit"}


def auto_circuit_python() -> Path:
    folder = cache_folder() / "auto-circuit"
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        pinned = ["--constraint", HERE.parent / "constraints.txt"]
        subprocess.run([folder / "bin/python", "-m", "pip", "install", "--quiet", *pinned, *AUTO_CIRCUIT], check=True)
        (folder / "installed").touch()
    return folder / "bin/python"


def larger_ioi(pairs: int, folder: Path) -> str:
    stated = (Workspace.at().folders("data/tasks")[0] / "ioi.yaml").read_text()
    (file := folder / "task.yaml").write_text(stated.replace("evaluation: 112", f"evaluation: {pairs}"))
    return str(file)


def save_random(config, tokenizer: str, folder: Path, dtype=torch.float32, device: str = "cpu") -> str:
    """A model of that shape with random weights. It takes the same time and memory as a trained one."""
    torch.manual_seed(0)
    with torch.device(device):
        AutoModelForCausalLM.from_config(config, dtype=dtype).save_pretrained(folder)
    AutoTokenizer.from_pretrained(tokenizer).save_pretrained(folder)
    return str(folder)


def prompts(model: str, length: int | None, ioi: str = "ioi") -> tuple[list[dict], list[dict]]:
    """IOI pairs of one length, which the peers need, as texts and as tokens.

    A long prompt is filled out after its first names, so that modcirc gains nothing from a shared start.
    """
    tokenizer, task = AutoTokenizer.from_pretrained(model), load_task(ioi, Workspace.at())

    def ids(text: str) -> list[int]:
        return tokenizer.encode(text, add_special_tokens=False)

    pairs = [pair for pair in task.pairs + task.discovery if " went " in pair.clean]
    usual = Counter(len(ids(pair.clean)) for pair in pairs).most_common(1)[0][0]
    filler = (
        ids(" " + " ".join(load_corpus("wikitext", Workspace.at()).texts[:8]))[: length - usual - 1] if length else []
    )
    texts = [
        {
            side: getattr(pair, side).replace(" went ", f"{tokenizer.decode(filler)} went ")
            for side in ("clean", "corrupted")
        }
        | {"correct": pair.correct[0], "incorrect": pair.incorrect[0]}
        for pair in pairs
        if len(ids(pair.clean)) == usual
    ]
    tokens = [
        {k: ids(v)[0] if "correct" in k else [tokenizer.bos_token_id, *ids(v)] for k, v in row.items()} for row in texts
    ]
    return texts, tokens


def racer(script: str, file: Path, jobs: list[str]) -> dict[str, dict]:
    python = auto_circuit_python() if script == "auto" else sys.executable
    with (file.parent / "log").open("w+") as log:
        try:
            output = run([str(python), str(HERE / f"racers/{script}.py"), str(file), *jobs], file.parent, log).output
        except SystemExit:
            print(Path(log.name).read_text()[-3000:])
            raise
    return {result["job"]: result for result in json.loads(output.splitlines()[-1])}


def race(name: str, folder: Path, cuda: bool, random_weights: bool) -> bool:
    model, length, counts = WORKLOADS[name]
    texts, tokens = prompts(model, length, larger_ioi(6000, folder) if cuda else "ioi")
    counts, table, file = ON_CUDA[name] if cuda else counts, folder / "pairs.jsonl", folder / "workload.json"
    assert len(texts) >= max(ours for ours, _ in counts.values())
    table.write_text("\n".join(map(json.dumps, texts)))
    weights = save_random(AutoConfig.from_pretrained(model), model, folder / name) if random_weights else model
    sizes = {key: {job: both[n] for job, both in counts.items()} for n, key in enumerate(("our_pairs", "peer_pairs"))}
    device = "cuda" if cuda else "cpu"
    file.write_text(json.dumps({"model": weights, "device": device, "table": str(table), "pairs": tokens, **sizes}))
    ours = racer("ours", file, list(counts))
    plain = ours if cuda else racer("ours", file, [*counts, "default-kernel"])
    scripts = ["lens"] if cuda else PEERS[name]
    peers = {NAMES[script]: racer(script, file, PEERS[name][script]) for script in scripts}

    print(
        f"\n{model}, {len(tokens[0]['clean'])} tokens; "
        f"the best matrix product gives {ours[EAP]['rate'] / 1e9:.0f} GFLOP/s"
    )
    agree = True
    for job, own in ours.items():
        print(
            f"  {job}: {own['seconds']:.3g} s a pair, {own['share_of_rate']:.0%} of that rate, "
            f"{own['gibibytes']:.1f} GiB",
            end="",
        )
        print("" if cuda else f"; {plain[job]['seconds']:.3f} s with torch's default kernel")
        for peer, result in ((peer, results[job]) for peer, results in peers.items() if job in results):
            gap = max((abs(own["scores"][unit] - value) for unit, value in result["scores"].items()), default=None)
            # Random weights have small effects, so the bound shrinks with them.
            agree &= gap is None or gap < 1e-3 * min(1, max(map(abs, own["scores"].values())))
            ratios = f"{result['seconds'] / own['seconds']:.1f}x ({result['seconds'] / plain[job]['seconds']:.1f}x)"
            check = "another method" if gap is None else f"{len(result['scores']):,} scores within {gap:.0e}"
            print(
                f"    {peer}: {result['seconds']:.3g} s, {result['gibibytes']:.1f} GiB: "
                f"{ratios}, target {TARGETS[job]}x; {check}"
            )
    return agree


def memory(folder: Path) -> None:
    print("\nPeak memory of `modcirc score --level edge --method eap`")
    options = ["--level", "edge", "--method", "eap", "--fresh", "--device", "cpu"]
    for pairs in (100, 1000):
        done = run([MODCIRC, "score", larger_ioi(pairs, folder), *options], folder, subprocess.DEVNULL)
        print(f"  {pairs} pairs: {done.gibibytes:.2f} GiB, {done.seconds:.0f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--cuda", action="store_true")
    parser.add_argument("--random-weights", action="store_true", help="Only configurations and tokenizers are fetched.")
    given = parser.parse_args()
    card = f", {torch.cuda.get_device_name()}" if given.cuda else ""
    print(f"{machine()}{card}. Ratios in brackets are with torch's default kernel.")
    parts = given.parts or [*WORKLOADS, *["memory"] * (not given.cuda)]
    with TemporaryDirectory() as scratch:
        agreed = [race(part, Path(scratch), given.cuda, given.random_weights) for part in parts if part != "memory"]
        if "memory" in parts:
            memory(Path(scratch))
    sys.exit(0 if all(agreed) else "Some results disagree.")
