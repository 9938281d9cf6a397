"""ACDC's pickles: a list of the kept edges with their effects, or a dictionary that marks every edge."""

import math
from typing import Any

from modcirc.claims.formats.circuit_file import CircuitFile, flag_of, score_of
from modcirc.claims.formats.listing import Listing
from modcirc.claims.formats.names import End, end_at_hook
from modcirc.errors import InputError
from modcirc.words import counted


def read(file: CircuitFile, listing: Listing) -> str | None:
    marks_all = isinstance(file.pickled, dict)
    entries = list(file.pickled.items()) if marks_all else file.pickled
    if not isinstance(entries, list) or not entries or not _edge_of(entries[0]):
        return None
    inside = 0
    for entry in entries:
        if not (edge := _edge_of(entry)):
            raise InputError("holds an entry that is not an edge with its effect. Save it again with ACDC.")
        end, start = _end(edge[0], edge[1], listing), _end(edge[2], edge[3], listing)  # The receiver comes first.
        marked = flag_of(entry[1], edge[0]) if marks_all else True
        if start[0] == end[0]:
            inside += marked
        else:
            listing.add_edge(start, end, math.nan if marks_all else score_of(entry[1], edge[0]), marked)
    note_inner_edges(listing, inside)
    return "ACDC's edges"


def note_inner_edges(listing: Listing, count: int) -> None:
    listing.notes += [f"Left out: {counted(count, 'edge')} inside a component."] * bool(count)


def _edge_of(entry: Any) -> tuple[Any, ...] | None:
    match entry:
        case [[str(), _, str(), _] as edge, _]:
            return tuple(edge)
    return None


def _end(hook: str, index: Any, listing: Listing) -> End:
    match index.get("hashable_tuple") if isinstance(index, dict) else index:
        case [None, None, int(head)]:
            return end_at_hook(hook, head, listing.model)
    return end_at_hook(hook, None, listing.model)
