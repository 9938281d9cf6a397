"""The rules that evidence is made by. They are part of its fingerprint, so that a change makes old evidence stale."""

from modcirc import conventions
from modcirc.measurements import kept, roles, sites
from modcirc.measurements.store import digest
from modcirc.tasks import key_words

# Raise one whenever a test or a verdict changes in a way that no measurement's version or convention shows.
VERIFICATION_VERSION = RECONCILIATION_VERSION = 1

_OF_BOTH = "CONFIDENCE BOOTSTRAP_RESAMPLES RANDOM_CIRCUITS"
_OF_VERIFICATION = "FAITHFUL RANDOM_CIRCUITS_BESIDE RANDOM_RANKINGS CONTROL_PAIRS"
_OF_RECONCILIATION = """
    RANDOM_SETS ENOUGH_PAIRS INTERCHANGE_ACCURACY EFFECT_OUTSIDE_NULL_SPACE DIRECT_SHARE LITTLE_SHARED SAME_ANSWER
    RECONSTRUCTION_ERROR ROLE_SIGNATURE INDUCTION_SIGNATURE ROLE_OVERLAP ROLE_SEQUENCES ROLE_TOKENS SITE_PAIRS DAS_STEPS
    DAS_PAIRS DAS_RATE DICTIONARY_FEATURES DICTIONARY_ACTIVE DICTIONARY_STEPS DICTIONARY_BATCH FEATURES_CHOSEN
"""
# The first rules add nothing to a fingerprint. Never change these digests.
_FIRST = ("a20eb72f280d543a179d59b505122594", "d7468ba99160cdcc762401f007779b85")


def of_verification() -> list[str]:
    return _unless_first([VERIFICATION_VERSION], _OF_VERIFICATION)


def of_reconciliation() -> list[str]:
    return _unless_first([RECONCILIATION_VERSION, roles.VERSION, sites.VERSION], _OF_RECONCILIATION)


def _unless_first(versions: list[int], names: str) -> list[str]:
    chosen = {name: getattr(conventions, name) for name in f"{_OF_BOTH} {names}".split()}
    rules = digest([versions, kept.KEPT_VERSION, key_words.VERSION, chosen])
    return [] if rules in _FIRST else [rules]
