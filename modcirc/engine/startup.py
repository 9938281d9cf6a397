"""Keeping Python's garbage collector out of the way while torch, transformers and a model are loaded."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collection_paused() -> Iterator[None]:
    """Those imports make many objects and no garbage, and the search for it would be a third of their time."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.collect(1)  # One pass over what was made, which then counts as old.
        gc.enable()
