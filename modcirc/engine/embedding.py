"""Sentence embeddings, by which interpretations are compared with texts and with each other."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modcirc.claims.models import hub_config
from modcirc.engine.startup import collection_paused
from modcirc.errors import InputError

ENCODER, REVISION = "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
_OWN_FILES = ("modules.json", "sentence_bert_config.json", "1_Pooling/config.json")
_known: dict[str, NDArray[np.float32]] = {}


def embed(texts: Sequence[str]) -> NDArray[np.float32]:
    """[texts, 384], each of length 1. A text is encoded once in a process."""
    if new := [text for text in dict.fromkeys(texts) if text not in _known]:
        vectors = _encoder().encode(new, batch_size=64, normalize_embeddings=True, show_progress_bar=False)
        _known.update(zip(new, vectors, strict=True))
    return np.stack([_known[text] for text in texts])


@cache
@collection_paused()
def _encoder() -> Any:
    from sentence_transformers import SentenceTransformer

    from modcirc.engine.loading import is_downloaded, quiet

    try:
        is_here = is_downloaded(hub_config(ENCODER, REVISION).parent, *_OWN_FILES)
        with quiet():
            return SentenceTransformer(
                ENCODER, revision=REVISION, device="cpu", trust_remote_code=False, local_files_only=is_here
            )
    except Exception as error:  # The Hub client's, safetensors' and the system's errors are all passed on.
        raise InputError(
            f"{ENCODER}, which compares interpretations, could not be downloaded ({type(error).__name__}). "
            "Connect to the network once."
        ) from None
