"""How far bfloat16 moves the EAP-IG effects of trained models on IOI, beside how far the choice of prompts does.

python benchmarks/bfloat16.py [MODEL ...]
"""

import sys

import numpy as np

import modcirc

MODELS = ["gpt2", "pythia-160m", "HuggingFaceTB/SmolLM2-135M-Instruct"]
STRONGEST = {"component": 25, "neuron": 1000, "edge": 1000}

for model in sys.argv[1:] or MODELS:
    found = {
        dtype: {level: modcirc.score("ioi", model=model, level=level, dtype=dtype) for level in STRONGEST}
        for dtype in ("float32", "bfloat16")
    }
    for level, count in STRONGEST.items():
        wide, narrow = (np.array(list(results[level].effects.values())) for results in found.values())
        first, second = (np.argsort(-np.abs(effects))[:count] for effects in (wide, narrow))
        margins = np.diff(list(found["float32"][level].intervals.values()))[first, 0] / 2
        print(
            f"{model}, {level}s: correlation {np.corrcoef(wide, narrow)[0, 1]:.5f}. "
            f"Of the strongest {count}, {len(np.intersect1d(first, second))} are the same, and "
            f"{(np.abs(wide - narrow)[first] <= margins).sum()} move less than half their 95% interval"
        )
