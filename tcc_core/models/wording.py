"""The words in which a target and a model describe themselves, for a paper's methods."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TargetWords:
    outcome: str
    aim: str
    """The outcome in short, for a run's title."""
    learned: str
    """What a checkpoint learned, for its title."""
    high_score: str
    strata: str
    strata_remark: str
    """For a refusal that speaks of classes."""
    linear_model: str
    error: str
    """What validation compares models by."""
    weighting: str
    calibration: str
    """What is fitted to the validation scores, and below, where the model is then fitted again with those people."""
    calibration_before_refit: str
    saved_calibration: str
    checks: str
    """The least sample for an interval, and the tests that only this target has."""


@dataclass(frozen=True)
class ModelWords:
    training: list[str]
    chosen_by_validation: list[str]
