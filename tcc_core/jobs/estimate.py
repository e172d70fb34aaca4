"""How long training will take."""

import os

import numpy as np

from tcc_core import hardware, workspace
from tcc_core.audio.segments import SEGMENT_S
from tcc_core.cohorts.lookup import resolved
from tcc_core.evaluation.targets import choose_target
from tcc_core.features import speeds
from tcc_core.limits import SHORTEST_S
from tcc_core.models.catalog import MODELS, spec_of, step_cost_s
from tcc_core.records.cohorts import Cohort
from tcc_core.records.settings import Settings
from tcc_core.records.visits import Visit
from tcc_core.storage import run_store
from tcc_core.training import adapting, options, splits
from tcc_core.training.selection import usable_visits

_EXTRACTING_S_PER_SEGMENT, _SCORING_S_PER_SEGMENT, _START_S = 0.2, 0.01, 10
_WITHOUT_BFLOAT16 = 3.0
"""A step took 1.8 times as long in float32 on the catalogue's processor, and 3 to 4 times on ones that lack it."""


def _pace() -> float:
    """This machine against the catalogue's figures, going by its latest run."""
    latest = sorted(run_store.own_paths(), key=os.path.getmtime)[-10:]
    for info in reversed(workspace.open_each(latest, run_store.read_info)[0]):
        curve = info.folds[0].learning.curve
        if curve and curve[-1].step >= 50 and info.settings.model in MODELS:
            return curve[-1].seconds / curve[-1].step / step_cost_s(info.settings)
    return 1.25 if hardware.has_bfloat16(hardware.pick_device()) else _WITHOUT_BFLOAT16


def training_visits(cohort: Cohort, settings: Settings) -> list[Visit]:
    settings = resolved(cohort, options.check(settings))
    visits = usable_visits(cohort, settings, choose_target(cohort, settings))
    visits = adapting.without(visits, adapting.reference_visits(cohort, settings))
    return splits.balanced(visits, settings.seed) if settings.balance_speakers else visits


def duration_s(cohort: Cohort, every: list[Settings], extra_fits: int = 0) -> float:
    """At most, roughly: early stopping and kept fits shorten it. Raises TccError if the cohort cannot be split."""
    visits = training_visits(cohort, every[0])
    counts = [int((visit.speech_s + SEGMENT_S - SHORTEST_S) // SEGMENT_S) for visit in visits]
    visit_of, segments, total = np.repeat(np.arange(len(visits)), counts), sum(counts), 0.0
    folds = {
        protocol: len(splits.make_splits(visits, visit_of, every[0].but(protocol=protocol)))
        for protocol in {each.protocol for each in every}
    }
    for settings in (options.settle(each, segments) for each in every):
        spec = spec_of(settings.model)
        fit_s = step_cost_s(settings) * (settings.max_steps or 1) + _SCORING_S_PER_SEGMENT * segments
        total += (folds[settings.protocol] * settings.seeds + extra_fits) * fit_s
        if spec.inputs != ("mfcc",) and spec.can_be_saved:
            total += _EXTRACTING_S_PER_SEGMENT * segments
    if any(settings.teacher for settings in every):
        copies = sum(len(speeds.sources(count)) for count in counts)
        total += _EXTRACTING_S_PER_SEGMENT * (segments + copies)
    return _START_S + total * _pace()
