"""Where a study's measures come from. Each module has one `outcomes.MeasureSource`."""

from collections.abc import Sequence

from tcc_core.evaluation.naming import run_titles
from tcc_core.features.voice.cohorts import MeasuredCohort
from tcc_core.records.runs import Run
from tcc_core.study.outcomes import MeasureSource
from tcc_core.study.sources.held_out import HeldOutScores
from tcc_core.study.sources.language import LanguageMeasures
from tcc_core.study.sources.voice import VoiceMeasures


def usual_sources(measured: MeasuredCohort, runs: Sequence[Run] = ()) -> list[MeasureSource]:
    """The voice and language measures, and these runs' scores."""
    titles = run_titles([run.info for run in runs]) if len(runs) > 1 else {}
    scores = [HeldOutScores(measured.cohort, run, titles.get(run.info.id)) for run in runs]
    return [VoiceMeasures(measured), LanguageMeasures(measured), *scores]
