"""A caller's model as a folder, which other processes can load."""

import copy
from pathlib import Path

from modcirc.engine.loading import Pretrained, quiet
from modcirc.errors import InputError


def save(pretrained: Pretrained, folder: Path) -> None:
    if foreign := {type(m).__name__ for m in pretrained.model.modules() if not _is_plain(type(m))}:
        raise InputError(f"Workers cannot load a model that holds a {min(foreign)}. Leave the workers out.")
    twin = copy.copy(pretrained.model)  # Saving writes to the configuration.
    twin.config, twin.generation_config = copy.deepcopy(twin.config), type(twin.generation_config)()
    with quiet():
        twin.save_pretrained(folder)
        pretrained.tokenizer.save_pretrained(folder)


def _is_plain(kind: type) -> bool:
    return kind.__module__.startswith(("torch.nn.modules.", "transformers."))
