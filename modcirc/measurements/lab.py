"""Finds a measurement among the shipped and cached ones, or has it computed."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from modcirc.errors import InputError
from modcirc.measurements.store import Measurement, Store, digest
from modcirc.measurements.subject import Dtype, Subject
from modcirc.progress import Progress, StandardError, step
from modcirc.workspace import MEASUREMENTS, Workspace, not_cached

if TYPE_CHECKING:
    from modcirc.engine.admission import Engine

Advance = Callable[[float], None]
"""Told each further share of a measurement that is done."""


@dataclass(frozen=True)
class Provenance:
    """Where a figure came from. `stored` is shipped or in the workspace; `missing` was not to be computed."""

    what: str
    key: str
    source: Literal["stored", "cached", "computed", "missing"]
    dtype: Dtype = Dtype.FLOAT32


@dataclass
class Lab:
    subject: Subject
    workspace: Workspace
    seed: int = 0
    batch_size: int | None = None
    fresh: bool = False
    stored_only: bool = False
    progress: Progress = field(default_factory=StandardError)
    drop_bad_rows: bool = False
    notes: list[str] = field(default_factory=list)
    """About the rows of the tasks that were read for it."""
    provenance: dict[str, Provenance] = field(default_factory=dict)
    obtained: dict[str, Measurement] = field(default_factory=dict)

    @cached_property
    def cache(self) -> Store:
        return Store.in_cache()

    @cached_property
    def engine(self) -> "Engine":
        with step(self.progress, f"Loading {self.subject.model.name}"):
            return self.subject.engine

    def key(self, kind: str, inputs: Any) -> str:
        """Never of the device, the batch size, or the ids of claims."""
        return f"{kind}-{digest([self.subject.identity, self.subject.dtype, inputs])}"

    def obtain(self, key: str, what: str, compute: Callable[["Engine", Advance], Measurement]) -> Measurement | None:
        """`compute` is called again, with smaller batches, if it runs out of memory."""
        if key not in self.provenance:
            source = self._find(key) or self._compute(key, what, compute)
            self.provenance[key] = Provenance(what, key, source, self.subject.dtype)
        return self.obtained.get(key)

    def require(self, key: str, what: str, compute: Callable[["Engine", Advance], Measurement]) -> Measurement:
        if (found := self.obtain(key, what, compute)) is None:
            raise InputError(f"The measurement of {what} is not stored. Leave out --stored-only.")
        return found

    def _find(self, key: str) -> Literal["stored", "cached"] | None:
        for store in [] if self.fresh else [*map(Store, self.workspace.folders(MEASUREMENTS)), self.cache]:
            if found := store.get(key):
                self.obtained[key] = found
                return "cached" if store is self.cache else "stored"
        return None

    def _compute(
        self, key: str, what: str, compute: Callable[["Engine", Advance], Measurement]
    ) -> Literal["computed", "missing"]:
        if self.stored_only:
            return "missing"
        network = self.engine.network
        from modcirc.engine.budget import within_memory

        def attempt() -> Measurement:
            with step(self.progress, f"Measuring {what}") as advance:
                return compute(self.engine, advance)

        self.obtained[key] = within_memory(network, attempt)
        self.keep(key, self.obtained[key])
        return "computed"

    def keep(self, key: str, measurement: Measurement) -> None:
        if not all(np.isfinite(array).all() for array in measurement.arrays.values()):
            raise InputError(
                f"{self.subject.model.name} gave values that are not finite. Check its weights and the texts."
            )
        try:
            self.cache.put(key, measurement)
        except InputError as error:
            print(not_cached(error), file=sys.stderr)
