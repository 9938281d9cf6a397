"""Heads as people paste them from a paper or a notebook."""

import re
from collections.abc import Callable

from modcirc.claims.claim import NO_ROLE
from modcirc.conventions import MAX_PASTED_CHARACTERS
from modcirc.errors import InputError

_ROLE_LABEL = re.compile(
    r"""("[^"\n]{1,80}"|'[^'\n]{1,80}'|(?:^|(?<=[,;]))[ \t]*[^\W\d][^:=,;\n]{0,80})[ \t]*[:=]""", re.MULTILINE
)
_SCORE, _NAME = r"[-+]?\d++\.\d++(?:e[-+]?\d++)?", r"(?i:[la]\d++(?:\.h?|h)\d++|m(?:lp)?\d++)"
_TYPOGRAPHY = str.maketrans("\u201c\u201d\u2018\u2019\xa0\u2009\u202f\r", "\"\"''   \n", "\u200b\ufeff$")
_NOT_CONTENT = re.compile(r"#.*|^```.*|^[ \t]*+[-*•][ \t]+", re.MULTILINE)  # Comments, code fences and bullets.
_HEADS_OF_LAYER = re.compile(
    r"""(?<![\w."'])(["']?)(?:l|layer[ _]?)?(\d++)\1\s*+:\s*+(?:\[([\d\s,]*+)\]|\(([\d\s,]*+)\))""", re.IGNORECASE
)
_TIDYINGS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"\A\s*+\w++\s*+(?::[\w\[\], .|]++)?=\s*+(?=[\[{(]|\w*[dD]ict\()", ""),  # The name of a Python variable.
    (r"(?s)\A\s*+\w*[dD]ict\((.*)\)\s*+\Z", r"\1"),
    (r"\[(\s*+\d++\s*+,\s*+\w++\s*+),?\s*+\]", r"(\1)"),  # A pair as JSON writes it.
    (r"\((?=[^()]*?\d[.hH]\d)([^()]*+)\)", r" \1 "),  # A list in round brackets, as papers write it.
    (r"\((?=\s*+\()((?:[\s,]|\([^()]*+\))*+)\)", r" \1 "),  # A tuple of pairs.
    (r"^([^():\n]*\d)[ \t]*+\(([^\W\d][^()\n]*+)\)[ \t,]*+$", r"\2: \1"),  # A role after its heads.
    (  # MLPs 8, 9 and 11.
        r"(?i)\bMLPs((?:(?:[ ,]|and\b)++\d++(?:[-–]\d++)?(?![\w:]|\.\d))++)",
        lambda found: re.sub(r"\d+([-–]\d+)?", r"MLP\g<0>", found[1]),
    ),
]
_ROLE_BEFORE_BRACKETS = re.compile(  # Name movers (9.6, 9.9), as a paper's sentence has it.
    r"(?:^|(?<=[,;)]))[ ]?(?:and )?([^\W\d](?:[^\W\d]|[ -]){0,80}?) \((?=[^()\n]*?\d[.hH]\d)", re.MULTILINE
)


def pasted_components(text: str) -> dict[str, str] | str:
    """A claim's `components`, from heads pasted as a list, as `role: heads` lines, or as a Python dictionary."""
    if len(text) > MAX_PASTED_CHARACTERS:
        raise InputError(f"A list of heads has a limit of {MAX_PASTED_CHARACTERS:,} characters. Keep only the heads.")
    text = _NOT_CONTENT.sub("", text.translate(_TYPOGRAPHY))
    if pair := re.search(r"[\[(]\s*+([\[(]\s*+\d++\.0\s*+,\s*+\d++\.0\s*+[\])])", text):
        raise InputError(f"{pair[1]} is ambiguous: one layer and head, or two heads. Write (9, 6), or L9H0 and L6H0.")
    if _has_scores(text):
        raise InputError(
            "Each head seems to be followed by a score, and one such as 0.5 would be read as a head. Import them as "
            "a table with the header `head,score`, or write every head as L8H10."
        )
    text = _ROLE_BEFORE_BRACKETS.sub(r"\n\1: (", _HEADS_OF_LAYER.sub(_heads_of_layer, text))
    for pattern, replacement in _TIDYINGS:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    before, *labelled = _ROLE_LABEL.split(text)
    roles: dict[str, str] = {}
    for role, members in [(NO_ROLE, before), *zip(labelled[::2], labelled[1::2], strict=True)]:
        if members := re.sub(r"""[][{}"']""", " ", members).strip(" \t\r\n,;."):
            name = role.strip(" \t\"'")
            roles[name] = f"{roles.get(name, '')} {members}"
    return roles.get(NO_ROLE, "") if roles.keys() <= {NO_ROLE} else {role or "other": m for role, m in roles.items()}


def _has_scores(text: str) -> bool:
    """Whether a component is the key of a number, or components and decimals alternate, in a list or in two columns."""
    words = re.findall(r"[\w.+-]++", text.rpartition("=")[2])
    alternate = len(words) > 3 and len(words) % 2 == 0 and all(re.fullmatch(_SCORE, word) for word in words[1::2])
    in_columns = sum(bool(line.strip()) for line in text.split("\n")) * 2 == len(words) > 4
    is_named = all(re.fullmatch(_NAME, word) for word in words[::2])
    is_key = re.search(rf"""(?:^|[{{,;])[ \t]*+["']?(?:{_NAME}|\d++\.\d++)["']?[ \t]*+:[ \t]*+{_SCORE}""", text, re.M)
    return bool(is_key) or (alternate and (is_named or (in_columns and words[0][0].isdecimal())))


def _heads_of_layer(match: re.Match[str]) -> str:
    return " ".join(f"L{match[2]}H{head}" for head in re.findall(r"\d+", match[3] or match[4] or ""))
