"""Two Ray nodes on loopback. They are started inside namespaces that have no route out."""

import os
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import psutil

ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
_MEMORY = 100 * 2**20
_HEAD = f"""
import ray, sys
from modcirc.measurements.workers.connection import start_here
start_here(num_cpus=1, object_store_memory={_MEMORY})
print(ray.get_runtime_context().gcs_address, flush=True)
sys.stdin.read()
"""
# Where Ray is kept to loopback, as it is here, `ray start` refuses to join a head. This is what it would do.
_SECOND = f"""
import ray, sys
from ray._private import node, parameter
settings = parameter.RayParams(gcs_address=sys.argv[1], num_cpus=1, object_store_memory={_MEMORY})
print(node.Node(settings, head=False).node_id, flush=True)
sys.stdin.read()
"""


@dataclass
class Cluster:
    address: str
    second: psutil.Process

    def workers(self):
        head = psutil.Process().children(recursive=True)
        return [process for process in head if _title(process).startswith("ray::Worker")]

    def lose_the_second_machine(self):
        _kill(self.second)


def _title(process):
    with suppress(psutil.Error):
        return " ".join(process.cmdline())
    return ""


def _kill(process):
    with suppress(psutil.Error):
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                each.send_signal(signal.SIGKILL)


@contextmanager
def two_nodes(hidden):
    """To the second node, the folder `hidden` is empty. Each node has a cache of its own."""
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        stack.enter_context(patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"))
        stack.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))

        def start(command, cache):
            settings = {"RAY_TMPDIR": scratch, "MODCIRC_CACHE": str(cache)}
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            process = subprocess.Popen(command, cwd=scratch, env=os.environ | settings, **pipes)
            stack.callback(_kill, psutil.Process(process.pid))
            return process

        address = start([sys.executable, "-c", _HEAD], Path(scratch, "cache")).stdout.readline().strip()
        blind = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', str(hidden)]
        second = start([*blind, sys.executable, "-c", _SECOND, address], hidden / "its-cache")
        assert second.stdout.readline()
        yield Cluster(address, psutil.Process(second.pid))


def attempts_to_leave():
    """How often anything in this network namespace has asked for a route that it lacks."""
    names, values = (line.split() for line in Path("/proc/net/snmp").read_text().splitlines()[:2])
    newer = Path("/proc/net/snmp6").read_text().split() if Path("/proc/net/snmp6").exists() else ["Ip6OutNoRoutes", 0]
    return int(values[names.index("OutNoRoutes")]) + int(newer[newer.index("Ip6OutNoRoutes") + 1])
