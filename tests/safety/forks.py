"""Commands in processes of their own, forked from this one so that none pays for importing torch."""

import os
import signal
import sys
import tempfile
import traceback
import warnings
from dataclasses import dataclass
from itertools import count

from modcirc.cli import main

KILLED = -signal.SIGKILL


@dataclass
class Ended:
    status: int
    out: str
    err: str


class Fork:
    def __init__(self, command, prepare=lambda: None):
        """`prepare` runs in the new process, before the command."""
        self.streams = [tempfile.TemporaryFile("w+") for _ in range(2)]  # noqa: SIM115
        with warnings.catch_warnings(action="ignore"):
            self.pid = os.fork()
        if self.pid == 0:
            status = 70
            try:
                signal.alarm(600)
                sys.argv, (sys.stdout, sys.stderr) = ["modcirc", *map(str, command)], self.streams
                prepare()
                main()
            except SystemExit as stop:
                status = stop.code
            except BaseException:
                traceback.print_exc()
            finally:
                try:
                    for stream in self.streams:
                        stream.flush()
                finally:
                    os._exit(status)

    def kill(self):
        os.kill(self.pid, signal.SIGKILL)

    def wait(self):
        status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        with self.streams[0] as out, self.streams[1] as err:
            out.seek(0), err.seek(0)
            return Ended(status, out.read(), err.read())


def run(command, prepare=lambda: None):
    return Fork(command, prepare).wait()


def before_each_step(act):
    """Calls `act(number)` before each change to the disk: a draft is synced, gets its name, or a file is deleted."""
    numbers = count()

    def watched(real):
        def step(*arguments, **keys):
            act(next(numbers))
            return real(*arguments, **keys)

        return step

    for name in ("fsync", "link", "replace", "rename", "unlink"):
        setattr(os, name, watched(getattr(os, name)))


def dying_at(step):
    return lambda: before_each_step(lambda number: number == step and os.kill(os.getpid(), signal.SIGKILL))


def counting_steps():
    before_each_step(lambda _: print("<step>", file=sys.stderr))
