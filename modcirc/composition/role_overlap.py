"""Claims about different models, compared by the roles of their heads and never by index."""

from collections.abc import Mapping
from dataclasses import dataclass

from modcirc.claims.claim import Claim
from modcirc.claims.claim_form import Role
from modcirc.claims.components import names
from modcirc.claims.evidence import View
from modcirc.claims.pairing import role_named
from modcirc.composition.overlap import overlap_coefficient, p_value
from modcirc.composition.participation import UNNAMED_ROLES
from modcirc.files.yaml_file import plain_key
from modcirc.measurements.roles import Signature


@dataclass(frozen=True)
class Holding:
    """The heads of one claim that show one role."""

    heads: list[str]
    in_model: int
    p: float
    """The chance that a random set of as many heads holds at least as many."""


@dataclass(frozen=True)
class RoleOverlap:
    stated: list[list[str]]
    """For each claim, the roles that it names."""
    stated_by_both: list[str]
    measured: list[dict[Role, Holding]]
    """For each claim. Empty if it names no head, or the roles in its model have not been measured."""
    shown_by_both: list[Role]
    coefficient: float | None
    """Of the two sets of measured roles."""
    unmeasured: list[str]
    """The models that `modcirc roles` has yet to be run on."""


def role_overlap(claims: Mapping[Claim, Mapping[Role, Signature]]) -> RoleOverlap:
    """Two claims, each with the signatures in its own model."""
    stated = [_stated(claim) for claim in claims]
    measured = [
        {role: _holding(claim, signature) for role, signature in found.items() if claim.heads}
        for claim, found in claims.items()
    ]
    shown = [{role for role, holding in held.items() if holding.heads} for held in measured]
    return RoleOverlap(
        stated=[list(roles.values()) for roles in stated],
        stated_by_both=[role for key, role in stated[0].items() if key in stated[1]],
        measured=measured,
        shown_by_both=[role for role in Role if role in shown[0] & shown[1]],
        coefficient=overlap_coefficient(*shown),
        unmeasured=[c.stated.model for c, found in claims.items() if c.heads and not found and not c.model.unavailable],
    )


def _stated(claim: Claim) -> dict[str, str]:
    own = claim.view == View.ROLE and (claim.stated.role or role_named(claim.stated.definition or ""))
    return {plain_key(role): str(role) for role in ([own] if own else claim.roles) if role.lower() not in UNNAMED_ROLES}


def _holding(claim: Claim, signature: Signature) -> Holding:
    held, shown = claim.heads & (every := signature.shown_by), len(every)
    return Holding(names(held), shown, p_value(len(signature.heads), len(claim.heads), shown, len(held), 1))
