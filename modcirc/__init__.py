"""How much of a language model do its circuits explain, taken together? Start with `modcirc.audit("ioi")`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from modcirc.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        api = import_module("modcirc.api")
        if name not in (*api.__all__, "__all__"):
            raise AttributeError(f"module 'modcirc' has no attribute {name!r}")
        return getattr(api, name)

    def __dir__() -> list[str]:
        return dir(import_module("modcirc.api"))
