"""Other tools' files. Each format is one module, whose `read` gives None for a file that is not its own."""

from collections.abc import Callable
from dataclasses import replace

from modcirc.claims.formats import (
    acdc_drawing,
    acdc_edges,
    attribution_graph,
    auto_circuit,
    circuitkit,
    eap_json,
    eap_tensors,
    edge_names,
    graphml,
    pasted,
    table,
)
from modcirc.claims.formats.circuit_file import CircuitFile
from modcirc.claims.formats.listing import Listing
from modcirc.errors import InputError

# The first to recognise a file reads it, so the loosest come last.
READERS: list[Callable[[CircuitFile, Listing], str | None]] = [
    eap_json.read,
    eap_tensors.read,
    circuitkit.read,
    attribution_graph.read,
    acdc_edges.read,
    auto_circuit.read,
    graphml.read,
    acdc_drawing.read,
    table.read,
    edge_names.read,
    pasted.read,
]


def read_circuit(file: CircuitFile, listing: Listing) -> str:
    """Fills the listing, and gives the name of the file's format."""
    try:
        for read in READERS:
            if name := read(file, listing):
                return name
        raise InputError("is in no format that modcirc reads, or is not UTF-8 text. See docs/importing.md.")
    except InputError as error:
        raise InputError(*(replace(problem, path=file.path) for problem in error.problems)) from None
