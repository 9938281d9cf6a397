"""The heads that show each role."""

from typing import Any

from modcirc.report.document import Document, Heading, Paragraph
from modcirc.report.figures import percent
from modcirc.report.layouts import Layout
from modcirc.report.reconciliation_blocks import check_record, checks_table
from modcirc.views.roles import Roles
from modcirc.words import counted, listed

_HEADS_SHOWN = 12


def roles_document(result: Roles) -> Document:
    note = "The strongest signatures on repeated random tokens, in per cent. Chance is the range over all heads."
    blocks: Document = [Heading(f"Roles in {result.model}", 1), Paragraph(note)]
    for found in result.roles:
        heads = listed(found.heads, len(found.heads)) or "none"
        blocks += [
            Heading(f"{found.role.capitalize()}: {counted(len(found.heads), 'head')}"),
            Paragraph(f"With {percent(found.threshold, 0)} or more: {heads}."),
            checks_table(found.signatures[:_HEADS_SHOWN], "head"),
        ]
    return blocks


def signature_records(result: Roles) -> list[dict[str, Any]]:
    return [{"role": str(found.role), **check_record(head)} for found in result.roles for head in found.signatures]


ROLES = Layout(roles_document, {"signatures": signature_records})
