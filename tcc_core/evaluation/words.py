"""A run against the words, on its own folds: how well they do alone, and whether the voice adds to them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tcc_core.errors import Unanswerable
from tcc_core.evaluation import audits, metrics
from tcc_core.evaluation.audits import Rival
from tcc_core.evaluation.metrics import Estimate, Sample
from tcc_core.evaluation.targets import target_of
from tcc_core.models.catalog import ONE_ROW_INVERSE_PENALTY
from tcc_core.records.runs import Run

OWN, OF_OTHERS = "the participant's words", "the interviewer's words"


@dataclass(frozen=True)
class VoiceAndWords:
    """On the tested visits that have words."""

    visits: int
    left_out: int
    """How many of the tested visits have none."""
    voice: dict[str, Estimate]
    """The run's own figures there, by metric."""
    words: Rival
    """Here `confounded` says that the words beat chance, at the usual 95%."""
    beyond_words: Estimate
    """The correlation of the run's score with the truth, once the words' score is held constant."""

    @property
    def voice_adds(self) -> bool:
        return self.beyond_words.low > 0


def _with_words(run: Run, embeddings: pd.DataFrame) -> Run:
    """Only the visits that have an embedding. `embeddings` has a row for each of the run's."""
    if run.info.shared_participants:
        raise Unanswerable("This run was tested on people it was trained on, whose words a model would simply know.")
    rows = set(np.flatnonzero(embeddings.notna().any(axis=1)).tolist())
    segments = run.segments[run.segments.visit.isin(rows)]
    if 2 * segments.visit.nunique() < run.segments.visit.nunique():
        raise Unanswerable("Fewer than half of the tested visits have a sound transcript of all their speech.")
    trained = [[row for row in fold if row in rows] for fold in run.trained]
    for fold in [] if run.info.checkpoint else segments.fold.unique():
        if 2 * len(trained[fold]) < len(run.trained[fold]) or run.truth.iloc[trained[fold]].nunique() < 2:
            raise Unanswerable("In one of the folds, too few of the training visits have a transcript to learn from.")
    return replace(run, segments=segments, trained=trained, later_seeds=[])


def _scores(run: Run, name: str, embeddings: pd.DataFrame) -> np.ndarray:
    """For each tested visit, by the very model that `words-linear` is."""
    from sklearn.preprocessing import StandardScaler

    target = target_of(run.info.cohort)

    def predict(x: np.ndarray, truth: np.ndarray, tested: np.ndarray) -> np.ndarray:
        weight = target.weights(truth) / target.weights(truth).sum()
        scaler = StandardScaler().fit(x, sample_weight=weight)
        slopes, bias = target.fit_linear(scaler.transform(x), truth, weight, ONE_ROW_INVERSE_PENALTY * len(x))
        return target.score(scaler.transform(tested) @ slopes + bias)

    return audits.rival_predictions(run, name, embeddings, target.guess(run), predict)


def beyond(tested: pd.DataFrame, other_score: np.ndarray, sample: Sample) -> Estimate:
    """How far the `score` goes with what `other_score` leaves unexplained of the `truth`.

    No model is fitted to both, since its training scores would come from models that had seen the tested people. The
    truth follows the other score by any rising curve, so one that is right about everyone leaves nothing to add. Each
    fold's model has a level of its own, which is taken out.
    """
    from sklearn.isotonic import IsotonicRegression

    truth = tested.truth.to_numpy(float)
    expected = IsotonicRegression().fit_transform(other_score, truth)
    folds = pd.get_dummies(tested.fold).to_numpy(float)
    known = np.column_stack([expected, pd.Series(other_score).rank(pct=True), folds])
    both = np.column_stack([truth, tested.score.rank(pct=True)])
    left, own = (both - known @ np.linalg.lstsq(known, both)[0]).round(9).T

    @np.errstate(divide="ignore", invalid="ignore")
    def correlation(_: pd.DataFrame, weight: np.ndarray) -> dict[str, np.ndarray]:
        return {"r": np.nan_to_num(weight @ (left * own) / np.sqrt((weight @ left**2) * (weight @ own**2)))}

    return metrics.estimate(metrics.resample(tested, None, correlation)["r"], sample, metrics.DIFFERENCE)


def voice_and_words(run: Run, embeddings: pd.DataFrame) -> VoiceAndWords:
    """Raises Unanswerable where too few visits have words."""
    every, run, target = len(run.by_visit), _with_words(run, embeddings), target_of(run.info.cohort)
    tested, scores = run.by_visit, _scores(run, OWN, embeddings)
    own = target.bootstrap(tested)
    words = target.rival(OWN, tested.assign(score=scores), own, level=0.95)
    voice = {metric: own.estimate(metric) for metric in words.figures}
    return VoiceAndWords(len(tested), every - len(tested), voice, words, beyond(tested, scores, own.sample))


def interviewers_words(run: Run, embeddings: pd.DataFrame) -> Rival:
    """The audit of whether the other speakers' words alone predict the truth."""
    run, target = _with_words(run, embeddings), target_of(run.info.cohort)
    tested = run.by_visit
    return target.rival(OF_OTHERS, tested.assign(score=_scores(run, OF_OTHERS, embeddings)), target.bootstrap(tested))
