"""Faster equivalents of a model's own layers, for frozen weights."""

import time
from collections.abc import Callable
from functools import cache
from math import inf
from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from modcirc.engine.precision import MATRICES

_MOST_BYTES_PACKED = 2 * 2**30
_RUNS_THAT_REPAY_PACKING = 24
_SPARSE_SHARE = 1 / 4


def speed_up(model: nn.Module) -> None:
    onednn = all(parameter.is_cpu for parameter in model.parameters()) and onednn_is_faster()
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if type(child) is NewGELUActivation:
                setattr(parent, name, nn.GELU(approximate="tanh"))
            elif onednn and type(child) in MATRICES:
                setattr(parent, name, OneDnnLinear(child))


def pack_weights(blocks: nn.Module, runs: float = inf) -> None:
    """A tenth faster, for a second copy of the weights: worth it before many forward `runs` of a small model."""
    layers = [module for module in blocks.modules() if isinstance(module, OneDnnLinear)]
    if runs >= _RUNS_THAT_REPAY_PACKING and sum(layer.weight.nbytes for layer in layers) < _MOST_BYTES_PACKED:
        for layer in layers:
            layer.pack()


def weight_of(layer: Any) -> Tensor:
    """[outputs, inputs], in float32."""
    weight: Tensor = layer.weight.T if isinstance(layer, Conv1D) else layer.weight
    return weight.float()


def weighted_sums(weights: Tensor, rows: Tensor, start: Tensor) -> Tensor:
    """start + weights @ rows, for long rows. Where most weights are 0, or most are 1, a CPU reads only for the others.

    oneDNN would be as quick, but keeps a megabyte for each shape that it has met.
    """
    for usual in (0, 1) if weights.is_cpu else ():
        sums, terms = (weights != usual).nonzero(as_tuple=True)
        if len(terms) < _SPARSE_SHARE * weights.numel():
            firsts = torch.searchsorted(sums.contiguous(), torch.arange(len(weights)))
            scales = weights[sums, terms] - usual
            unusual = nn.functional.embedding_bag(terms, rows, firsts, mode="sum", per_sample_weights=scales)
            return unusual.add_(start + rows.sum(0) if usual else start)
    return torch.addmm(start, weights, rows)


def _onednn(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    product: Tensor = torch.ops.mkldnn._linear_pointwise(x.contiguous(), weight, bias, "none", [], "")
    return product


@cache
def onednn_is_faster() -> bool:
    """On AMD processors it is over twice as fast as torch's default float32 product."""
    if not torch.backends.mkldnn.is_available() or not torch.backends.mkldnn.enabled:
        return False
    generator = torch.Generator().manual_seed(0)
    x, weight = torch.randn(256, 768, generator=generator), torch.randn(768, 768, generator=generator)

    def best_time(product: Callable[[Tensor, Tensor, None], Tensor]) -> float:
        times = []
        for _ in range(8):
            start = time.perf_counter()
            product(x, weight, None)
            times.append(time.perf_counter() - start)
        return min(times)

    try:
        agrees = torch.allclose(_onednn(x, weight, None), nn.functional.linear(x, weight), atol=1e-3)
    except (AttributeError, RuntimeError):  # The operator is private, and some builds lack it.
        return False
    return agrees and best_time(_onednn) < best_time(nn.functional.linear)


class OneDnnLinear(nn.Module):
    """It works on the model's own weights, in whichever layout they lie, until it is told to pack them."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.weight = self.forward_weight = weight_of(layer).detach()
        self.bias: Tensor | None = layer.bias

    def pack(self) -> None:
        if self.forward_weight is self.weight:
            self.forward_weight = torch.ops.mkldnn._reorder_linear_weight(self.weight.contiguous(), 448)

    def forward(self, x: Tensor) -> Tensor:
        apply: Callable[..., Tensor] = _Product.apply
        return apply(x, self) if x.requires_grad else _onednn(x, self.forward_weight, self.bias)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, layer: OneDnnLinear) -> Tensor:
        ctx.layer = layer
        return _onednn(x, layer.forward_weight, layer.bias)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return _onednn(gradients[0], ctx.layer.weight.T, None), None
