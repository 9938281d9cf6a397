"""SmolLM2 under `transformers serve`, on loopback."""

import sys
from pathlib import Path

import pytest

from modcirc.chat import Chat
from modcirc.errors import InputError
from modcirc.vocabulary.interpretation import calls_needed, interpret
from tests.browser import server
from tests.vocabulary.heats import ANIMALS, CITIES, FIT, HELD_OUT, modules, on, quietly, tasks

WRITER = "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_a_real_server_writes_an_interpretation_and_its_death_costs_no_reply(workspace):
    fit, held_out = (tasks(templates, on(ANIMALS), on(CITIES)) for templates in (FIT, HELD_OUT))
    command = [Path(sys.executable).parent / "transformers", "serve", WRITER, "--device", "cpu", "--dtype", "float32"]
    command += ["--host", "127.0.0.1", "--port", "{port}"]
    with server(command, workspace, HF_HUB_DISABLE_UPDATE_CHECK="1", OMP_NUM_THREADS="1") as (address, process):

        def kill_after_a_reply(label, done):
            if done:
                process.kill()
                process.wait()

        chat = Chat(f"{address}/v1", WRITER, timeout=120, retries=0)
        with pytest.raises(InputError, match=r"cannot be reached.*Replies kept: 1 of 2"):
            interpret(modules(0, 1), fit, held_out, chat, kill_after_a_reply, 0)
    assert calls_needed(modules(0, 1), fit, chat) == 1
    (found,) = interpret(modules(0), fit, held_out, chat, quietly, 0)
    assert (found.source, found.fallback, found.score.texts) == (WRITER, None, 64)
