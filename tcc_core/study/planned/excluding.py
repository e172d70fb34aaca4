"""Leaving out the values that come from some recordings: by a plan's rules, or for having any flag."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from tcc_core.features.voice.cohorts import MeasuredCohort, Place
from tcc_core.features.voice.definitions import FLAG_TERMS, Measurement
from tcc_core.records.cohorts import Cohort
from tcc_core.records.plans import ExclusionRules
from tcc_core.records.recordings import VOWEL
from tcc_core.records.visits import Visit
from tcc_core.study.outcomes import Outcome, Study
from tcc_core.study.trial import Trial


def rules_in_words(rules: ExclusionRules) -> dict[str, str]:
    """By flag, and by the name of each other rule."""
    found = {flag: FLAG_TERMS[flag] for flag in rules.flags}
    if rules.least_speech_s is not None:
        found["least_speech_s"] = f"under {rules.least_speech_s:g} s of speech"
    if rules.least_snr_db is not None:
        found["least_snr_db"] = f"speech at a signal-to-noise ratio under {rules.least_snr_db:g} dB"
    return found


def _broken_rules(rules: ExclusionRules, part: Visit, task: str, found: Measurement | None) -> list[str]:
    broken = [flag for flag in rules.flags if found and flag in found.flags]
    if task == VOWEL:  # it is short by design, and may have no silence to judge the noise by
        return broken
    if rules.least_speech_s is not None and part.speech_s < rules.least_speech_s:
        broken.append("least_speech_s")
    if rules.least_snr_db is not None and (quality := part.quality()) and quality.snr_db < rules.least_snr_db:
        broken.append("least_snr_db")
    return broken


def excluded_by(rules: ExclusionRules, measured: MeasuredCohort) -> dict[Place, str]:
    """Each with the first rule that it breaks, in words. A task's files at one visit stay or go together."""
    words, found = rules_in_words(rules), {}
    for visit in measured.cohort.visits if words else ():
        for task in visit.tasks:
            place = *visit.id, task
            if broken := _broken_rules(rules, visit.of_task(task), task, measured.measurements.get(place)):
                found[place] = words[broken[0]]
    return found


def flagged(measured: MeasuredCohort) -> set[Place]:
    return {place for place, found in measured.measurements.items() if found.flags}


def is_of_recordings(outcome: Outcome) -> bool:
    return outcome.kind in ("measure", "language", "egemaps", "prediction")


def hears(outcome: Outcome, task: str) -> bool:
    """Whether its value at a visit comes from that task's recordings."""
    if outcome.kind == "prediction" and outcome.task is None:
        return task != VOWEL
    return is_of_recordings(outcome) and task == (outcome.task or "")


def rests_on(cohort: Cohort, outcome: Outcome, places: Collection[Place]) -> pd.Series:
    """For each of the cohort's visits, whether the outcome comes from any of these recordings."""
    touched = {(participant, visit) for participant, visit, task in places if hears(outcome, task)}
    return pd.Series([visit.id in touched for visit in cohort.visits], dtype=bool)


def emptied(outcome: Outcome, is_left_out: pd.Series) -> Outcome:
    halves = None if outcome.halves is None else outcome.halves.mask(is_left_out, axis=0)
    return replace(outcome, values=outcome.values.mask(is_left_out), halves=halves)


def without(study: Study, places: Collection[Place], trial: Trial | None) -> Study:
    """A trial also leaves out everyone who has no arm, such as those who failed its screening."""
    has_no_arm = trial.arm_of.isna() if trial else pd.Series(False, study.visits.index)
    if not places and not has_no_arm.any():
        return study
    outcomes = [emptied(each, rests_on(study.cohort, each, places) | has_no_arm) for each in study.outcomes]
    return replace(study, outcomes=outcomes, whole=study)
