"""What a feature claim's `dictionary` points to, and whether a dictionary fits the claim."""

import hashlib
import re
from pathlib import Path

from modcirc.claims.claim import Claim
from modcirc.claims.claim_form import Activation
from modcirc.errors import InputError
from modcirc.workspace import Workspace, visible_files

Origin = Path | tuple[str, str] | None
"""A folder; a release and an id in it; or nothing that can be loaded."""

_HOOKS = {
    "hook_resid_post": Activation.RESIDUAL,
    "hook_out": Activation.RESIDUAL,
    "hook_resid_mid": Activation.RESIDUAL_MID,
    "attn.hook_z": Activation.HEADS,
    "mlp.hook_post": Activation.MLP_HIDDEN,
    "hook_mlp_out": Activation.MLP_OUTPUT,
    "mlp.hook_out": Activation.MLP_OUTPUT,
}


def origin_of(claim: Claim, workspace: Workspace) -> Origin:
    """A single word must be a folder or a release, so that a slip in a path never passes for a description."""
    text = (claim.stated.dictionary or "").strip()
    folder = workspace.root / Path(text).expanduser() if 0 < len(text) < 250 else None
    if folder and folder.is_dir():
        return folder
    if release := re.fullmatch(r"([\w./-]+):([\w./-]+)", text):
        return release[1], release[2]
    if len(text.split()) == 1:
        raise InputError(
            f"The dictionary {text} of {claim.id} is not a folder. Give a SAELens folder or RELEASE:ID, or describe it "
            "in several words to have a stand-in trained."
        )
    return None


def content_of(origin: Origin) -> object:
    """Changes when the dictionary does, wherever its folder lies."""
    if not isinstance(origin, Path):
        return origin
    digests = {}
    for path in visible_files(origin, deep=False):
        if path.suffix in (".json", ".safetensors"):
            with path.open("rb") as file:
                digests[path.name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests


def feature_ids(claim: Claim) -> list[int]:
    for feature in claim.stated.features:
        if not re.fullmatch(r"\d{1,9}", feature.strip()):
            raise InputError(f"The feature {feature} of {claim.id} is not an index. List whole numbers, as in [7, 42].")
    return sorted(set(map(int, claim.stated.features)))


def hook_site(hook: str) -> tuple[Activation | None, int] | None:
    """Where a TransformerLens hook lies, if its name is one."""
    if not (found := re.fullmatch(r"blocks\.(\d+)\.(.+)", hook)):
        return None
    if found[2] in ("hook_resid_pre", "hook_in"):
        return Activation.RESIDUAL, int(found[1]) - 1
    return _HOOKS.get(found[2]), int(found[1])
