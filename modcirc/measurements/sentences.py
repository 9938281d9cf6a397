"""Sentence embeddings that are cached, since loading their encoder takes longer than all else in a second run."""

from collections.abc import Sequence
from contextlib import suppress

from modcirc.engine.embedding import ENCODER, REVISION, embed
from modcirc.errors import InputError
from modcirc.measurements.sampling import Floats
from modcirc.measurements.store import Measurement, Store, digest


def embeddings(texts: Sequence[str]) -> Floats:
    cache, key = Store.in_cache(), f"sentences-{digest([ENCODER, REVISION, list(texts)])}"
    if (found := cache.get(key)) is None:
        found = Measurement({"vectors": embed(texts)}, {})
        with suppress(InputError):  # A cache that cannot be written must not cost the result.
            cache.put(key, found)
    return found.arrays["vectors"]
