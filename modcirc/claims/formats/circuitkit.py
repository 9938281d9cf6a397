"""CircuitKIT's `*_scores.json`: always a ranking. In it, `L3.42` is neuron 42 of MLP 3, and not a head."""

import re

from modcirc.claims.components import Component, Neuron
from modcirc.claims.formats.circuit_file import CircuitFile, expect, has, score_of
from modcirc.claims.formats.listing import Listing
from modcirc.claims.formats.names import end_named


def read(file: CircuitFile, listing: Listing) -> str | None:
    if not has(file.json, "node_scores"):
        return None
    listing.check_model_name(file.json.get("model"))
    for name, value in expect(file.json["node_scores"], dict, "node_scores").items():
        score = score_of(value, expect(name, str, "a node's name"))
        if neuron := re.fullmatch(r"L(\d{1,4})\.(\d{1,7})", name):
            listing.add_neuron(Neuron(int(neuron[1]), int(neuron[2])), score, marked=False)
        elif isinstance(component := end_named(name)[0], Component):
            listing.add_component(component, score, marked=False)
    stated = [f"{key} {value[:80]}" for key in ("task", "algorithm") if isinstance(value := file.json.get(key), str)]
    listing.notes += [f"The file states: {', '.join(stated)}."] * bool(stated)
    return "CircuitKIT's scores"
