"""ACDC's drawings, in Graphviz's language. A line's width has a floor, so it is not read as a score."""

import re
from collections.abc import Iterator

from modcirc.claims.components import Component, Edge
from modcirc.claims.formats.acdc_edges import note_inner_edges
from modcirc.claims.formats.circuit_file import CircuitFile
from modcirc.claims.formats.listing import Listing
from modcirc.claims.formats.names import End, end_at_hook, end_named
from modcirc.errors import InputError

_COMMENT = r"//[^\n]*+|\#[^\n]*+|/\*(?:[^*]|\*(?!/))*+\*/"
_START = re.compile(rf"(?:\s|{_COMMENT})*+(?:strict\s+)?digraph\b", re.IGNORECASE)
_TOKEN = re.compile(rf'{_COMMENT}|("(?:[^"\\]|\\.)*+"|<[^<>]*+>|->|[\w.]++|/\*|\S)', re.DOTALL)


def read(file: CircuitFile, listing: Listing) -> str | None:
    if not _START.match(file.text):
        return None
    edges, inside = [], 0
    for position, *ends in _arrows(file):
        with file.at(position):
            start, end = (_end(name, listing) for name in ends)
            if start[0] == end[0]:
                inside += 1
            else:
                listing.add_edge(start, end)
                edges.append((start[0], *end))
    note_inner_edges(listing, inside)
    into_heads = [input for _, target, input in edges if isinstance(target, Component) and not target.is_mlp]
    if into_heads and not any(into_heads):
        listing.marked = {node for edge in edges for node in edge[:2] if isinstance(node, Component)}
        listing.keys["edges"] = list(dict.fromkeys(str(Edge(*edge)) for edge in edges))
        listing.notes.append("The drawing does not say which of q, k and v an edge enters, so its edges only describe.")
    return "ACDC's drawing"


def _arrows(file: CircuitFile) -> Iterator[tuple[int, str, str]]:
    """Each edge's position in the text, and the names of its ends."""
    last, depth, in_attributes = ("", ""), 0, False
    for found in filter(lambda found: found[1], _TOKEN.finditer(file.text)):
        token = found[1]
        if token in ('"', "/*"):
            break
        if in_attributes and last == ("style", "=") and "invis" in token:
            raise InputError("has invisible edges: it only lays nodes out. Import the drawing of the circuit.")
        if token in ("[", "]"):
            in_attributes = token == "["
        elif not in_attributes:
            depth += (token == "{") - (token == "}")
            if last[1] == "->":
                yield found.start(), last[0], token
        last = last[1], token
    if depth or last[1] != "}":
        raise InputError("ends before its closing brace. Was it cut short? Save or copy it again.")


def _end(token: str, listing: Listing) -> End:
    """From `<a9.6_q>`, `<a9.6_q_[:, :, 6]>` or `<blocks.9.attn.hook_result[:, :, 6]>`."""
    name, _, index = token.strip('"').removeprefix("<").partition("[")
    if "hook_" not in name:
        return end_named(name.rstrip("_>") if "<" not in name else name)
    head = re.match(r":, *:, *(\d{1,4})\]", index)
    return end_at_hook(name.rstrip("_>"), int(head[1]) if head else None, listing.model)
