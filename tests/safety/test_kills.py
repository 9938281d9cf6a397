"""A killed command leaves a registry that loads, and a rerun finishes its work. MODCIRC_LONG_TESTS=1 kills 112."""

import random
import time

import pytest

import modcirc
from modcirc.workspace import cache_folder
from tests.builders import registry
from tests.safety.forks import KILLED, Fork, counting_steps, dying_at, run
from tests.safety.scene import COMMANDS, LONG, contents, figures, files, restore


class Trial:
    """A command, and what it does if it is left alone."""

    def __init__(self, command):
        self.command, self.start, self.before = command, files(), contents()
        restore(self.start)
        began = time.perf_counter()
        self.whole = run(command, counting_steps)
        assert self.whole.status == 0, self.whole.err
        self.seconds, self.steps = time.perf_counter() - began, self.whole.err.count("<step>")
        self.after = contents()
        assert self.after != self.before

    def kill_at_step(self, step):
        restore(self.start)
        assert run(self.command, dying_at(step)).status == KILLED
        self.check()

    def kill_by_the_clock(self, rng):
        status, longest = 0, self.seconds
        while status != KILLED:  # It may finish first.
            restore(self.start)
            victim = Fork(self.command)
            time.sleep(rng.uniform(0, longest))
            victim.kill()
            status, longest = victim.wait().status, longest * 0.7
        self.check()

    def check(self):
        left = contents()
        for path in self.before.keys() | left.keys():
            assert left.get(path) in (self.before.get(path), self.after.get(path)), path
        for id in (claim.id for claim in registry().claims.values() if not claim.is_shipped):
            assert id in modcirc.claim_show(id).to_text()
        assert modcirc.claim_check().claims
        finished = _written_at()
        again = run(self.command)
        assert again.status == 0 or (left == self.after and "already" in again.err), again.err
        assert contents() == self.after
        assert finished.items() <= _written_at().items(), "finished work was done again"
        # `complete` reports only what it ran itself.
        if again.status == 0 and "json" in self.command and self.command[0] != "complete":
            assert figures(again.out) == figures(self.whole.out)


def _written_at():
    kept = (path for kind in ("measurements", "replies") for path in files(cache_folder() / kind))
    return {path: path.stat().st_mtime_ns for path in kept}


@pytest.mark.skipif(not LONG, reason="set MODCIRC_LONG_TESTS=1")
@pytest.mark.parametrize("name", COMMANDS)
def test_seven_kills_at_random_moments(scene, cli, name):
    """Few moments on the clock fall within a write, so four of the kills come between two changes to the disk."""
    command, rng, start = scene.command(name), random.Random(name), files()
    assert cli(*command).status == 0  # For what it imports.
    restore(start)
    trial = Trial(command)
    for _ in range(3):
        trial.kill_by_the_clock(rng)
    for first in (0, 0, *[max(0, trial.steps - 15)] * 2):  # The last steps are in the workspace.
        trial.kill_at_step(rng.randrange(first, trial.steps))


@pytest.mark.parametrize(
    ("name", "from_the_end"),
    [("discover", [2, 14]), ("verify", [5]), ("task distractors", [3]), ("claim add --force", [2]), ("--output", [6])],
)
def test_a_kill_between_two_files(scene, name, from_the_end):
    if name == "task distractors":
        import openai  # noqa: F401
    trial = Trial(scene.command(name))
    for step in from_the_end:
        trial.kill_at_step(trial.steps - step)
