"""EAP-IG and MIB graphs as `.pt` files: matrices with a row for each source and a column for each target."""

from typing import Any

import numpy as np

from modcirc.claims.formats.circuit_file import CircuitFile, expect, flag_of, has
from modcirc.claims.formats.eap_json import Entry, add_graph, check_shape
from modcirc.claims.formats.listing import Listing
from modcirc.claims.formats.names import end_named
from modcirc.errors import InputError


def read(file: CircuitFile, listing: Listing) -> str | None:
    if not has(file.pickled, "cfg", "src_nodes", "dst_nodes"):
        return None
    data, model = file.pickled, listing.model
    check_shape(data["cfg"], listing)
    old_layout = isinstance(data["src_nodes"], dict)
    sources, targets = _names(list(data["src_nodes"]) if old_layout else data["src_nodes"]), _names(data["dst_nodes"])
    shape = (len(sources), len(targets))
    if len(sources) > 1 + model.layers * (model.heads + 1) or len(targets) > 1 + model.layers * (3 * model.heads + 1):
        raise InputError("lists more nodes than its cfg allows. Save it again with Graph.to_pt.")
    scores = _tensor(data, "edges" if old_layout else "edges_scores", shape)
    marks = _tensor(data, "edges_in_graph", shape)
    starts, ends = ([end_named(name)[0] for name in side] for side in (sources, targets))
    # Cells that join a late node to an early one are no edges, whatever they hold.
    edges = [
        Entry(f"{sources[row]}->{targets[column]}", float(scores[row][column]), bool(marks[row][column]))
        for row, start in enumerate(starts)
        for column, end in enumerate(ends)
        if model.feeds(start, end)
    ]
    kept = list(data["src_nodes"].values()) if old_layout else _tensor(data, "nodes_in_graph", shape[:1])
    sizes = _tensor(data, "nodes_scores", shape[:1]) if "nodes_scores" in data else [None] * len(sources)
    nodes = [Entry(name, size, flag_of(mark, name)) for name, size, mark in zip(sources, sizes, kept, strict=True)]
    add_graph(listing, nodes, edges, any(key in data for key in ("neurons", "neurons_in_graph", "neurons_scores")))
    return "an EAP-IG graph"


def _names(listed: Any) -> list[str]:
    return [expect(name, str, "a node's name") for name in expect(listed, list, "the list of nodes")]


def _tensor(data: dict[str, Any], key: str, shape: tuple[int, ...]) -> Any:
    if not isinstance(tensor := data.get(key), np.ndarray) or tensor.shape != shape:
        raise InputError(f"its {key} is not a tensor of shape {list(shape)}. Save it again with Graph.to_pt.")
    return tensor.tolist()
