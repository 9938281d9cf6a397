"""The ends of an edge, as each tool spells them."""

import re
from functools import lru_cache

from modcirc.claims.components import EMBEDDINGS, LOGITS, Component, head, mlp, parse_components
from modcirc.claims.models import Model
from modcirc.errors import InputError

End = tuple[Component | str, str]
"""A node, and which of q, k and v is meant, if any."""

_OUTSIDE = dict.fromkeys(["input", "embed", "embeddings", "resid start", "token_embeds", "pos_embeds"], EMBEDDINGS)
_OUTSIDE |= dict.fromkeys(["logits", "resid_post", "resid end"], LOGITS)
_HOOK = re.compile(r"blocks\.(\d{1,4})\.(?:attn\.)?hook_(?:([qkv])(?:_input)?|(\w+))")


@lru_cache(maxsize=2**15)
def end_named(name: str) -> End:
    """From `a9.h6<q>` (EAP-IG), `a9.6_q` (ACDC), `A9.6.Q` (auto-circuit), or any usual spelling of a component."""
    plain = " ".join(name[:100].lower().split())
    if plain in _OUTSIDE:
        return _OUTSIDE[plain], ""
    if plain.startswith("resid "):
        raise InputError(f"{name[:40]} is a node of an unfactorised graph, which has no edges between components. "
                         "Patch the model with factorized=True.")  # fmt: skip
    split = re.fullmatch(r"(.+)(?:<([qkv])>|[._]([qkv]))", plain)
    components = parse_components(split[1] if split else plain)
    if len(components) != 1 or (split and components[0].is_mlp):
        raise InputError(f"{name[:40]!r} is not one end of an edge. Write an edge as L5H5->L8H6<v>.")
    return components[0], split[2] or split[3] if split else ""


def ends_named(name: str) -> tuple[End, End]:
    source, arrow, target = name.partition("->")
    if not arrow:
        raise InputError(f"{name[:40]!r} is not an edge. Write an edge as L5H5->L8H6<v>.")
    return end_named(source), end_named(target)


def end_at_hook(hook: str, index: int | None, model: Model) -> End:
    """From a TransformerLens hook, and the index of a head in it."""
    if hook in ("hook_embed", "hook_pos_embed", "blocks.0.hook_resid_pre"):
        return EMBEDDINGS, ""
    if found := _HOOK.fullmatch(hook):
        layer, input, kind = int(found[1]), found[2], found[3]
        if kind == "resid_post":
            if layer + 1 != model.layers:
                raise misfit(f"{layer + 1} layers", f"{model.layers}", model)
            return LOGITS, ""
        if kind in ("mlp_in", "mlp_out", "resid_mid"):  # Early ACDC files read the MLP's input at resid_mid.
            return mlp(layer), ""
        if index is not None and index >= 0 and (input or kind in ("result", "attn_in")):
            return head(layer, index), input or ""
    raise InputError(f"{hook[:60]!r} is not the input or output of one head or MLP. Is this a circuit of edges?")


def misfit(theirs: str, ours: str, model: Model) -> InputError:
    return InputError(f"is about a model with {theirs}, but {model.id} has {ours}. Name the model that it came from.")
