"""Keeping what a run computes, as far as a level of detail needs it."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from modcirc.engine.edit import Edit
from modcirc.engine.wiring import Wiring


class Recording(Edit):
    """Each component's output, and the residual stream after each layer."""

    def __init__(self, forced: Sequence[Tensor] | None = None) -> None:
        """With `forced`, the run takes those values in place of its own `outputs`."""
        self.outputs: list[Tensor] = []
        self.streams: list[Tensor] = []
        self._forced = forced

    @property
    def head_outputs(self) -> list[Tensor]:
        return [output for output in self.outputs if output.ndim == 4]

    @property
    def mlp_outputs(self) -> list[Tensor]:
        return [output for output in self.outputs if output.ndim == 3]

    def keep(self, output: Tensor) -> Tensor:
        self.outputs.append(self._forced[len(self.outputs)] if self._forced else output)
        return self.outputs[-1]

    def heads(self, layer: int, outputs: Tensor) -> Tensor:
        return self.keep(outputs)

    def mlp(self, layer: int, compute: Callable[[], Tensor]) -> Tensor:
        return self.keep(compute())

    def residual(self, layer: int, stream: Tensor) -> Tensor:
        self.streams.append(stream)
        return stream


class NeuronRecording(Recording):
    """Its `outputs` are each MLP's hidden units, and nothing else."""

    sees_neurons = True

    def heads(self, layer: int, outputs: Tensor) -> Tensor:
        return outputs

    def mlp(self, layer: int, compute: Callable[[], Tensor]) -> Tensor:
        return compute()

    def neurons(self, layer: int, values: Tensor) -> Tensor:
        return self.keep(values)


class NodeRecording(Recording):
    """Its `outputs` are four for each layer, in the order of `NodeKind`."""

    sees_neurons = True

    def attention(self, layer: int, compute: Callable[[], Tensor]) -> Tensor:
        return self.keep(compute())

    def neurons(self, layer: int, values: Tensor) -> Tensor:
        return self.keep(values)


class EdgeRecording(Recording):
    """Also what each target reads: the heads' projections, and the MLP's input."""

    def __init__(self, wirings: Sequence[Wiring], forced: Sequence[Tensor] | None = None) -> None:
        super().__init__(forced)
        self._wirings = wirings
        self.projected: list[list[Tensor]] = [[] for _ in wirings]
        self.mlp_inputs: list[Tensor] = []
        self._room: Tensor | None = None

    def room(self, streams: int, like: Tensor) -> Tensor:
        """[streams, values] for a run against this one. Runs without gradients share it, since new memory is slow."""
        if torch.is_grad_enabled():
            return like.new_empty(streams, like.numel())
        if self._room is None or len(self._room) < streams:
            self._room = None  # Freed first.
            self._room = like.new_empty(streams, like.numel())
        return self._room[:streams]

    def projection(self, layer: int, part: int, compute: Callable[[], Tensor]) -> Tensor:
        self.projected[layer].append(self._wirings[layer].ungrouped(compute()))
        return self.projected[layer][-1]

    def mlp_input(self, layer: int, stream: Tensor) -> Tensor:
        # A view of its own, so that its gradient is that through the MLP alone.
        self.mlp_inputs.append(stream.view_as(stream))
        return self.mlp_inputs[-1]
