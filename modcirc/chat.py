"""Calls to a language model on any OpenAI-compatible server. There is no default server, so none is called unasked."""

import hashlib
import json
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from modcirc.errors import InputError
from modcirc.files.cache_file import recall, remember
from modcirc.progress import Progress, step
from modcirc.words import counted
from modcirc.workspace import cache_folder, not_cached

if TYPE_CHECKING:
    from openai import APIError, OpenAI

_REFUSAL = re.compile(
    r"(?:(?:i'm|i am) (?:\w+ )?(?:sorry|afraid|unable|not able)|sorry|i apologi[sz]e|as an? (?:ai|language model)"
    r"|(?:unfortunately,? )?i (?:can'?t|cannot|can not|won't|will not|must decline|(?:don't|do not) (?:know|have)))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Chat:
    url: str
    model: str
    timeout: float = 60
    """Seconds for each attempt."""
    retries: int = 2

    def __post_init__(self) -> None:
        if not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/[\w./~%-]*)?", self.url, re.I | re.A):
            # The address is not repeated, since it may hold a key.
            raise InputError(
                "The server's address must look like http://localhost:8000/v1. A key goes in MODCIRC_API_KEY."
            )
        if not self.model.strip():
            raise InputError("The language model has no name. Give the one that the server knows it by.")
        if not self.timeout > 0:
            raise InputError("The time-out must be above 0. Correct --timeout.")

    def unanswered(self, prompts: Sequence[str]) -> int:
        """How many calls `ask` would make."""
        return sum(self._cached(prompt) is None for prompt in set(prompts))

    def ask(self, prompts: Sequence[str], max_tokens: int, progress: Progress) -> list[str | None]:
        """None for a refusal, or an empty or malformed reply. The others are cached, by server, model and prompt."""
        replies = {prompt: self._cached(prompt, max_tokens) for prompt in prompts}
        if missing := [prompt for prompt, reply in replies.items() if reply is None]:
            import openai

            label = f"Making {counted(len(missing), 'call')} to {self.model} at {self.url}"
            try:
                with step(progress, label) as advance, self._client() as client:
                    for prompt in missing:
                        replies[prompt] = self._call(client, prompt, max_tokens)
                        advance(1 / len(missing))
            except openai.APIError as error:
                kept = f"Replies kept: {len(replies) - self.unanswered(prompts):,} of {len(replies):,}"
                raise InputError(f"{self.url} {self._fault(error)} {kept}; a rerun carries on from there.") from None
        return [replies[prompt] for prompt in prompts]

    def _file(self, prompt: str) -> Path:
        name = hashlib.sha256(json.dumps([self.url.rstrip("/"), self.model, prompt]).encode()).hexdigest()[:32]
        return cache_folder() / "replies" / f"{name}.json"

    def _cached(self, prompt: str, max_tokens: int | None = None) -> str | None:
        """A reply may have been cut short, so it holds only for the length that was asked for."""
        known = recall(self._file(prompt))
        return str(known["reply"]) if known and max_tokens in (None, known["max_tokens"]) else None

    @property
    def _is_openai(self) -> bool:
        return urlsplit(self.url.lower())[:2] == ("https", "api.openai.com")

    @property
    def _key(self) -> str:
        names = ["MODCIRC_API_KEY", *["OPENAI_API_KEY"] * self._is_openai]
        key = next(filter(None, (os.environ.get(name, "").strip() for name in names)), "")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"The key in {' or '.join(names)} has a character that no key has. Copy it again.")
        return key

    def _headers(self) -> dict[str, Any]:
        """The library adds headers from OpenAI's environment variables, which are no other server's business."""
        from openai import Omit

        custom = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]
        withheld = [] if self._is_openai else ["OpenAI-Organization", "OpenAI-Project", *custom]
        headers = {name: Omit() for name in withheld if name.lower() not in ("", "authorization")}
        return {**headers, "Authorization": f"Bearer {self._key}" if self._key else Omit()}

    def _client(self) -> "OpenAI":
        from openai import DefaultHttpxClient, OpenAI

        return OpenAI(
            base_url=self.url,
            api_key=self._key or "none",
            default_headers=self._headers(),
            timeout=self.timeout,
            max_retries=self.retries,
            http_client=DefaultHttpxClient(follow_redirects=False),
        )

    def _call(self, client: "OpenAI", prompt: str, max_tokens: int) -> str | None:
        from openai import BadRequestError

        try:
            response = client.chat.completions.with_raw_response.create(
                model=self.model,
                messages=[{"role": "user", "content": prompt}],
                temperature=0,
                max_tokens=max_tokens,
                extra_headers=self._headers(),
            )
        except BadRequestError as error:
            if error.code == "content_filter":
                return None
            raise
        if reply := _reply(response.content):
            reply = self._without_key(reply)
            try:
                remember(self._file(prompt), {"reply": reply, "max_tokens": max_tokens})
            except InputError as error:
                print(not_cached(error), file=sys.stderr)
        return reply

    def _without_key(self, text: str) -> str:
        # Local servers are often given a stand-in such as "x" or "none", which is no secret and is part of many words.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text

    def _fault(self, error: "APIError") -> str:
        from openai import APIStatusError, APITimeoutError

        if isinstance(error, APITimeoutError):
            return f"did not answer within {self.timeout:g} s. Check the server, or allow it more time."
        if not isinstance(error, APIStatusError):
            return "cannot be reached. Check the address, and that the server is running."
        if error.status_code in (401, 403):  # Such messages quote parts of the key.
            return f"refused access (status {error.status_code}). Put its key in MODCIRC_API_KEY."
        said = " ".join(self._without_key(error.response.text).split())[:200]
        return (
            f"answered with status {error.status_code} ({said or 'no message'}). "
            f"Check the address, which usually ends in /v1, and that it serves {self.model}."
        )


def is_refusal(text: str) -> bool:
    return bool(_REFUSAL.match(text.replace("’", "'")))


def _reply(body: bytes) -> str | None:
    with suppress(ValueError, RecursionError):
        match json.loads(body):
            case {"choices": [{"message": {"content": str(text)} as message} as choice, *_]}:
                text = text.encode(errors="replace").decode().strip()
                if not (message.get("refusal") or choice.get("finish_reason") == "content_filter"):
                    return text if text and not is_refusal(text) else None
    return None
