"""From the final fit to a checkpoint, with what scoring needs to know about the training data."""

import numpy as np
import torch

from tcc_core.audio.mfcc import FeatureSettings
from tcc_core.cohorts import identity
from tcc_core.evaluation.runs import RunInfo
from tcc_core.models import catalog
from tcc_core.models.cards import Card
from tcc_core.models.checkpoint import Checkpoint, Memory
from tcc_core.models.classical import moments
from tcc_core.training.recipe import Recipe

UNFAMILIAR_MARGIN = 1.2
"""A recording is unfamiliar when it lies this many times as far out as the farthest validation visit."""


def _memory(recipe: Recipe, sample: np.ndarray) -> Memory:
    from sklearn.covariance import LedoitWolf

    values = recipe.material.data.examples(sample).summarise(moments)
    scale = values.std(0) + 1e-3
    precision = LedoitWolf().fit(values / scale).precision_ / np.outer(scale, scale)
    visits = recipe.material.visits
    people = sorted({identity.person_hash(visit.participant) for visit in visits})
    audio = sorted(set().union(*map(identity.audio_hashes, visits)))
    return Memory(values.mean(0), precision, np.array(people, np.int64), np.array(audio, np.int64))


def make_checkpoint(name: str, recipe: Recipe, run: RunInfo) -> Checkpoint:
    data, settings = recipe.material.data, recipe.settings
    fit, calibration = recipe.result()
    width = data.embedding[0][0:1].shape[1] if data.embedding and run.encoder else 0
    model = catalog.build(settings.model, settings.heads, width).eval()
    model.restore(fit.weights)
    sample = data.thinned(recipe.split.train, 512)
    memory, examples = _memory(recipe, sample), data.examples(sample)
    names: list[str] = []

    def streams(mfcc: torch.Tensor, embedding: torch.Tensor | None) -> torch.Tensor:
        parts = model.streams(mfcc, embedding)
        names[:] = parts
        return torch.stack(list(parts.values()), dim=1)

    typical = examples.weight @ examples.summarise(streams)
    held_out = data.thinned(recipe.split.validation, 512)
    distance = np.concatenate([memory.distance(mfcc) for mfcc, _ in data.batches(held_out)])
    farthest = max(np.median(distance[data.visit[held_out] == visit]) for visit in set(data.visit[held_out]))
    card = Card(
        settings=settings,
        features=FeatureSettings().model_dump(),
        calibration=calibration,
        cohort=run.cohort,
        run=run.id,
        versions=run.versions,
        encoder=run.encoder,
        embedding_width=width,
        notice=run.notice,
        typical_streams=dict(zip(names, typical.tolist(), strict=True)),
        unfamiliar_distance=UNFAMILIAR_MARGIN * float(farthest),
    )
    return Checkpoint(name, card, model, memory)
