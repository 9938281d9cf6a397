import json

import pytest

from modcirc.chat import Chat
from modcirc.errors import InputError
from modcirc.workspace import cache_folder
from tests.chat_server import HANG_UP, SILENCE, Raw, chat_server, completion


def quiet(label, done):
    pass


def test_calls_are_counted_before_they_are_made_and_made_once():
    with chat_server(str.upper) as server:
        chat, told = Chat(server.url, "small"), []
        assert chat.unanswered(["a", "b", "a"]) == 2
        replies = chat.ask(["a", "b", "a"], 9, lambda *step: told.append((*step, len(server.requests))))
        assert replies == ["A", "B", "A"]
        assert told[0] == (f"Making 2 calls to small at {server.url}", 0, 0)
        assert [done for _, done, _ in told].count(1) == 1
        assert chat.ask(["b", "c"], 9, quiet) == ["B", "C"]
        assert (chat.unanswered(["a", "c"]), Chat(server.url, "large").unanswered(["a", "c"])) == (0, 2)
    asked = {"model": "small", "temperature": 0, "max_tokens": 9}
    assert server.requests == [{**asked, "messages": [{"role": "user", "content": text}]} for text in "abc"]


def test_refusals_and_empty_and_malformed_replies_are_no_answers():
    replies = {
        "refusal": completion("No.", refusal="No."),
        "refusal in words": "I'm sorry, but I can't help with that.",
        "filtered": completion("The", "content_filter"),
        "rejected": Raw(json.dumps({"error": {"code": "content_filter"}}), 400),
        "empty": " \n",
        "null": completion(None),
        "not text": completion(7),
        "no choices": Raw('{"choices": []}'),
        "cut short": Raw('{"choices": [{"mess'),
        "a page": Raw("<html></html>", headers={"Content-Type": "text/html"}),
        "sound": " Names of people. ",
    }
    with chat_server(replies.get) as server:
        chat = Chat(server.url, "small")
        assert chat.ask(list(replies), 9, quiet) == [None] * 10 + ["Names of people."]
        assert chat.unanswered(list(replies)) == 10


@pytest.mark.parametrize(
    ("failure", "cause"),
    [(HANG_UP, "cannot be reached"), (SILENCE, "within 1 s"), (Raw("no such model", 404), "404 .no such model")],
)
def test_a_server_that_fails_costs_no_finished_reply(failure, cause):
    with chat_server(lambda prompt: failure if prompt == "c" else prompt.upper()) as server:
        chat = Chat(server.url, "small", timeout=1 if failure is SILENCE else 60, retries=0)
        with pytest.raises(InputError, match=f"{cause}.*kept: 2 of 4; a rerun carries on"):
            chat.ask(list("abcd"), 9, quiet)
        server.answer = lambda prompt: "later"
        assert chat.ask(list("abcd"), 9, quiet) == ["A", "B", "later", "later"]


def test_a_busy_server_is_tried_again():
    replies = iter([Raw("", 503), Raw("", 429), "at last"])
    with chat_server(lambda prompt: next(replies)) as server:
        assert Chat(server.url, "small").ask(["a"], 9, quiet) == ["at last"]


def test_a_damaged_reply_in_the_cache_is_asked_for_again():
    with chat_server(str.upper) as server:
        chat = Chat(server.url, "small")
        chat.ask(["a"], 9, quiet)
        next((cache_folder() / "replies").iterdir()).write_text('{"format": 1, "rep')
        assert (chat.unanswered(["a"]), chat.ask(["a"], 9, quiet)) == (1, ["A"])


@pytest.mark.parametrize("own", ["", "own-key-123"])
def test_openais_credentials_go_to_no_other_server(monkeypatch, own):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: private\nauthorization: Bearer private")
    monkeypatch.setenv("MODCIRC_API_KEY", own)
    with chat_server(str.upper) as server:
        Chat(server.url, "small").ask(["a"], 9, quiet)
    assert "private" not in str(server.headers)
    assert server.headers[0].get("authorization") == (f"Bearer {own}" if own else None)


def test_prompts_do_not_follow_a_redirection():
    with chat_server(str.upper) as other:
        moved = Raw("", 307, {"Location": f"{other.url}/chat/completions"})
        with chat_server(lambda prompt: moved) as server, pytest.raises(InputError, match="307"):
            Chat(server.url, "small").ask(["a"], 9, quiet)
    assert not other.requests


@pytest.mark.parametrize("status", [401, 400])
def test_a_key_that_the_server_repeats_reaches_neither_messages_nor_the_cache(monkeypatch, status):
    monkeypatch.setenv("MODCIRC_API_KEY", "own-key-123")
    with chat_server({"a": "It is own-key-123", "b": Raw("Bad: own-key-123", status)}.get) as server:  # noqa: SIM117
        with pytest.raises(InputError, match="kept: 1 of 2") as error:
            Chat(server.url, "small").ask(["a", "b"], 9, quiet)
    assert "own-key" not in str(error.value) + next((cache_folder() / "replies").iterdir()).read_text()


@pytest.mark.parametrize("url", ["", "localhost:8000", "http://me:private@localhost/v1", "http://localhost?k=private"])
def test_an_address_is_checked_and_not_repeated(url):
    with pytest.raises(InputError, match="must look like") as error:
        Chat(url, "small")
    assert "private" not in str(error.value)
