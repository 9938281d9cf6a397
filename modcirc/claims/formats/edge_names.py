"""Edges by name, as auto-circuit, EAP-IG or modcirc print them: lines, a list, or a dictionary with scores."""

import re

from modcirc.claims.formats.circuit_file import CircuitFile, score_of
from modcirc.claims.formats.listing import Listing
from modcirc.claims.formats.names import end_named
from modcirc.errors import InputError

_NODE = r"(?:resid[ ](?:start|end|mid[ ]\d++|post[ ]\d++)|mlp[ ]\d++|\w[\w.]*+)(?:<[qkv]>)?"
_NUMBER = r"[-+−]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?|nan|inf(?:inity)?)"
_EDGE = re.compile(
    rf"""(?P<source>{_NODE}) [ ]*+ (?:->|→) [ ]*+ (?P<target>{_NODE}) ["']?
    (?: (?:[ \t]*+[:=,;]\s*+|[ \t]++)
        (?: tensor\((?P<tensor>{_NUMBER})[^()]*+\) | (?P<score>{_NUMBER})(?![\w.]|[ ]*+(?:->|→)|,\d)
          | (?P<mark>true|false) | null | none ) )?""",
    re.IGNORECASE | re.VERBOSE,
)
_GAP = re.compile(r"""(?:[\s,;"'\[\]{}()]|\#[^\n]*+|[-*•](?=[ ])|(?<!\w)\w++[ ]*+=(?=\s*+[\[{(]))*+""")


def read(file: CircuitFile, listing: Listing) -> str | None:
    text = file.text
    if not re.search(r"^[^#\n]*?(->|→)", text, re.MULTILINE):
        return None
    at = 0
    while (gap := _GAP.match(text, at)) and (at := gap.end()) < len(text):
        with file.at(at):
            if not (edge := _EDGE.match(text, at)):
                word = text[at : at + 40].partition("\n")[0]
                raise InputError(f"{word!r} is not an edge. Write an edge as A5.5->A8.6.V, and any score after it.")
            score = score_of(edge["tensor"] or edge["score"], edge[0])
            marked = (edge["mark"] or "").lower() != "false"
            listing.add_edge(end_named(edge["source"]), end_named(edge["target"]), score, marked)
        at = edge.end()
    return "edges by name"
