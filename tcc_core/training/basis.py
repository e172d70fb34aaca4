"""What a cohort offers a stored run now, and the part of that which the run's own tables do not keep."""

import shlex
from dataclasses import dataclass

from tcc_core import names, workspace
from tcc_core.cohorts.lookup import find_scale_name, task_heard
from tcc_core.errors import TccError
from tcc_core.evaluation.class_target import ClassTarget
from tcc_core.evaluation.targets import Target, choose_target, target_of
from tcc_core.features.words.embedding import words_digest
from tcc_core.limits import SHORTEST_S
from tcc_core.models.catalog import is_of_words
from tcc_core.records.cohorts import Cohort
from tcc_core.records.runs import Basis, Run, RunInfo
from tcc_core.records.settings import Settings
from tcc_core.records.visits import Visit
from tcc_core.training import adapting


@dataclass(frozen=True)
class Offer:
    """Its visits have only the speech that the run would hear."""

    target: Target
    visits: list[Visit]
    """Those with a recording and a truth, by name."""
    references: list[Visit]

    def beyond(self, used: list[Visit]) -> list[Visit]:
        """The other visits that a run could use."""
        ids = {visit.id for visit in used}
        return [visit for visit in self.visits if visit.id not in ids and visit.speech_s >= SHORTEST_S]


def validation_options(info: RunInfo) -> tuple[Settings, bool]:
    """What a validation was asked for, and whether ids differ. Only its command has that, beside the model's own."""
    words = iter(shlex.split(info.command)[4:])
    asked: dict[str, object] = {}
    for flag in words:
        name = flag.removeprefix("--").replace("-", "_")
        asked[name] = True if name in ("ids_differ", "adapt_to_site") else next(words, None)
    ids_differ = bool(asked.pop("ids_differ", False))
    return Settings.model_validate(asked), ids_differ


def _names_classes(settings: Settings) -> bool:
    return bool(settings.classes_from) or settings.cutoff is not None


def _target(cohort: Cohort, info: RunInfo) -> Target:
    """What repeating the run would predict. Where the cohort can no longer say, it is what the run predicted."""
    settings, labels = info.settings, info.cohort.labels
    if info.cohort.scale:
        return target_of(info.cohort)
    if info.trained_on:
        has_own_cutoff = _names_classes(settings) or _names_classes(validation_options(info)[0])
        return ClassTarget(labels if has_own_cutoff and labels.scale else cohort.labels or labels)
    scale = settings.classes_from and find_scale_name(settings.classes_from, [each.name for each in cohort.scales])
    try:
        return choose_target(cohort, settings.but(classes_from=scale or settings.classes_from))
    except TccError:
        return ClassTarget(labels)


def _references(cohort: Cohort, settings: Settings) -> list[Visit]:
    if settings.reference is None:
        return []
    column, _, value = settings.reference.partition("=")  # runs before format 3 kept it as it was typed
    column = names.find(column, ["visit", *cohort.own_columns]) or column
    try:
        return adapting.reference_visits(cohort, settings.but(reference=f"{column}={value}"))
    except TccError:  # none is left
        return []


def offer(cohort: Cohort, info: RunInfo) -> Offer:
    settings = info.settings.but(task=task_heard(cohort, info.settings))
    target, references = _target(cohort, info), _references(cohort, settings)
    spoken = [visit.speech(settings.task) for visit in sorted(cohort.visits, key=lambda visit: visit.id)]
    usable = [visit for visit in spoken if visit.files and target.truth(visit) is not None]
    return Offer(target, adapting.without(usable, references), references)


def basis_of(offered: Offer, used: list[Visit], settings: Settings) -> Basis:
    left_out = offered.beyond(used)
    # The class of a visit that was left out matters only to the choice of equally many people.
    classes = [offered.target.truth(visit) for visit in left_out] if settings.balance_speakers else []
    others = [[file.turns_in_use and file.turns_in_use.of_others for file in visit.files] for visit in used]
    return Basis(
        left_out=len(left_out),
        left_out_digest=workspace.digest([(*visit.id, visit.key) for visit in left_out], classes),
        references_digest=workspace.digest(sorted((each.key, adapting.site_of(each)) for each in offered.references)),
        other_speakers_digest=workspace.digest(others),
        words_digest=words_digest(offered.visits) if is_of_words(settings) else "",
    )


def basis_of_new_run(cohort: Cohort, run: Run) -> Basis:
    offered = offer(cohort, run.info)
    ids = set(zip(run.visits.participant, run.visits.visit, strict=True))
    return basis_of(offered, [visit for visit in offered.visits if visit.id in ids], run.info.settings)
