"""A caller's model as a folder, which other processes can load, and what no folder would hold of it."""

import copy
import hashlib
from pathlib import Path
from typing import Any

import torch
from accelerate import init_empty_weights  # type: ignore[import-untyped]

from modcirc.engine.loading import Pretrained, quiet
from modcirc.errors import InputError

_WITHOUT_EFFECT = ("_", "training", "gradient_checkpointing")


def alterations(model: Any) -> dict[str, Any]:
    """The modules, numbers and buffers that are not as its configuration builds them, such as a swapped activation."""
    with torch.random.fork_rng(devices=[]), init_empty_weights(include_buffers=False), quiet():
        built = dict(type(model)(copy.deepcopy(model.config)).named_modules(remove_duplicate=False))
    found: dict[str, Any] = {}
    if not type(model).__module__.startswith("transformers."):
        found["class"] = type(model).__qualname__
    for name, module in model.named_modules(remove_duplicate=False):
        plain: Any = built.get(name)
        if module.__class__ is not plain.__class__:
            found[name] = repr(module)
            continue
        for key, value in vars(plain).items():
            if isinstance(value, int | float) and not key.startswith(_WITHOUT_EFFECT) and getattr(module, key) != value:
                found[f"{name}.{key}"] = repr(getattr(module, key))
        for key, buffer in module.named_buffers(recurse=False):
            values, usual = buffer.detach().cpu().double(), getattr(plain, key, None)
            if usual is None or usual.shape != values.shape or not values.allclose(usual.cpu().double(), 1e-6, 0):
                found[f"{name}.{key}"] = hashlib.sha256(values.contiguous().numpy()).hexdigest()
    return found


def save(pretrained: Pretrained, folder: Path) -> None:
    if altered := alterations(pretrained.model):
        raise InputError(
            f"The model's {min(altered)} is not as its configuration builds it, so workers would get another model. "
            "Leave the workers out, or give it by its name or folder. Casting a model also rounds its buffers."
        )
    twin = copy.copy(pretrained.model)  # Saving writes to the configuration.
    twin.config, twin.generation_config = copy.deepcopy(twin.config), type(twin.generation_config)()
    with quiet():
        twin.save_pretrained(folder)
        pretrained.tokenizer.save_pretrained(folder)
