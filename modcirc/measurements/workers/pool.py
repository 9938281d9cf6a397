"""Hands each job to the next idle worker, and to another if that one is lost. A lost worker is replaced."""

import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any, TypeVar

import ray
from ray.exceptions import OutOfMemoryError, RayActorError

from modcirc.errors import InputError
from modcirc.measurements.bench import Job
from modcirc.measurements.workers.connection import connect
from modcirc.measurements.workers.worker import Order, Outcome, Worker
from modcirc.progress import Advance
from modcirc.words import counted

T = TypeVar("T")

_ATTEMPTS = 3
_SECONDS_WITHOUT_A_WORKER = 120
_SECONDS_BETWEEN_LOOKS = 0.5
_LOST = (RayActorError, OutOfMemoryError)
_RESUME = "What was finished is cached, so a rerun does only the rest."

_latest: dict[tuple[Any, ...], "Pool"] = {}


def pool_of(count: int | None, address: str | None, device: str | None) -> "Pool":
    """The last one is kept, with its model, for the next call from Python."""
    connect(address)
    runtime = ray.get_runtime_context()
    if (asked := (count, device, runtime.get_worker_id())) not in _latest:
        for (*_, connection), pool in _latest.items():
            if connection == asked[-1]:
                pool.close()
        _latest.clear()
        _latest[asked] = Pool(count, device)
    return _latest[asked]


def share_of(units: Sequence[float], workers: int) -> float:
    """The most cards or cores that each worker can have, given each machine's: a whole number, or one over it."""
    shares = [*range(int(max(units)), 0, -1), *(int(1e4 / parts) / 1e4 for parts in range(2, workers + 1))]
    return next(share for share in shares if sum(int(held) // share for held in units) >= workers)


class Pool:
    def __init__(self, count: int | None, device: str | None) -> None:
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        cards, cores = ([node[kind] for node in nodes if node.get(kind, 0) >= 1] for kind in ("GPU", "CPU"))
        self.device = device or ("cuda" if cards else "cpu")
        if not (units := cards if self.device == "cuda" else cores):
            raise InputError(f"Ray has nothing to run on {self.device} with. Change --device, or add a machine.")
        count = count or (int(sum(cards)) if self.device == "cuda" else len(cores))
        share = share_of(units, count)
        needs = {"num_gpus": share, "num_cpus": 0} if self.device == "cuda" else {"num_cpus": share}
        self._worker: Any = ray.remote(Worker).options(**needs, max_concurrency=3, scheduling_strategy="SPREAD")
        self._idle: SimpleQueue[Any] = SimpleQueue()
        self._placed: dict[Any, bool] = {}
        """Every worker, and whether it has ever answered."""
        self._remarks = {""}
        for _ in range(count):
            self._add()

    def load(self, order: Order) -> None:
        """All at once, and without waiting for them."""
        for worker in list(self._placed):
            worker.run.remote(order, None)

    def close(self) -> None:
        for worker in self._placed:
            ray.kill(worker)

    def run(self, order: Order, job: Job[T], seed: int, batch_size: int | None, advance: Advance, stop: Event) -> T:
        told = 0.0

        def tell(done: float) -> None:
            nonlocal told
            advance(max(done, told) - told)
            told = max(done, told)

        for _ in range(_ATTEMPTS):
            worker, is_free = self._take(stop), False
            try:
                reference = worker.run.remote(order, job, seed, batch_size)
                while not ray.wait([reference], timeout=_SECONDS_BETWEEN_LOOKS)[0]:
                    _leave_if(stop)
                    with suppress(*_LOST):  # The job's own reference gives the cause.
                        tell(ray.get(worker.done.remote()))
                outcome: Outcome = ray.get(reference)
                is_free = True
            except _LOST as error:
                cause = str(error).strip().splitlines()[0 if isinstance(error, OutOfMemoryError) else -1]
                print("A worker was lost. Another takes over its job.", file=sys.stderr)
            else:
                tell(1)
                value: T = self._unpack(outcome)
                return value
            finally:
                (self._idle.put if is_free else self._replace)(worker)
        raise InputError(
            f"One job has lost {counted(_ATTEMPTS, 'worker')} in a row ({cause[:300]}). Check that every machine has "
            f"modcirc, and enough memory for its workers; fewer --workers may fit. {_RESUME}"
        )

    def _unpack(self, outcome: Outcome) -> Any:
        if outcome.remarks not in self._remarks:
            self._remarks.add(outcome.remarks)
            print(outcome.remarks, end="", file=sys.stderr)
        if isinstance(outcome.value, InputError):
            raise outcome.value
        return outcome.value

    def _add(self) -> None:
        """It takes jobs once Ray has found room for it."""
        self._placed[worker := self._worker.remote()] = False

        def arrive(answer: Any) -> None:
            self._placed[worker] = not answer.exception()
            self._idle.put(worker)

        worker.done.remote().future().add_done_callback(arrive)

    def _replace(self, worker: Any) -> None:
        ray.kill(worker)
        del self._placed[worker]
        self._add()

    def _take(self, stop: Event) -> Any:
        """A worker that was lost while idle costs the job no attempt. One that could never start does."""
        last_seen = time.monotonic()
        while True:
            _leave_if(stop)
            try:
                worker = self._idle.get(timeout=_SECONDS_BETWEEN_LOOKS)
                if self._placed[worker]:
                    ray.get(worker.done.remote())
                return worker
            except _LOST:
                self._replace(worker)
            except Empty:
                if any(list(self._placed.values())):
                    last_seen = time.monotonic()
                elif time.monotonic() - last_seen > _SECONDS_WITHOUT_A_WORKER:
                    fault = f"Ray has found no room for a worker in {_SECONDS_WITHOUT_A_WORKER} s"
                    raise InputError(f"{fault}. See with `ray status` what holds the cluster. {_RESUME}") from None


def _leave_if(stop: Event) -> None:
    if stop.is_set():
        raise KeyboardInterrupt
