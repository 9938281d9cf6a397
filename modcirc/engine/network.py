"""Drives a transformers model's own blocks over packed tokens, and lets an `Edit` see or replace each component.

The model's forward pass is run only up to its first block, to learn the residual stream and the arguments that its
blocks get. From there the blocks can be called from any layer.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from modcirc.engine.architectures import Names, names_of
from modcirc.engine.attention import ATTENTION, Memory, Scoring, attend
from modcirc.engine.budget import Budget
from modcirc.engine.edit import Edit, Relay
from modcirc.engine.kernels import speed_up
from modcirc.engine.packing import Packing
from modcirc.engine.placement import call_on, devices_of

Call = tuple[tuple[Any, ...], dict[str, Any]]


@dataclass(frozen=True)
class Layer:
    """Some of a block's modules. Each has `forward_alone`, which no edit reaches. None where the block has none.

    `forward_alone` takes and gives tensors on the network's device, wherever the weights are.
    """

    norm: Any
    inputs: list[Any]
    output: Any
    attention_norm: Any
    mlp_output: Any


@dataclass
class Frame:
    """All that the runs over one packing have in common."""

    packing: Packing
    memory: list[Memory] = field(default_factory=list)
    """For each layer, if there were earlier tokens."""
    read: Tensor | None = None
    """The only tokens whose last layer matters. None means all."""
    calls: list[Call] = field(default_factory=list)


class _Embedded(Exception):
    pass


class Network:
    """Takes over `model`, which must be a private copy. One run at a time."""

    def __init__(self, model: Any) -> None:
        self.device: torch.device = model.get_input_embeddings().weight.device
        """Where batches are made and edits work. Some blocks may be on other `devices`."""
        self.devices = devices_of(model)
        self.heads: int = model.config.num_attention_heads
        self.vocabulary: int = model.config.vocab_size
        self.width: int = model.config.hidden_size
        self._base, self._cap = model.base_model, getattr(model.config, "final_logit_softcapping", None)
        names = names_of(model)
        self._hidden_units: int = getattr(model.config, "intermediate_size", None) or 4 * self.width
        speed_up(model)
        model.config._attn_implementation = ATTENTION
        self._norm, self._unembed = model.get_submodule(names.final_norm), model.get_output_embeddings()
        self.parts: list[Layer] = []
        self.levels: dict[str, Any] = {}
        """What `levels.level_of` has prepared."""
        self.blocks: nn.ModuleList = model.get_submodule(names.blocks)
        self._places = [next(block.parameters()).device for block in self.blocks]
        self._forwards = [self._instrument(layer, block, names) for layer, block in enumerate(self.blocks)]
        self.layers = len(self._forwards)
        self.budget = self.affordable()
        self._edit: Edit | Relay = Edit()
        self._calls: list[Call] = []
        self._read: Tensor | None = None

    def affordable(self) -> Budget:
        return Budget.of(self.devices, self.layers, self.width, self._hidden_units)

    def embed(self, frame: Frame, tokens: Tensor) -> Tensor:
        """The residual stream before the first layer, as [1, tokens, width]."""
        self._calls = []
        with suppress(_Embedded), torch.no_grad():
            self._base(input_ids=tokens[None], position_ids=frame.packing.positions[None], use_cache=False)
        stream: Tensor = self._calls[0][0][0]
        frame.calls, self._calls = [(args[1:], kwargs) for args, kwargs in self._calls], []
        return stream

    def run(self, frame: Frame, stream: Tensor, edit: Edit, start: int = 0) -> Tensor:
        """The residual stream after the last layer, given that before layer `start`."""
        self.budget.largest_run = max(self.budget.largest_run, stream.shape[0] * stream.shape[1])
        try:
            for layer in range(start, self.layers):
                self._edit = self._reaching(layer, edit)
                self._read = frame.read if layer == self.layers - 1 and not edit.sees_neurons else None
                args, kwargs = frame.calls[layer]
                stream = self._forwards[layer](
                    stream, *args, **kwargs, modcirc_attend=partial(_attend, frame, edit, layer)
                )
                stream = edit.residual(layer, stream)
        finally:
            self._edit = Edit()
        return stream

    def logits(self, stream: Tensor, tokens: Tensor | None = None) -> Tensor:
        """Over the vocabulary or, given one token for each row of `stream`, of that token alone."""
        normed = self._norm(stream)
        if tokens is None:
            logits: Tensor = self._unembed(normed)
        else:
            weight, bias = self._unembed.weight, self._unembed.bias
            logits = (normed * weight[tokens.to(weight.device)].to(normed)).sum(-1)
            logits = logits if bias is None else logits + bias[tokens.to(bias.device)].to(normed)
        return torch.tanh(logits / self._cap) * self._cap if self._cap else logits

    def _reaching(self, layer: int, edit: Edit) -> Edit | Relay:
        return edit if self._places[layer] == self.device else Relay(edit, self.device, self._places[layer])

    def _instrument(self, layer: int, block: nn.Module, names: Names) -> Callable[..., Tensor]:
        def find(path: str | None) -> Any:
            return block.get_submodule(path) if path else None

        inputs = [find(path) for path in names.inputs]
        norm, output, attention_norm = map(find, (names.before_attention, names.output, names.after_attention))
        parts = Layer(norm, inputs, output, attention_norm, find(names.mlp_output))
        self.parts.append(parts)
        for module in filter(None, [norm, *inputs, output, attention_norm, parts.mlp_output]):
            module.forward_alone = partial(call_on, self._places[layer], self.device, module.forward)

        def skip_known(forward: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
            known = self._edit.known_heads(layer)
            return forward(*args, **kwargs) if known is None else (output(known.flatten(-2)), None)

        def project(forward: Callable[[Tensor], Tensor], outputs: Tensor) -> Tensor:
            edited = self._edit.heads(layer, outputs.unflatten(-1, (self.heads, -1)))
            return self._edit.attention(layer, partial(self._where_read, forward, edited.flatten(-2)))

        def read(part: int, forward: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
            return self._edit.projection(layer, part, partial(forward, x))

        _wrap(find(names.attention), skip_known)
        _wrap(output, project)
        for part, module in enumerate(inputs):
            _wrap(module, partial(read, part))
        if names.before_mlp:
            _wrap(find(names.before_mlp), lambda forward, x: forward(self._edit.mlp_input(layer, x)))
        if parts.mlp_output:
            _wrap(parts.mlp_output, lambda forward, x: forward(self._edit.neurons(layer, x)))
        _wrap(find(names.mlp), self._where_read)
        # Gemma normalises each branch before adding it to the stream.
        _wrap(find(names.after_mlp or names.mlp), lambda forward, x: self._edit.mlp(layer, partial(forward, x)))
        return _wrap(block, self._note_call)

    def _note_call(self, _forward: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        self._calls.append((args, kwargs))
        if len(self._calls) == self.layers:
            raise _Embedded
        return args[0]

    def _where_read(self, forward: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
        if self._read is None:
            return forward(x)
        read = forward(x.index_select(1, tokens := self._read.to(x.device)))
        return read.new_zeros(*x.shape[:2], read.shape[-1]).index_copy(1, tokens, read)


def _wrap(module: Any, around: Callable[..., Any]) -> Callable[..., Any]:
    forward: Callable[..., Any] = module.forward
    module.forward = partial(around, forward)
    return forward


def _attend(frame: Frame, edit: Edit, layer: int, q: Tensor, k: Tensor, v: Tensor, scoring: Scoring) -> Tensor:
    edit.attending(layer, q, k, v, scoring)
    return attend(frame.packing, frame.memory[layer] if frame.memory else None, q, k, v, scoring)


def agrees(a: Tensor, b: Tensor) -> bool:
    # Pythia's logits carry an offset of hundreds, so rounding is allowed for beside the spread.
    return bool((a - b).abs().max() <= 2e-3 * b.std() + 1e-4 * b.abs().max())
