"""A checked claim, its tier, and the merging of copies."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from pathlib import Path

from modcirc.claims.claim_form import ClaimForm, Level, Origin
from modcirc.claims.components import Component, Edge, Neuron, heads_of
from modcirc.claims.evidence import Evidence, Kind, Outcome, Tier, View, earned_tier
from modcirc.claims.findings import Finding
from modcirc.claims.models import Model
from modcirc.claims.reconciliations import Reconciliation
from modcirc.conventions import DEFAULT_VOCABULARY
from modcirc.errors import suggest
from modcirc.files.yaml_file import plain_key
from modcirc.workspace import CLAIMS, SHIPPED, VOCABULARIES

NO_ROLE = ""
_SHIPPED_VOCABULARY = SHIPPED / VOCABULARIES / f"{DEFAULT_VOCABULARY}.json"
_RANK = attrgetter("rank")


@dataclass(frozen=True)
class Link:
    """An edge as it was stated. Each end is a role, a component's name, `embeddings` or `logits`."""

    source: str
    target: str
    inputs: str


@dataclass(frozen=True, eq=False)
class Claim:
    id: str
    path: Path
    model: Model
    view: str
    """One of the four views, or the identity criterion of a declared one."""
    roles: Mapping[str, frozenset[Component]]
    """A plain list has the one role `NO_ROLE`. An edge or neuron claim holds the components that it touches."""
    links: Sequence[Link]
    edges: frozenset[Edge]
    """The edges that are claimed: empty unless the level is `edge`."""
    neurons: frozenset[Neuron]
    stated: ClaimForm
    is_part: bool = False
    """Only some of its roles belong to the cluster."""
    copies: tuple["Claim", ...] = ()
    findings: tuple[Finding, ...] = ()
    """modcirc's own tests of faithfulness and necessity, which move its tier."""
    is_stale: bool = False
    """Whether it was tested, and it, its model or its task has changed since."""
    reconciliations: tuple[Reconciliation, ...] = ()
    """modcirc's own tests of it against claims under other views."""
    stale_partners: tuple[str, ...] = ()
    """The claims that it was tested against, where either, the model or a task has changed since."""

    @property
    def task(self) -> str:
        return self.stated.task

    @property
    def level(self) -> Level:
        return self.stated.level

    @property
    def origin(self) -> Origin:
        return self.stated.origin or (Origin.PUBLISHED if self.stated.source else Origin.OWN)

    @property
    def is_published(self) -> bool:
        return self.origin is Origin.PUBLISHED

    @property
    def is_module(self) -> bool:
        """Whether it comes from a vocabulary's file."""
        return self.path.suffix.lower() == ".json"

    @cached_property
    def is_shipped(self) -> bool:
        """In a clone, which is also a workspace, the shipped claims are those in the models' folders."""
        return self.path.parent.parent == SHIPPED / CLAIMS or self.path == _SHIPPED_VOCABULARY

    @cached_property
    def components(self) -> frozenset[Component]:
        """What it adds to a union: nothing for a role, subspace or feature claim, whatever it names."""
        if self.view in (View.ROLE, View.SUBSPACE, View.FEATURE):
            return frozenset()
        return frozenset().union(*self.roles.values())

    @property
    def why_no_circuit(self) -> str:
        """For a claim with no components."""
        return "holds only neurons" if self.is_module else f"is stated under the {self.view} view and names no circuit"

    @cached_property
    def heads(self) -> frozenset[Component]:
        return heads_of(self.components)

    @property
    def outcome(self) -> Outcome | None:
        """Of modcirc's tests, if there are any. Either of them can support the claim."""
        supports = any(finding.outcome is Outcome.SUPPORTS for finding in self.findings)
        return Outcome.SUPPORTS if supports else Outcome.INCONCLUSIVE if self.findings else None

    @property
    def as_reported(self) -> "Claim":
        """Without modcirc's own evidence."""
        return replace(self, findings=()) if self.findings else self

    def _tier_of(self, role: str | None) -> Tier:
        """A role inherits the claim's evidence, modcirc's among it, unless it has its own."""
        own = [item for item in self.stated.evidence if role and plain_key(role) in map(plain_key, item.roles)]
        tier = earned_tier(own or [item for item in self.stated.evidence if not item.roles], self.view)
        if self.outcome is Outcome.SUPPORTS and not own:
            return max(tier, Tier.CAUSAL, key=_RANK)
        return min(tier, Tier.OBSERVATIONAL, key=_RANK) if self.outcome is Outcome.INCONCLUSIVE else tier

    @cached_property
    def role_tiers(self) -> dict[str, Tier]:
        return {role: self._tier_of(role) for role in self.roles or [NO_ROLE]}

    @cached_property
    def tier(self) -> Tier:
        """What the shared evidence earns, if a role still stands at that tier; and at least the weakest role's."""
        weakest, strongest = (pick(self.role_tiers.values(), key=_RANK) for pick in (min, max))
        return weakest if self.is_part else sorted([weakest, self._tier_of(None), strongest], key=_RANK)[1]

    @property
    def with_copies(self) -> tuple["Claim", ...]:
        return self, *self.copies

    def reported(self, kind: Kind) -> list[Evidence]:
        """Its evidence of one kind, with that of its published copies."""
        sources = [self, *(copy for copy in self.copies if copy.is_published)]
        return [item for claim in sources for item in claim.stated.evidence if item.kind is kind]

    def answers_to(self, id: str | None) -> bool:
        return id is not None and any(claim.id.lower() == id.lower() for claim in self.with_copies)

    def part(self, roles: Collection[str]) -> "Claim | None":
        """The claim cut down to some roles, or None if it has none of them."""
        wanted = set(map(plain_key, roles))
        kept = {role: members for role, members in self.roles.items() if plain_key(role) in wanted}
        return replace(self, roles=kept, is_part=len(kept) < len(self.roles)) if kept else None

    @cached_property
    def content(self) -> Hashable:
        """Equal for copies."""
        s = self.stated
        # With no components to compare, two descriptions are of one thing only if one source gives both.
        description = (
            s.source,
            s.definition,
            s.role,
            s.site,
            s.variable,
            s.dimensions,
            s.pairs,
            s.dictionary,
            s.features,
        )
        described = () if self.components else description
        named = frozenset().union(*self.roles.values())
        return self.model.key, self.task, self.view, named, self.edges, self.neurons, described


def unknown_claim(id: str, known: Iterable[str]) -> str:
    return f"{id} is not a known claim. {suggest(id, known, 'See `modcirc claim list`.')}"


def merge_copies(claims: Iterable[Claim], focus: str | None = None) -> list[Claim]:
    """One claim for each set of copies: the best supported, and if possible one that is published or in `focus`."""
    groups: dict[Hashable, list[Claim]] = defaultdict(list)
    for claim in claims:
        groups[claim.content].append(claim)
    merged = []
    for group in groups.values():
        first, *others = sorted(group, key=lambda claim: _standing(claim, focus))
        merged.append(replace(first, copies=tuple(others)) if others else first)
    return merged


def _standing(claim: Claim, focus: str | None) -> tuple[float | str, ...]:
    reported, in_focus = claim.as_reported, claim.answers_to(focus)  # modcirc's own tests hold for all copies alike.
    ranks = [tier.rank for tier in reported.role_tiers.values()]
    support = (not (claim.is_published or in_focus), -reported.tier.rank, -sum(ranks) / len(ranks))
    year = claim.stated.source and claim.stated.source.year
    return *support, not in_focus, not claim.is_shipped, year or 9999, len(claim.id), claim.id
