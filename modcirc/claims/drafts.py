"""New claims: from keys to the text of a file, and from that into the workspace."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from modcirc.claims.claim import NO_ROLE, Claim
from modcirc.claims.claim_reader import read_claim
from modcirc.claims.components import names
from modcirc.claims.models import Model
from modcirc.claims.registry import Registry, unknown_references
from modcirc.conventions import MAX_PASTED_CHARACTERS, MAX_YAML_BYTES
from modcirc.errors import InputError, Problem, raise_if_any, short_path
from modcirc.files.comments import with_comments_of
from modcirc.files.disk import read_bytes, write_file
from modcirc.files.forms import FORMAT
from modcirc.files.yaml_file import Document, dump_yaml, parse_yaml
from modcirc.workspace import CLAIMS, MODELS, Workspace, check_id

_ROLE_LABEL = re.compile(
    r"""("[^"\n]{1,80}"|'[^'\n]{1,80}'|(?:^|(?<=[,;]))[ \t]*[^\W\d][^:=,;\n]{0,80})[ \t]*[:=]""", re.MULTILINE
)
_SCORE, _NAME = r"[-+]?\d++\.\d++(?:e[-+]?\d++)?", r"(?i:[la]\d++(?:\.h?|h)\d++|m(?:lp)?\d++)"
_TYPOGRAPHY = str.maketrans("\u201c\u201d\u2018\u2019\xa0\u2009\u202f\r", "\"\"''   \n", "\u200b\ufeff$")
_NOT_CONTENT = re.compile(r"#.*|^```.*|^[ \t]*+[-*•][ \t]+", re.MULTILINE)  # Comments, code fences and bullets.
_HEADS_OF_LAYER = re.compile(
    r"""(?<![\w."'])(["']?)(?:l|layer[ _]?)?(\d++)\1\s*+:\s*+(?:\[([\d\s,]*+)\]|\(([\d\s,]*+)\))""", re.IGNORECASE
)
_TIDYINGS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"\A\s*+\w++\s*+(?::[\w\[\], .|]++)?=\s*+(?=[\[{(]|\w*[dD]ict\()", ""),  # The name of a Python variable.
    (r"(?s)\A\s*+\w*[dD]ict\((.*)\)\s*+\Z", r"\1"),
    (r"\[(\s*+\d++\s*+,\s*+\w++\s*+),?\s*+\]", r"(\1)"),  # A pair as JSON writes it.
    (r"\((?=[^()]*?\d[.hH]\d)([^()]*+)\)", r" \1 "),  # A list in round brackets, as papers write it.
    (r"\((?=\s*+\()((?:[\s,]|\([^()]*+\))*+)\)", r" \1 "),  # A tuple of pairs.
    (r"^([^():\n]*\d)[ \t]*+\(([^\W\d][^()\n]*+)\)[ \t,]*+$", r"\2: \1"),  # A role after its heads.
    (  # MLPs 8, 9 and 11.
        r"(?i)\bMLPs((?:(?:[ ,]|and\b)++\d++(?:[-–]\d++)?(?![\w:]|\.\d))++)",
        lambda found: re.sub(r"\d+([-–]\d+)?", r"MLP\g<0>", found[1]),
    ),
]
_ROLE_BEFORE_BRACKETS = re.compile(  # Name movers (9.6, 9.9), as a paper's sentence has it.
    r"(?:^|(?<=[,;)]))[ ]?(?:and )?([^\W\d](?:[^\W\d]|[ -]){0,80}?) \((?=[^()\n]*?\d[.hH]\d)", re.MULTILINE
)


def draft_claim(registry: Registry, keys: Mapping[str, Any]) -> bytes:
    """The file of a claim with these keys, with components, which may be pasted text, in their one safe spelling."""
    _refuse_floats(components := keys.get("components"))
    if isinstance(components, str):
        keys = {**keys, "components": pasted_components(components) or None}
    try:
        claim = read_claim(Document(Path("draft.yaml"), _as_read(keys), {}), registry.models)
    except InputError as error:
        raise InputError(*(problem.message for problem in error.problems)) from None
    stated = claim.stated.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    if "components" in stated:
        roles = {role or "other": names(members) for role, members in claim.roles.items()}
        stated["components"] = roles["other"] if list(claim.roles) == [NO_ROLE] else roles
    if (edges := keys.get("edges")) and isinstance(edges, list) and all(isinstance(edge, str) for edge in edges):
        stated["edges"] = edges  # As short as they were given.
    if not claim.model.is_local:
        stated["model"] = claim.model.id
    return dump_yaml({"format": FORMAT, **stated}).encode()


