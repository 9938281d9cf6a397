"""A stored vocabulary, and its modules as discovered claims `<id>/<n>`."""

from dataclasses import dataclass
from pathlib import Path

from modcirc.claims.claim import NO_ROLE, Claim, Link
from modcirc.claims.claim_form import ClaimForm, Origin
from modcirc.claims.evidence import Kind, View
from modcirc.claims.models import Model, Models
from modcirc.claims.nodes import Nodes, heads_among, parse_node
from modcirc.claims.vocabulary import Module, Vocabulary
from modcirc.errors import InputError, Problem
from modcirc.files.json_file import read_json
from modcirc.words import listed


@dataclass(frozen=True)
class StoredVocabulary:
    id: str
    path: Path
    model: Model
    content: Vocabulary

    def module_id(self, index: int) -> str:
        return f"{self.id}/{index + 1}"

    def claims(self) -> list[Claim]:
        return [self._claim(index, module) for index, module in enumerate(self.content.modules)]

    def _claim(self, index: int, module: Module) -> Claim:
        """Its components are its heads. A few neurons must not count as their whole MLP."""
        heads, said = heads_among(module.members), module.interpretation
        users = listed(module.tasks, len(self.content.tasks)) or "no training task"
        stated = {
            "title": f"Module {index + 1} of {self.id}",
            "model": self.content.model,
            "revision": self.content.revision,
            "task": module.main_task,
            "origin": Origin.DISCOVERED,
            "definition": f"The nodes {', '.join(module.nodes)}. Only its heads count as components.",
            "evidence": [Kind.ATTRIBUTION],
            "notes": f"Used by {users}. Interpretation ({said.source}): {said.text}",
        }
        named = set(map(str, heads))
        links = [Link(source, target, "") for source, target in module.edges if {source, target} <= named]
        roles = {NO_ROLE: heads} if heads else {}
        form = ClaimForm.model_validate(stated)
        return Claim(
            self.module_id(index), self.path, self.model, View.OBJECT, roles, links, frozenset(), frozenset(), form
        )


def read_vocabulary(path: Path, models: Models) -> StoredVocabulary:
    content = read_json(Vocabulary, path, "a vocabulary", "Restore it, or move it away and learn it again.")
    try:
        nodes = Nodes(models.find(content.model, content.revision))
        if stray := [node for node in map(parse_node, content.reusable) if not nodes.holds(node)]:
            raise InputError(f"{stray[0]} is not in {nodes.model.id}.")
    except InputError as error:
        raise InputError(Problem(f'{error} If its model has moved, correct "model" in this file.', path, 1)) from None
    return StoredVocabulary(path.stem.lower(), path, nodes.model, content)
