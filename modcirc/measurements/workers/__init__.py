"""Running jobs on Ray. Nothing here imports it until a job has to run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from threading import Event, Lock
from typing import TYPE_CHECKING, TypeVar

from modcirc.errors import InputError, lacks_extra
from modcirc.measurements.bench import Job
from modcirc.measurements.subject import Subject
from modcirc.progress import Advance, Progress, step

if TYPE_CHECKING:
    from modcirc.measurements.workers.pool import Pool
    from modcirc.measurements.workers.worker import Order

T = TypeVar("T")


@dataclass
class Workers:
    """Those that one command asks for."""

    count: int | None
    """By default one for each card of the cluster, or else for each machine."""
    address: str | None
    """Without it, Ray is started on this machine."""
    device: str | None
    _started: "dict[Subject, tuple[Pool, Order]]" = field(default_factory=dict, init=False, repr=False)
    _starting: Lock = field(default_factory=Lock, init=False, repr=False)
    _stop: Event = field(default_factory=Event, init=False, repr=False)

    def __post_init__(self) -> None:
        if self.count is not None and self.count < 1:
            raise InputError("The number of workers must be at least 1. Correct the option.")
        if self.device not in (None, "cpu", "cuda"):
            raise InputError(f"Ray gives each worker its cards, so it cannot use {self.device}. Say cuda or cpu.")
        if not find_spec("ray"):
            raise lacks_extra("Running on workers", "ray")

    @property
    def threads(self) -> int:
        """For the items of one loop. Some are always busy with something other than waiting."""
        return 2 * self.count if self.count else 64

    def pool(self, subject: Subject, progress: Progress) -> "tuple[Pool, Order]":
        with self._starting:
            if subject not in self._started:
                with step(progress, f"Starting workers for {subject.model.name}"):
                    from modcirc.measurements.workers.pool import pool_of
                    from modcirc.measurements.workers.worker import Order

                    pool = pool_of(self.count, self.address, self.device)
                    pool.load(order := Order.of(subject, pool.device))
                    pool.run(order, lambda _: None, 0, None, lambda _: None, self._stop)  # Until one has the model.
                    self._started[subject] = pool, order
            return self._started[subject]

    def run(
        self, subject: Subject, progress: Progress, job: Job[T], seed: int, batch_size: int | None, advance: Advance
    ) -> T:
        pool, order = self.pool(subject, progress)
        return pool.run(order, job, seed, batch_size, advance, self._stop)

    @contextmanager
    def stopped_if_interrupted(self) -> Iterator[None]:
        """Only the main thread hears Ctrl-C. The others must stop waiting before it can leave."""
        try:
            yield
        except (KeyboardInterrupt, SystemExit):
            self._stop.set()
            raise