def pasted_components(text: str) -> dict[str, str] | str:
    """A claim's `components`, from heads pasted as a list, as `role: heads` lines, or as a Python dictionary."""
    if len(text) > MAX_PASTED_CHARACTERS:
        raise InputError(f"A list of heads has a limit of {MAX_PASTED_CHARACTERS:,} characters. Keep only the heads.")
    text = _NOT_CONTENT.sub("", text.translate(_TYPOGRAPHY))
    if pair := re.search(r"[\[(]\s*+([\[(]\s*+\d++\.0\s*+,\s*+\d++\.0\s*+[\])])", text):
        raise InputError(f"{pair[1]} is ambiguous: one layer and head, or two heads. Write (9, 6), or L9H0 and L6H0.")
    if _has_scores(text):
        raise InputError(
            "Each head seems to be followed by a score, and one such as 0.5 would be read as a head. Import them as "
            "a table with the header `head,score`, or write every head as L8H10."
        )
    text = _ROLE_BEFORE_BRACKETS.sub(r"\n\1: (", _HEADS_OF_LAYER.sub(_heads_of_layer, text))
    for pattern, replacement in _TIDYINGS:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    before, *labelled = _ROLE_LABEL.split(text)
    roles: dict[str, str] = {}
    for role, members in [(NO_ROLE, before), *zip(labelled[::2], labelled[1::2], strict=True)]:
        if members := re.sub(r"""[][{}"']""", " ", members).strip(" \t\r\n,;."):
            name = role.strip(" \t\"'")
            roles[name] = f"{roles.get(name, '')} {members}"
    return roles.get(NO_ROLE, "") if roles.keys() <= {NO_ROLE} else {role or "other": m for role, m in roles.items()}


def _has_scores(text: str) -> bool:
    """Whether a component is the key of a number, or components and decimals alternate, in a list or in two columns."""
    words = re.findall(r"[\w.+-]++", text.rpartition("=")[2])
    alternate = len(words) > 3 and len(words) % 2 == 0 and all(re.fullmatch(_SCORE, word) for word in words[1::2])
    in_columns = sum(bool(line.strip()) for line in text.split("\n")) * 2 == len(words) > 4
    is_named = all(re.fullmatch(_NAME, word) for word in words[::2])
    is_key = re.search(rf"""(?:^|[{{,;])[ \t]*+["']?(?:{_NAME}|\d++\.\d++)["']?[ \t]*+:[ \t]*+{_SCORE}""", text, re.M)
    return bool(is_key) or (alternate and (is_named or (in_columns and words[0][0].isdecimal())))


def _heads_of_layer(match: re.Match[str]) -> str:
    return " ".join(f"L{match[2]}H{head}" for head in re.findall(r"\d+", match[3] or match[4] or ""))


def _refuse_floats(value: Any) -> None:
    if isinstance(value, float):
        raise InputError(f"{value} is a number, and as numbers 8.1 and 8.10 are the same. Write heads as text: '8.10'.")
    if isinstance(value, Mapping | list | tuple | set):
        for item in value.values() if isinstance(value, Mapping) else value:
            _refuse_floats(item)


def _as_read(value: Any) -> Any:
    """Python values as the YAML reader would give them."""
    if isinstance(value, Mapping):
        return {str(key): _as_read(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [_as_read(item) for item in value]
    return None if value is None else str(value)


def read_draft(registry: Registry, path: Path, content: bytes) -> Claim:
    return read_claim(parse_yaml(content, path), registry.models)


def model_keys(model: Model, registry: Registry) -> dict[str, str]:
    """How a new claim names its model. A revision is written down unless `data/models/` pins it."""
    is_pinned = any(known.key == model.key for known in registry.models.known) or not model.revision
    if model.is_local and Path(model.id).is_relative_to(registry.workspace.root):
        return {"model": f"./{Path(model.id).relative_to(registry.workspace.root).as_posix()}"}
    return {"model": model.id} | ({} if is_pinned else {"revision": str(model.revision)})


def save_model(model: Model, workspace: Workspace) -> None:
    """A model that was passed from Python has no place to be looked up in but the workspace."""
    if model.is_loaded and not (path := workspace.new_file(MODELS, model.id)).exists():
        write_file(
            path, dump_yaml({"format": FORMAT, **model.model_dump(mode="json", exclude_defaults=True)}), replace=False
        )


def check_id_is_free(registry: Registry, id: str, force: bool) -> None:
    check_id(id)
    if (old := registry.claims.get(id.lower())) and not force:
        raise InputError(
            f"There is already a claim {id}, in {short_path(old.path)}. Choose another id, or use --force."
        )


def save_claim(registry: Registry, id: str, content: bytes, force: bool) -> Claim:
    """The claim is read back from `content` first, so that what is saved can never break the registry."""
    check_id_is_free(registry, id, force)
    path, old = registry.workspace.new_file(CLAIMS, id), registry.claims.get(id.lower())
    replaces_own = old is not None and old.path.is_relative_to(path.parent)
    path = old.path if old and replaces_own else path
    claim = read_draft(registry, path, content)
    if claim.id.lower() != id.lower() and claim.stated.id:
        raise InputError(f"The file gives its own id, {claim.id}. Use that, or change it in the file.")
    if claim.id.lower() != id.lower():
        raise InputError(Problem(f"holds the claim {id} under another name. Edit that file.", path))
    raise_if_any(unknown_references(claim, {*registry.claims, id.lower()}))
    if replaces_own and (commented := with_comments_of(read_bytes(path, MAX_YAML_BYTES), content)) != content:
        claim, content = read_draft(registry, path, commented), commented
    write_file(path, content, replace=replaces_own)
    return claim
