"""From the final fit to a checkpoint, with what scoring needs to know about the training data."""

import numpy as np
import torch

from tcc_core.cohorts import identity
from tcc_core.models import catalog
from tcc_core.models.base import Inputs, Model
from tcc_core.models.checkpoint import Checkpoint, TrainingSummary
from tcc_core.models.linear import moments
from tcc_core.records.cards import Card
from tcc_core.records.runs import RunInfo
from tcc_core.training.dataset import Dataset
from tcc_core.training.folds import FoldPlan

UNFAMILIAR_MARGIN = 1.2
"""A recording is unfamiliar when it lies this many times as far out as the farthest validation visit."""
_SAMPLE = 512


def _summarise(plan: FoldPlan, sample: np.ndarray) -> TrainingSummary:
    from sklearn.covariance import LedoitWolf

    values = plan.prepared.data.only(["mfcc"]).examples(sample).summarise(moments)
    scale = values.std(0) + 1e-3
    precision = LedoitWolf().fit(values / scale).precision_ / np.outer(scale, scale)
    visits = plan.prepared.visits
    people = sorted({identity.person_hash(visit.participant) for visit in visits})
    audio = sorted({value for visit in visits for value in identity.audio_hashes(visit)})
    return TrainingSummary(values.mean(0), precision, np.array(people, np.int64), np.array(audio, np.int64))


def _typical_streams(model: Model, data: Dataset, sample: np.ndarray) -> dict[str, float]:
    def stacked(inputs: Inputs) -> torch.Tensor:
        return torch.stack(list(model.streams(inputs).values()), dim=1)

    examples = data.examples(sample)
    names = model.streams(model.tensors(next(data.batches(sample[:1])))).keys()
    return dict(zip(names, (examples.weight @ examples.summarise(stacked)).tolist(), strict=True))


def _mean_over_visits(model: Model, data: Dataset, sample: np.ndarray) -> float:
    return float(data.visit_means(sample, data.predict(model, sample))[1].mean())


def _typical_reference(model: Model, plan: FoldPlan, data: Dataset, sample: np.ndarray) -> float | None:
    if reference := plan.prepared.reference:
        own = reference.data
        return _mean_over_visits(model, own, own.thinned(np.arange(len(own.visit)), _SAMPLE))
    negatives = sample[data.target.is_negative(data.truth_of(sample))]
    return _mean_over_visits(model, data, negatives) if len(negatives) else None


def _farthest_visit(summary: TrainingSummary, data: Dataset, segments: np.ndarray) -> float:
    distance = np.concatenate([summary.distance(batch) for batch in data.batches(segments)])
    visit_of = data.visit[segments]
    return max(float(np.median(distance[visit_of == visit])) for visit in set(visit_of))


def make_checkpoint(name: str, plan: FoldPlan, run: RunInfo) -> Checkpoint:
    """It keeps nothing of a teacher, so scoring needs only the model's own inputs."""
    inputs = {"mfcc", *catalog.spec_of(plan.settings.model).inputs}
    data = plan.prepared.data.only(inputs)
    fit, calibration = plan.result()
    model = catalog.build(plan.settings, data.extractors).eval()
    model.restore(fit.weights)
    sample = data.thinned(plan.split.train, _SAMPLE)
    summary = _summarise(plan, sample)
    card = Card(
        settings=plan.settings,
        extractors={name: ref for name, ref in run.extractors.items() if name in inputs},
        calibration=calibration,
        cohort=run.cohort,
        run=run.id,
        versions=run.versions,
        demonstration=run.demonstration,
        typical_streams=_typical_streams(model, data, sample),
        typical_output=_mean_over_visits(model, data, sample),
        typical_reference=_typical_reference(model, plan, data, sample),
        unfamiliar_distance=UNFAMILIAR_MARGIN
        * _farthest_visit(summary, data, data.thinned(plan.split.validation, _SAMPLE)),
    )
    return Checkpoint(name, card, model, summary)
