"""Two commands at once, a full disk, a read-only install, and a file system without hard links."""

import errno
import os
import resource
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import pytest

import modcirc
from modcirc.errors import InputError
from modcirc.files.disk import write_file, write_files
from modcirc.workspace import SHIPPED, cache_folder
from tests.builders import problems, write
from tests.safety.forks import Fork, before_each_step, run
from tests.safety.scene import COMMANDS, LONG, contents, figures, files, restore


def slowly():
    """Widens each gap between reading and writing, so that two commands really meet in it."""
    before_each_step(lambda _: time.sleep(0.01))


def together(*commands, prepare=slowly):
    return [fork.wait() for fork in [Fork(command, prepare) for command in commands]]


def test_two_discoveries_share_a_task_and_of_two_with_one_id_one_keeps_its_evidence(scene):
    common = ["discover", "t0.csv", "--model", scene.model, "--method", "eap", "--format", "json"]
    choices = [("a", 30), ("a", 40), ("b", 30)]
    first, second, other = together(*([*common, "--id", id, "--size", size] for id, size in choices))
    winner, loser = sorted([first, second], key=lambda ended: ended.status)
    assert (winner.status, loser.status, other.status) == (0, 2, 0) and "already a claim a" in loser.err
    for id, ended in (("a", winner), ("b", other)):
        assert modcirc.claim_show(id).findings[0].result == figures(ended.out)["faithfulness"]
    assert sorted(path.name for path in Path("data/tasks").rglob("t0*")) == ["t0.jsonl", "t0.yaml"]


@pytest.mark.skipif(not LONG, reason="set MODCIRC_LONG_TESTS=1")
def test_an_interpretation_and_an_evaluation_at_once_are_both_kept(scene):
    """Neither writes the vocabulary until the other is about to as well, or has clearly been kept waiting."""
    commands = [scene.command("vocab interpret"), scene.command("vocab evaluate")]

    def meeting(module, name, folder, seconds):
        real = getattr(module, name)

        def wait_for_the_other(*arguments, **keys):
            write(cache_folder() / folder / str(os.getpid()), "")
            end = time.monotonic() + seconds
            while len(files(cache_folder() / folder)) < 2 and time.monotonic() < end:
                time.sleep(0.01)
            return real(*arguments, **keys)

        setattr(module, name, wait_for_the_other)

    def prepare():
        meeting(import_module("modcirc.api.vocabularies"), "_updated", "computed", 300)
        meeting(import_module("modcirc.api.vocabularies"), "write_json", "read", 2)

    assert [ended.status for ended in together(*commands, prepare=prepare)] == [0, 0]
    kept = contents()[Path("data/vocabularies/v.json")]
    assert kept["evaluation"] and {module["interpretation"]["source"] for module in kept["modules"]} == {"small"}


def full_disk():
    """No file can grow past 40 bytes. The messages go to memory, and reach their file once the limit is lifted."""
    sizes, sync = resource.getrlimit(resource.RLIMIT_FSIZE), sys.stderr.flush
    sys.stderr.reconfigure(line_buffering=False, write_through=False)
    held, streams = [], (sys.stdout, sys.stderr)

    class Memory:
        write, flush, isatty = held.append, lambda self: None, lambda self: False

    def leave(status):
        resource.setrlimit(resource.RLIMIT_FSIZE, sizes)
        streams[1].write("".join(held))
        sync()
        real(status)

    sys.stdout = sys.stderr = Memory()
    real, os._exit = os._exit, leave
    resource.setrlimit(resource.RLIMIT_FSIZE, (40, sizes[1]))


@pytest.mark.parametrize("name", COMMANDS if LONG else ["claim add --force", "verify", "task distractors"])
def test_a_full_disk_is_named_and_changes_nothing(scene, name):
    command, before = scene.command(name), files()
    ended = run(command, full_disk)
    assert ended.status == (1 if name == "complete" else 2) and "cannot be written" in ended.err, ended.err
    assert files() == before and not list(Path().rglob("*.tmp"))


def test_a_full_cache_costs_no_result(scene):
    command = ["score", "t0.csv", "--model", scene.model, "--format", "json"]
    ended = run(command, full_disk)
    assert ended.status == 0 and "Not cached" in ended.err and not files(cache_folder())
    assert figures(ended.err[ended.err.index("{\n") :]) == figures(run(command).out)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_under_standard_output_is_named():
    ended = run(["claim", "list"], lambda: setattr(sys, "stdout", Path("/dev/full").open("w")))  # noqa: SIM115
    assert (ended.status, "No space left" in ended.err) == (2, True)


def read_only_install():
    """Permissions do not hold for root, so every attempt to write there is refused here."""

    def refuse(event, arguments):
        changes = event in ("os.mkdir", "os.rename", "os.link", "os.remove", "os.chmod")
        if changes or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            for path in (Path(os.fsdecode(a)) for a in arguments[: 1 + changes] if isinstance(a, str | bytes | Path)):
                if path.absolute().is_relative_to(SHIPPED):
                    print("Tried to write to", path, file=sys.stderr)
                    raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    sys.dont_write_bytecode = True
    sys.addaudithook(refuse)


def test_a_read_only_install_is_never_written_to(scene):
    for name in COMMANDS if LONG else ["claim edit", "verify"]:
        start = files()
        ended = run(scene.command(name), read_only_install)
        assert ended.status == 0 and "Tried" not in ended.err, ended.err
        restore(start)
    inside = ["claim", "add", "new", "--model", "gpt2", "--task", "ioi", "--components", "1.1", "--workspace", SHIPPED]
    assert "cannot be written (Read-only file system)" in run(inside, read_only_install).err


@pytest.mark.parametrize("has_links", [True, False])
def test_of_writers_that_race_one_wins_and_an_identical_file_is_no_conflict(monkeypatch, has_links):
    def unsupported(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    def attempt(text):
        try:
            write_file(Path("new.yaml"), text, replace=False)
        except InputError:
            return None
        return text

    real = os.rename
    monkeypatch.setattr(os, "rename", lambda *paths: (time.sleep(0.02), real(*paths)))
    monkeypatch.setattr(os, "link", os.link if has_links else unsupported)
    with ThreadPoolExecutor(6) as pool:
        (winner,) = filter(None, pool.map(attempt, "abcdef"))
    assert Path("new.yaml").read_text() == winner == attempt(winner)
    assert not list(Path().glob("*.tmp"))


def test_no_file_appears_unless_all_can_be_written():
    blocked = write("a-file", "") / "b.jsonl"
    assert "cannot be written" in problems(write_files, {Path("a.yaml"): "a", blocked: "b"}, replace=False)[0]
    assert [path.name for path in Path().iterdir()] == ["a-file"]


def test_a_replaced_file_keeps_its_permissions_and_only_abandoned_drafts_are_swept():
    old, running, users = (write(name, "") for name in (".modcirc-1.tmp", ".modcirc-2.tmp", ".mine.tmp"))
    for path in (old, users):
        os.utime(path, (0, 0))
    (private := write("private.json", "")).chmod(0o600)
    write_file(private, "{}", replace=True)
    assert (old.exists(), running.exists(), users.exists()) == (False, True, True)
    assert private.stat().st_mode & 0o777 == 0o600
