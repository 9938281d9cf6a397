"""Small values in the cache. One that is damaged, renamed or of another format counts as missing."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from modcirc.files.disk import write_file
from modcirc.files.forms import FORMAT


def recall(path: Path) -> Any:
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads(path.read_bytes())
        return stored["value"] if stored == _sealed(path, stored["value"]) else None
    return None


def remember(path: Path, value: Any) -> None:
    write_file(path, json.dumps(_sealed(path, value)), replace=True)


def _sealed(path: Path, value: Any) -> dict[str, Any]:
    checksum = hashlib.sha256(json.dumps([path.name, value]).encode()).hexdigest()
    return {"format": FORMAT, "value": value, "checksum": checksum}
