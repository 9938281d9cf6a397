"""The places at which a run can be seen or changed."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

from modcirc.engine.attention import Scoring
from modcirc.engine.placement import call_on


class Edit:
    """Leaves the model intact. Tensors are [replicas, tokens, ...]."""

    sees_neurons = False

    def known_heads(self, layer: int) -> Tensor | None:
        """The heads' outputs, where attention need not be computed."""
        return None

    def projection(self, layer: int, part: int, compute: Callable[[], Tensor]) -> Tensor:
        """The output of the q, k or v projection or, as part 0, of a fused one."""
        return compute()

    def attending(self, layer: int, q: Tensor, k: Tensor, v: Tensor, scoring: Scoring) -> None:
        """Sees what attention gets, as [replicas, tokens, heads, width], on the layer's own device."""

    def heads(self, layer: int, outputs: Tensor) -> Tensor:
        """[replicas, tokens, heads, width], before the output projection."""
        return outputs

    def attention(self, layer: int, compute: Callable[[], Tensor]) -> Tensor:
        """After the output projection."""
        return compute()

    def mlp_input(self, layer: int, stream: Tensor) -> Tensor:
        """Before its norm."""
        return stream

    def neurons(self, layer: int, values: Tensor) -> Tensor:
        """What the MLP's last projection reads. It is whole in the last layer only if `sees_neurons`."""
        return values

    def mlp(self, layer: int, compute: Callable[[], Tensor]) -> Tensor:
        """What the MLP adds to the residual stream."""
        return compute()

    def residual(self, layer: int, stream: Tensor) -> Tensor:
        """The residual stream after the layer."""
        return stream


class Relay:
    """Stands in for an edit in a block that is away from home. Only what the edit looks at travels."""

    def __init__(self, edit: Edit, home: torch.device, away: torch.device) -> None:
        self._edit, self._home, self._away = edit, home, away

    def __getattr__(self, name: str) -> Any:
        method = getattr(self._edit, name)
        return method if getattr(type(self._edit), name) is getattr(Edit, name) else partial(self._relay, method)

    def _relay(self, method: Callable[..., Any], *args: Any) -> Any:
        args = tuple(partial(call_on, self._away, self._home, arg) if callable(arg) else arg for arg in args)
        return call_on(self._home, self._away, method, *args)
