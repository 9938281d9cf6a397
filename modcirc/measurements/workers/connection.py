"""Reaching a Ray cluster, or starting one that stays on this machine."""

import logging
import os
import secrets
import socket
from concurrent.futures import Future
from pathlib import Path
from threading import Event, Thread
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

import ray

from modcirc.errors import InputError

_SECONDS_TO_ANSWER = 5
_ours: dict[str, str | None] = {}
"""The addresses of the connections that this module has made, by their ids."""


def connect(address: str | None) -> str:
    """Gives the connection's id. One that the caller has made with `ray.init` is used as it is."""
    if ray.is_initialized() and _ours.get(_connection(), address) != address:
        ray.shutdown()
    if not ray.is_initialized():
        if address:
            _join(address)
        else:
            start_here()
        _ours[_connection()] = address
    return _connection()


def _connection() -> str:
    runtime = ray.get_runtime_context()
    return f"{runtime.get_node_id()} {runtime.get_job_id()}"


def start_here(**settings: Any) -> None:
    """On loopback, and without Ray's API server, which asks cloud metadata services even with usage statistics off."""
    if not ("RAY_AUTH_TOKEN_PATH" in os.environ or Path("~/.ray/auth_token").expanduser().exists()):
        os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex())  # Or Ray would write one to that file.
    with (
        patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        patch("ray._private.node.Node.start_api_server"),
    ):
        _init("local", include_dashboard=False, **settings)


def _join(address: str) -> None:
    try:
        if address != "auto":  # Ray would try an address that does not answer for minutes.
            socket.create_connection(_host_and_port(address), _SECONDS_TO_ANSWER).close()
        _init(address)
    except (OSError, ray.exceptions.AuthenticationError) as error:
        raise InputError(
            f"No Ray cluster could be joined at {address} ({str(error).strip().splitlines()[0].rstrip('.')}). Run this "
            "on one of its machines, with the address that `ray start --head` printed and the cluster's token."
        ) from None


def _host_and_port(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.port and not parts.path:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise InputError(f"{address} is not the address of a Ray head. Give HOST:PORT, or auto.")


def _init(address: str, **settings: Any) -> None:
    # Workers would otherwise import from the current folder, which is the user's workspace.
    job = ray.job_config.JobConfig(_client_job=True)
    connected: Future[object] = Future()

    def connect_and_stay() -> None:
        try:
            quietly = {"logging_level": logging.ERROR, "log_to_driver": False}
            connected.set_result(ray.init(address, job_config=job, **quietly, **settings))
            Event().wait()  # Linux ends Ray's processes with the thread that started them.
        except Exception as error:
            connected.set_exception(error)

    Thread(target=connect_and_stay, daemon=True).start()
    connected.result()
