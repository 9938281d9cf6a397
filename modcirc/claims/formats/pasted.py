"""Heads as they are pasted from a paper or a notebook: a list, lines of `role: heads`, or a Python dictionary."""

import re

from modcirc.claims.claim import NO_ROLE
from modcirc.claims.components import NotAComponent, parse_components
from modcirc.claims.formats.circuit_file import CircuitFile
from modcirc.claims.formats.listing import Listing
from modcirc.claims.formats.numbers import check_numbers
from modcirc.claims.pasting import pasted_components
from modcirc.errors import InputError
from modcirc.files.table_file import TABLE_SUFFIXES


def read(file: CircuitFile, listing: Listing) -> str | None:
    if not file.content.strip():
        raise InputError("is empty. List a circuit in it.")
    if not (text := file.text):
        return None
    if re.search(r"^model:", text, re.MULTILINE) and re.search(r"^task:", text, re.MULTILINE):
        raise InputError("is already a claim. Add it with `modcirc claim add FILE`.")
    members = pasted_components(text)
    try:
        listed = members if isinstance(members, dict) else {NO_ROLE: members}
        roles = {role: parse_components(names) for role, names in listed.items()}
    except NotAComponent as error:
        with file.at(max(text.find(error.word), 0)):
            raise InputError(f"{error} For other formats, see docs/importing.md.") from None
    # A program wrote these, where a person would have kept the zero of 8.10.
    if file.json is not None or file.path.suffix.lower() in set(TABLE_SUFFIXES) - {".txt"}:
        unquoted = re.sub(r'"[^"\n]*"', "", text) if file.json is not None else text
        lines = enumerate(unquoted.split("\n"), 1)
        check_numbers([(n, x) for n, line in lines for x in re.findall(r"(?<![\w.])\d+\.\d+", line)], listing.model)
    for role, components in roles.items():
        for component in components:
            listing.add_component(component, role=role)
    return "a list of heads"
