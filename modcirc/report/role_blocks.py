"""The heads that show each role, and two claims compared by role."""

from collections.abc import Sequence
from typing import Any

from modcirc.claims.claim_form import Role
from modcirc.composition.conditions import step
from modcirc.composition.participation import ClaimRow
from modcirc.composition.role_overlap import Holding, RoleOverlap
from modcirc.report.document import Document, Heading, Paragraph, Steps, Table
from modcirc.report.figures import percent, probability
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


def role_overlap_blocks(found: RoleOverlap, claims: Sequence[ClaimRow]) -> Document:
    stated = f"Both name these roles: {listed(found.stated_by_both, 12)}."
    blocks: Document = [Heading("By role"), Paragraph(stated if found.stated_by_both else "No role is named by both.")]
    if all(found.measured):
        both = (
            f"the roles that both show are {listed(found.shown_by_both)}" if found.shown_by_both else "none is in both"
        )
        share = f" ({percent(found.coefficient, 0)} of the smaller set)" * bool(found.shown_by_both)
        blocks.append(Paragraph(f"By modcirc's detectors, run in each model, {both}{share}.", strong=True))
    if shown := {claim.id: held for claim, held in zip(claims, found.measured, strict=True) if held}:
        rows = [[role, *(_held(held[role]) for held in shown.values())] for role in Role]
        note = "Each claim's heads that show the role. p is the chance that as many random heads hold as many of them."
        blocks += [Paragraph(note), Table(["role", *shown], rows)]
    steps = [step(f"Run the role detectors in {model}.", "roles", "--model", model) for model in found.unmeasured]
    return [*blocks, Steps(steps)] if steps else blocks


def _held(holding: Holding) -> str:
    if not holding.heads:
        return f"none of {holding.in_model}"
    return f"{listed(holding.heads, 4)}, of {holding.in_model} (p = {probability(holding.p)})"
