"""A cohort's segments: where they lie in its files, and their sound."""

import numpy as np
import pandas as pd

from tcc_core.audio import sources
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.cohorts.lookup import task_heard
from tcc_core.errors import TccError
from tcc_core.features.cache import VisitFeatures
from tcc_core.records.cohorts import Cohort
from tcc_core.records.settings import Settings


def segment_list(cohort: Cohort) -> pd.DataFrame:
    """One row for each unbroken piece of each segment, with its times in the original file."""
    rows = []
    for visit in (visit.speech() for visit in cohort.visits):
        for file in visit.files:
            sources.check_unchanged(cohort, file)
        for number, segment in enumerate(VisitFeatures(cohort, visit).segments if visit.files else [], 1):
            for index, start, stop in segment:
                file = visit.files[index]
                about = cohort.name, visit.participant, visit.visit, file.task, cohort.label_name(visit)
                rows.append((*about, number, file.name, start / RATE_HZ, stop / RATE_HZ))
    columns = ["cohort", "participant", "visit", "task", "label", "segment", "file", "start_s", "end_s"]
    return pd.DataFrame(rows, columns=columns)


def segment_sound(cohort: Cohort, settings: Settings, sound_key: str, number: int) -> np.ndarray:
    """Of a segment that a run with these settings was tested on."""
    task = task_heard(cohort, settings)
    for visit in (visit.speech(task) for visit in cohort.visits):
        if visit.key == sound_key:
            features = VisitFeatures(cohort, visit, settings.sampling)
            if number < len(features.segments):
                return features.sound(number)
    raise TccError(f"This visit's audio is no longer part of cohort {cohort.name}.")
