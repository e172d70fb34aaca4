"""DAM on a cohort, with its makers' own cut point."""

import shlex

import pandas as pd

from tcc_core.audio import sources
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.dam import facts, scoring
from tcc_core.dam.weights import Dam
from tcc_core.errors import TccError
from tcc_core.evaluation.targets import choose_target
from tcc_core.features.cache import Entry, VisitFeatures
from tcc_core.inference.outside_runs import store_outside_run
from tcc_core.inference.scorer import ValidationOptions
from tcc_core.progress import Progress, one_of, silent
from tcc_core.records.cohorts import Cohort
from tcc_core.records.models import CutPoint
from tcc_core.records.runs import Run, RunInfo
from tcc_core.records.scales import Labels
from tcc_core.records.visits import Visit
from tcc_core.storage.tensorfile import Arrays
from tcc_core.training.selection import usable_visits

_REVISION = 1
"""Raise it with any change to what DAM hears, so that cached values are not reused."""


class _Heard(Entry):
    outputs: dict[str, float] = {}
    """Empty where there is too little speech."""


def _outputs(model: Dam, cohort: Cohort, visit: Visit, progress: Progress) -> dict[str, float]:
    """Each visit is cached as it is done, so a validation resumes."""
    features = VisitFeatures(cohort, visit)

    def compute() -> tuple[_Heard, Arrays]:
        if not scoring.has_enough_speech(features.recordings):
            return _Heard(), {}
        return _Heard(outputs=scoring.hear_speech(model, features.recordings, progress)[1][0]), {}

    for file in visit.files:
        sources.check_unchanged(cohort, file)
    return features.entry(features.path(facts.NAME, model.card.source_sha256, _REVISION), _Heard, compute)[0].outputs


def _judged(labels: Labels) -> tuple[facts.Output, CutPoint, list[str]]:
    """The output and cut point that suit the cohort's classes, and a warning where the makers give none."""
    output = facts.ANXIETY if labels.scale == facts.ANXIETY.scale else facts.DEPRESSION
    for total, value in output.cut_points.items():
        if (labels.scale, labels.cutoff) == (output.scale, total):
            return output, CutPoint(above=value), []
    warning = (
        f"DAM's {output.name} value is cut where its makers put {output.scale} ≥ {facts.USUAL_CUTOFF}, and is judged "
        f"here on another label, “{labels.positive}”. The AUC does not depend on the cut."
    )
    return output, CutPoint(above=output.cut_points[facts.USUAL_CUTOFF]), [warning]


def validate_dam(model: Dam, cohort: Cohort, options: ValidationOptions, progress: Progress = silent) -> Run:
    if options.adapts:
        raise TccError("DAM cannot be adapted to a site, since its makers give no mean to centre on.")
    settings = options.settings(cohort).but(model=facts.NAME)
    target = choose_target(cohort, settings)
    usable, visits, rows = usable_visits(cohort, settings, target), [], []
    for done, visit in enumerate(usable):
        within_visit = one_of(progress, done, len(usable), f"Visit {done + 1} of {len(usable)}")

        if outputs := _outputs(model, cohort, visit, within_visit):
            visits.append(visit)
            rows.append(outputs)
    if not visits:
        raise TccError(f"No visit of cohort {cohort.name} has the {facts.CHUNK_S} s of speech that DAM needs.")
    output, cut_point, warnings = _judged(target.labels)
    if short := len(usable) - len(visits):
        warnings.append(f"{short} visit(s) have under {facts.CHUNK_S} s of speech, and were left out.")
    values = pd.DataFrame(rows)
    return store_outside_run(
        cohort,
        visits,
        target,
        settings,
        values.assign(score=values[output.name], fold="external"),
        cut_point,
        checkpoint=facts.NAME,
        outside="dam",
        outputs=[output.name, *(each.name for each in facts.OUTPUTS if each is not output)],
        command=shlex.join(["tcc", "validate", facts.NAME, cohort.name, *options.flags()]),
        warnings=model.card.warnings() + warnings + sources.unconfirmed_turns(cohort),
    )


def methods(info: RunInfo) -> dict[str, str]:
    """Its sentences for a paper's methods."""
    cut = info.folds[0].calibration.threshold
    return {
        "Features": f"Audio was taken as mono at {RATE_HZ // 1000} kHz. Speech was found with Silero VAD, joined, and "
        f"cut into {facts.CHUNK_S} s chunks. The last overlapped the one before, and counted for its new part alone.",
        "Model": f"The model was DAM ({facts.HUB_NAME}), two Whisper encoders under a small head, in the workbench's "
        f"own implementation. {facts.MAKERS_FIGURES}",
        "Design": f"The model was applied as it is. Its {info.outputs[0]} value was cut at its makers' {cut:g}.",
    }
