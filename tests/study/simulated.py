"""Studies of made-up numbers, with no audio behind them."""

import dataclasses
from functools import partial

import numpy as np
import pandas as pd

from tcc_core import workspace
from tcc_core.features.voice import extractor
from tcc_core.features.voice.cohorts import MeasuredCohort
from tcc_core.features.voice.definitions import Measurement, measures_of
from tcc_core.records.cohorts import Cohort
from tcc_core.records.models import Margin
from tcc_core.records.recordings import AudioFile
from tcc_core.records.runs import Fold
from tcc_core.records.scales import Labels, Scale
from tcc_core.records.visits import Visit
from tcc_core.storage import cohort_store, run_store
from tcc_core.study.outcomes import open_study
from tcc_core.study.sources import usual_sources
from tests.tools import made_run

SCALE = Scale(name="PHQ-9", highest=27, cutoff=10)
NAMES = [measure.name for measure in measures_of("reading")]
TRUE_ICC = 0.64


def measured(people=24, visits=3, seed=0, dropout=0.15, tasks=("reading",)):
    """Nothing goes with anything. Every value has a person's level and noise, and the sicker drop out more."""
    rng, rows, found = np.random.default_rng(seed), [], {}
    for person in range(people):
        level, usual = rng.normal(0, 0.8, len(NAMES)), rng.normal(13, 4)
        info = {
            "arm": ("placebo", "drug")[person % 2],
            "age": str(rng.integers(20, 70)),
            "sex": str(rng.choice(["f", "m"])),
            "site": str(rng.choice(["a", "b"])),
        }
        for number in range(visits):
            place, total = (f"P{person:04}", f"week{4 * number}"), int(np.clip(usual + rng.normal(0, 3), 0, 27))
            files = [
                AudioFile(path=f"{person}-{number}-{task}.wav", sha256=f"{person}-{number}-{task}", task=task)
                for task in tasks
            ]
            rows.append(
                Visit(
                    participant=place[0],
                    visit=place[1],
                    label=person % 2,
                    scores={"PHQ-9": total},
                    files=files,
                    info=info,
                )
            )
            for task in tasks:
                halves = level + rng.normal(0, 0.6 * np.sqrt(2), (2, len(NAMES)))
                whole, first, second = (
                    dict(zip(NAMES, each.tolist(), strict=True)) for each in (halves.mean(0), *halves)
                )
                found[*place, task] = Measurement(values=whole, halves=(first, second), flags=[], warnings=[])
            if rng.random() < dropout * total / 13:
                break
    labels = Labels(negative="control", positive="case")
    cohort = Cohort(name="made", source_format="table", root=".", scales=[SCALE], labels=labels, visits=rows)
    return MeasuredCohort(cohort, found, 0, [])


def severity_run(cohort, estimates=None):
    """Five folds, with these estimates of each visit's total, or with noise."""
    visits = cohort.visits
    totals = np.array([visit.scores["PHQ-9"] for visit in visits], float)
    if estimates is None:
        estimates = np.random.default_rng(0).normal(13, 2, len(visits))
    columns = {"participant": [visit.participant for visit in visits], "key": [visit.key for visit in visits]}
    run = made_run([visit.label for visit in visits], np.full(len(visits), 0.5), **columns)
    margin = Margin(points=4, lowest=0, highest=27, training_mean=totals.mean())
    changes = {
        "cohort": run.info.cohort.but(scale=SCALE),
        "folds": [Fold(name=fold.name, calibration=margin) for fold in run.info.folds],
        "settings": run.info.settings.but(target="PHQ-9"),
    }
    segments, details = run.segments.assign(score=np.clip(estimates, 0, 27)), pd.DataFrame({"PHQ-9": totals})
    return dataclasses.replace(run, info=run.info.but(**changes), segments=segments, details=details)


def keep(made):
    """Store it as a real study would be stored, with a run of noise."""
    cohort = made.cohort
    workspace.write(cohort_store.path_of(cohort.name), cohort.encode())
    for visit in cohort.visits:
        for task in visit.tasks:
            extractor.keep(cohort, visit.of_task(task), partial(made.measurements.get, (*visit.id, task)))
    run_store.save(severity_run(cohort))


def study(measured):
    return open_study(measured.cohort, usual_sources(measured))
