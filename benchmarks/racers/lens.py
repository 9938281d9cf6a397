"""TransformerLens 4. It moves from corrupted to clean, so the two prompts change places."""

from collections import defaultdict

import torch
from common import device, jobs, report, tensors, timed, workload
from transformer_lens import patching
from transformer_lens.model_bridge import TransformerBridge
from transformer_lens.tools.analysis.attribution_patching import EdgeAttributionConfig, attribution_patch

model = TransformerBridge.boot_transformers(workload["model"], device=device, dtype=torch.float32).eval()


def node_name(node, edges):
    if node.kind in ("embed", "logits"):
        return "input" if node.kind == "embed" else "logits"
    if node.kind.startswith("mlp"):
        return f"m{node.layer}" if edges else f"MLP{node.layer}"
    input = "" if node.kind == "attn_head_out" else f"<{node.kind[0]}>"
    return f"a{node.layer}.h{node.head}{input}" if edges else f"L{node.layer}H{node.head}"


def attribution(pairs, edges):
    results, config = [], EdgeAttributionConfig(granularity="edge" if edges else "node")
    for clean, corrupted, right, wrong in zip(*tensors(pairs), strict=True):

        def metric(logits, right=right, wrong=wrong):
            return logits[0, -1, right] - logits[0, -1, wrong]

        results.append(attribution_patch(model, corrupted[None], clean[None], metric, config))
    return results


def by_name(results, edges):
    scores = defaultdict(float)
    for result in results:
        for key, value in (result.edge_scores if edges else result.node_scores).items():
            scores["->".join(node_name(node, edges) for node in (key if edges else [key]))] -= value / len(results)
    return {name: value for name, value in scores.items() if name != "input"}


@torch.no_grad()
def exact(pairs):
    clean, corrupted, right, wrong = tensors(pairs)

    def metric(logits):
        return (logits[range(pairs), -1, right] - logits[range(pairs), -1, wrong]).mean()

    _, cache = model.run_with_cache(corrupted, names_filter=lambda name: name.endswith("hook_z"))
    lost = metric(model(clean)) - patching.get_act_patch_attn_head_out_all_pos(model, clean, cache, metric)
    return {f"L{layer}H{head}": value for layer, row in enumerate(lost.tolist()) for head, value in enumerate(row)}


def race(job):
    pairs, edges = workload["peer_pairs"][job], job.startswith("edges")
    if job == "components, exact":
        return timed(job, lambda: exact(pairs), pairs)
    model.set_use_attn_result(True)
    result = timed(job, lambda: attribution(pairs, edges), pairs)
    model.set_use_attn_result(False)
    return result | {"scores": by_name(result["scores"], edges)}


report(map(race, jobs))
