"""Attribution: how much of a model's held-out score the measures explain, and what it adds to them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tcc_core.errors import Unanswerable
from tcc_core.evaluation import audits, correlations, metrics
from tcc_core.evaluation.effects import Effect, varies
from tcc_core.evaluation.metrics import Estimate
from tcc_core.evaluation.targets import target_of
from tcc_core.records.recordings import VOWEL
from tcc_core.records.runs import Run
from tcc_core.study.answers import Findings, corrected, for_each
from tcc_core.study.covariates import NO_COVARIATES
from tcc_core.study.outcomes import Outcome, Study
from tcc_core.study.sources.held_out import HeldOutScores, speech_keys


@dataclass(frozen=True)
class Attribution:
    run: Run
    score: Outcome
    explained: Estimate
    """The share of the score's variance that the measures predict in other people."""
    correlations: Findings
    """Of each measure with the score, between people."""
    metric: str
    """AUC, or for severity the correlation with the total."""
    model_alone: Estimate
    measures_alone: Estimate
    together: Estimate
    gain: Estimate
    """Of the two together over the measures alone. Measures that luck puts below chance count as chance."""


def _explained(x: np.ndarray, tested: pd.DataFrame, sample: metrics.Sample) -> Estimate:
    """Each fold's model has a level of its own, which no measure could explain, so that is taken away first."""
    from sklearn.model_selection import GroupKFold, cross_val_predict

    score = (tested.score - tested.groupby("fold").score.transform("mean")).to_numpy()
    if not varies(score, tested.score.to_numpy()):
        raise Unanswerable("The model gives everyone the same score, so there is nothing to explain.")
    predicted = cross_val_predict(audits.regression(), x, score, groups=tested.participant, cv=GroupKFold(5))

    def share(_: pd.DataFrame, weight: np.ndarray) -> dict[str, np.ndarray]:
        return {"share": np.maximum(1 - weight @ (score - predicted) ** 2 / (weight @ score**2), 0)}

    return metrics.estimate(metrics.resample(tested, None, share)["share"], sample)


def attribute(study: Study, run: Run) -> Attribution:
    cohort, tested, source = study.cohort, run.by_visit, HeldOutScores(study.cohort, run)
    ids, keys = [visit.id for visit in cohort.visits], speech_keys(cohort, run)
    score, task = source.outcomes()[0], source.task
    heard = [
        each for each in study.outcomes if each.kind == "measure" and each.task != VOWEL and task in (None, each.task)
    ]
    if not heard:
        raise Unanswerable("There are no voice measures of the speech that it heard.")
    values = pd.DataFrame({number: each.values for number, each in enumerate(heard)}, study.visits.index)
    by_sound = values.groupby(pd.Series([keys.get(visit_id) for visit_id in ids])).first()
    measures = by_sound.reindex(run.visits.key).reset_index(drop=True)
    if measures.isna().all(axis=1).mean() > 0.1:
        raise Unanswerable(
            "Over a tenth of this run's visits have no measures now. If the cohort changed, train it again."
        )
    target = target_of(run.info.cohort)
    own = target.bootstrap(tested)
    if own.sample.too_few:
        raise Unanswerable(f"There are too few people to say. {own.sample.shortfall()}")

    def correlate(outcome: Outcome) -> Effect:
        return correlations.between_people(study.pairs(outcome.values, score.values), NO_COVARIATES.adjustment(score))

    metric = target.metrics.ranking
    by_measures = target.rival_scores(run, "measures", measures)
    alone = target.bootstrap(tested.assign(score=by_measures))
    comparable = tested.score.rank(pct=True) if run.info.is_on_own_scale else tested.score
    together = target.bootstrap(tested.assign(score=(by_measures + comparable) / 2))
    gain = together[metric] - np.maximum(alone[metric], target.metrics.ranking_by_chance)
    return Attribution(
        run=run,
        score=score,
        explained=_explained(measures.to_numpy()[tested.row], tested, own.sample),
        correlations=corrected(*for_each(heard, correlate)),
        metric=target.metrics.ranking_in_words,
        model_alone=own.estimate(metric),
        measures_alone=alone.estimate(metric),
        together=together.estimate(metric),
        gain=metrics.estimate(gain, own.sample, metrics.DIFFERENCE),
    )
