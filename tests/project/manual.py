"""The README and docs/, read as Markdown: their code, commands, links and anchors."""

import re
import shlex
from dataclasses import dataclass
from functools import cache

import typer
from markdown_it import MarkdownIt

from modcirc.cli import app
from tests.builders import ROOT

PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]
INLINE = "inline"
command_line = cache(lambda: typer.main.get_command(app))


@dataclass(frozen=True)
class Code:
    language: str
    text: str
    saved_as: str | None = None
    """The file that the paragraph above tells the reader to save it as."""


@dataclass(frozen=True)
class Call:
    words: tuple[str, ...]
    """All that follows `modcirc`."""
    piped: str = ""

    def __str__(self):
        return " ".join(("modcirc", *self.words))


@cache
def _tokens(page):
    blocks = MarkdownIt().enable("table").parse((ROOT / page).read_text())
    return [token for block in blocks for token in (block, *(block.children or ()))]


def code(page):
    """Blocks and spans, in the page's order. An indented block has the language ""."""
    above = ""
    for token in _tokens(page):
        if token.type == "inline":
            above = token.content
        elif token.type == "code_inline":
            yield Code(INLINE, token.content)
        elif token.type in ("fence", "code_block"):
            named = re.search(r"Save\s.*?\sas\s+`(.+?)`", above, re.DOTALL)
            yield Code(token.info, token.content, named and named[1])
            above = ""


def blocks(page, language):
    return [found.text for found in code(page) if found.language == language]


def calls(found):
    """The `modcirc` commands in a span or a block of shell."""
    for line in found.text.replace("\\\n", " ").splitlines() if found.language in (INLINE, "sh", "") else ():
        if match := re.fullmatch(r"\s*(?:echo (.*)\| )?(?:\w+=\S* )*(?:scripts/)?modcirc( .*)?", line):
            yield Call(tuple(shlex.split(match[2] or "", comments=True)), " ".join(shlex.split(match[1] or "")))


def resolve(words):
    """The command that the first words name, and the words that are left."""
    command, rest = command_line(), list(words)
    while rest and rest[0] in getattr(command, "commands", {}):
        command = command.commands[rest.pop(0)]
    return command, rest


def options(command):
    return {name for p in command.params for name in (*p.opts, *p.secondary_opts) if name.startswith("-")} | {"--help"}


def every_command(words=()):
    names = getattr(resolve(words)[0], "commands", None)
    return [found for name in names for found in every_command((*words, name))] if names else [words]


def links(page):
    targets = (token.attrs.get("href") or token.attrs.get("src") for token in _tokens(page))
    return [target for target in targets if target and "://" not in target]


def anchors(page):
    """As GitHub makes them from headings."""
    tokens = _tokens(page)
    headings = (tokens[n + 1].content for n, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}
