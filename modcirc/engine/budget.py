"""How many tokens go into one run, and what happens when that was too many."""

import gc
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import torch

from modcirc.engine.placement import free_bytes
from modcirc.engine.precision import strict_arithmetic
from modcirc.errors import InputError

if TYPE_CHECKING:
    from modcirc.engine.network import Network

T = TypeVar("T")

# Enough to keep the matrix products at full rate.
_CPU_TOKENS, _OTHER_TOKENS, _MOST_CUDA_TOKENS = 448, 4096, 16384
# The float32 values that a token of EAP-IG over nodes holds in each layer, for each hidden unit and each dimension.
_PER_HIDDEN_UNIT, _PER_DIMENSION = 8, 20


@dataclass
class Budget:
    """That of one attempt at a measurement."""

    tokens: int
    is_shrunk: bool = False
    largest_run: int = 0
    """In tokens, so far."""
    is_least: bool = False
    """Whether the latest batch was a single pair or text, with no room for a second replica."""

    @classmethod
    def of(cls, devices: Iterable[torch.device], layers: int, width: int, hidden_units: int) -> "Budget":
        """On CUDA, as many tokens as would fit in the fullest card."""
        kinds = {device.type for device in devices}
        if "cuda" not in kinds:
            return cls(_CPU_TOKENS if kinds == {"cpu"} else _OTHER_TOKENS)
        room = min(free_bytes(device) for device in devices if device.type == "cuda")
        each = 4 * layers * (_PER_HIDDEN_UNIT * hidden_units + _PER_DIMENSION * width)
        return cls(max(1, min(_MOST_CUDA_TOKENS, room // each)))


def within_memory(network: "Network", attempt: Callable[[], T]) -> T:
    """Starts `attempt` again with half the tokens, for as long as it runs out of memory.

    Every measurement comes through here, so the caller's inference mode and precision are set aside here too.
    """
    before, network.budget = network.budget, network.affordable()
    try:
        while True:
            try:
                with torch.inference_mode(False), strict_arithmetic(network.device):
                    return attempt()
            except torch.OutOfMemoryError:
                spent = network.budget
            # Only out here has the traceback let go of the failed batch.
            release()
            tokens = min(spent.tokens, spent.largest_run or spent.tokens) // 2
            if spent.is_least or not tokens:
                raise InputError(
                    f"One prompt at a time is too much for the memory of {network.device}. "
                    "Use --dtype bfloat16, shorter prompts, a coarser --level, or --device cpu."
                )
            network.budget = Budget(tokens, is_shrunk=True)
    finally:
        network.budget = before


def release() -> None:
    """Hands back to the cards what is no longer in use. A network holds cycles."""
    if torch.cuda.is_initialized():
        gc.collect()
        torch.cuda.empty_cache()
