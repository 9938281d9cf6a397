"""Runs the test that fits two claims."""

from modcirc.claims.claim import Claim
from modcirc.claims.models import Models
from modcirc.claims.pairing import Match, pairs_of, role_of
from modcirc.claims.reconciliations import Pairing, Reconciliation
from modcirc.errors import InputError
from modcirc.measurements.lab import Lab
from modcirc.measurements.sites import Place
from modcirc.tasks.catalog import stated_task
from modcirc.tasks.task import Task
from modcirc.views import directions
from modcirc.views.outcomes import Trial
from modcirc.views.roles import role_and_heads


def reconcile(lab: Lab, match: Match, models: Models, fingerprint: str) -> Reconciliation:
    trial = _trial(lab, match, models)
    return Reconciliation(
        a=match.a.id,
        b=match.b.id,
        pairing=match.pairing,
        fingerprint=fingerprint,
        model=match.b.model.id,
        task=match.task,
        site=str(match.site.model_copy(update={"layers": (trial.layer,)})) if match.site else None,
        pairs=trial.pairs,
        seed=lab.seed,
        verdict=trial.verdict,
        reason=trial.reason,
        stand_ins=tuple(trial.stand_ins),
        checks=tuple(trial.checks),
        parts=tuple(trial.parts),
    )


def _trial(lab: Lab, match: Match, models: Models) -> Trial:
    a, b = match.a, match.b
    if match.site is None:
        return role_and_heads(lab, role_of(a), b, _task(lab, b, match.task))
    own = _pairs(lab, a)
    if match.pairing is Pairing.SUBSPACE_HEADS:
        return directions.subspace_and_heads(lab, directions.find_subspace(lab, a, Place(own, match.site)), b)
    if match.pairing is Pairing.FEATURES_HEADS:
        features = directions.find_features(lab, a, models, Place(own, match.site), own)
        return directions.features_and_heads(lab, features, b)
    place = Place(_pairs(lab, b), match.site)
    subspace = directions.find_subspace(lab, b, place)
    features = directions.find_features(lab, a, models, place.in_layer(subspace.layer), own, subspace)
    return directions.features_and_subspace(lab, features, subspace)


def _pairs(lab: Lab, claim: Claim) -> Task:
    return directions.for_interchange(_task(lab, claim, pairs_of(claim)), claim, lab.seed)


def _task(lab: Lab, claim: Claim, name: str) -> Task:
    if (task := stated_task(name, lab.workspace)) is None:
        raise InputError(f"modcirc has no prompts for {name}, which {claim.id} needs. Write them in data/tasks/.")
    return task
