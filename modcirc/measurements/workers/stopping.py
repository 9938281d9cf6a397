"""Why a thread that waits for a worker should give up. Only the main thread hears Ctrl-C."""

from concurrent.futures import CancelledError
from dataclasses import dataclass
from threading import Event


@dataclass(frozen=True)
class Stop:
    interrupted: Event
    loops_over: tuple[Event, ...] = ()
    """One for each loop that the thread is in. It is set when another item has failed."""

    def during_a_job(self) -> None:
        if self.interrupted.is_set():
            raise KeyboardInterrupt

    def before_a_job(self) -> None:
        """After a failure, the jobs that have begun are finished and cached, and no others begin."""
        self.during_a_job()
        if any(over.is_set() for over in self.loops_over):
            raise CancelledError
