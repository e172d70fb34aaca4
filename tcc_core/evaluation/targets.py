"""A target is what a model predicts. It owns its strata, weights, loss, calibration, metrics, checks and words."""

from tcc_core.errors import TccError
from tcc_core.evaluation.class_target import ClassTarget
from tcc_core.evaluation.scale_target import ScaleTarget
from tcc_core.records.cohorts import Cohort
from tcc_core.records.models import CohortFacts
from tcc_core.records.settings import Settings

Target = ClassTarget | ScaleTarget


def choose_target(cohort: Cohort, settings: Settings) -> Target:
    """From settings whose names are resolved."""
    if settings.target:
        return ScaleTarget(cohort.scale(settings.target))
    if settings.classes_from or settings.cutoff is not None:
        scale = cohort.scale(settings.classes_from) if settings.classes_from else cohort.main_scale
        if scale is None:
            raise TccError(f"Cohort {cohort.name} has no scale that a cut-off could apply to.")
        return ClassTarget(scale.labels(settings.cutoff))
    if cohort.labels is None:
        raise TccError(f"Cohort {cohort.name} has no classes, and no scale with a cut-off to make them from.")
    return ClassTarget(cohort.labels)


def target_of(facts: CohortFacts) -> Target:
    """That of a stored run or checkpoint."""
    return ScaleTarget(facts.scale) if facts.scale else ClassTarget(facts.labels)
