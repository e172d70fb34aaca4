"""One fit: a model trained on one split. It needs nothing but its arguments, so it can run anywhere."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel

from tcc_core import hardware
from tcc_core.errors import TccError
from tcc_core.models import catalog
from tcc_core.models.base import Classical, Network
from tcc_core.records.runs import Learning, Point
from tcc_core.records.settings import Settings
from tcc_core.training.batches import Batches
from tcc_core.training.dataset import Dataset
from tcc_core.training.splits import Split
from tcc_core.training.tutoring import Tutor

CHECKS, PATIENCE, AVERAGING = 12, 5, 0.95
WARM_UP_STEPS = 200
"""No earlier check is kept, or before half of a shorter budget: a model that says 0.5 to everyone could win it."""
OnStep = Callable[[int, list[Point]], None]
_ONE_AT_A_TIME = threading.Lock()  # torch's random state belongs to the whole process


@dataclass(frozen=True)
class Fit:
    learning: Learning
    weights: dict[str, np.ndarray]
    validation: np.ndarray
    """The output for each validation segment, from a model that was not fitted on it."""
    test: np.ndarray


def _moving_average(average: Tensor, latest: Tensor, steps: Tensor | int) -> Tensor:
    """It follows closely at first, so that a short fit is not held back by its random start."""
    return average.lerp(latest, max(1 - AVERAGING, 5 / (5 + int(steps))))


class Trainer:
    """Takes Adam steps, and keeps a moving average of the weights, which is what gets checked and saved."""

    def __init__(self, model: Network, data: Dataset, segments: np.ndarray, settings: Settings, device: str) -> None:
        self.device = hardware.pick_device(device)
        self.target = data.target
        sample = torch.from_numpy(np.concatenate([data.read(s) for s in data.thinned(segments, 512)]))
        deviation = sample.std(0).clamp_min(1e-3)
        model.deviation.copy_(deviation)
        self.batches = Batches(data, segments, settings.seed, deviation if settings.augment else None)
        plain = Batches(data, segments, settings.seed, None)
        self.plain = torch.cat([plain.draw()[0] for _ in range(3)])
        self.model = model.to(self.device)
        self.average = AveragedModel(model, avg_fn=_moving_average).eval()
        self.optimiser = torch.optim.Adam(
            model.parameters(), model.learning_rate, weight_decay=model.weight_decay, fused=True
        )
        self.bfloat16 = hardware.has_bfloat16(self.device)

    def step(self) -> float:
        mfcc, truth, sex = (tensor.to(self.device) for tensor in self.batches.draw())
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16):
            loss = self.model.loss({"mfcc": mfcc}, truth, sex, self.target)
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
        self.average.update_parameters(self.model)
        return loss.item()

    @torch.no_grad()
    def averaged(self) -> Network:
        """The moving average, with batch norm measured afresh on plain training segments.

        Statistics gathered under dropout and augmentation do not fit scoring, and push every score one way.
        """
        average = self.average.module
        assert isinstance(average, Network)
        norms = [layer for layer in average.modules() if isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d)]
        for norm in norms:
            norm.train().reset_running_stats()
            norm.momentum = None
        if norms:
            for batch in self.plain.split(16):
                average({"mfcc": batch.to(self.device)})
        return average.eval()


def _train_network(
    model: Network, trainer: Trainer | Tutor, data: Dataset, split: Split, settings: Settings, on_step: OnStep
) -> Learning:
    """Leaves `model` with the weights that did best on the validation segments."""
    assert settings.max_steps
    checked = data.thinned(split.validation, 256)
    truth, weight = data.truth_of(checked), data.weights(checked)
    every = math.ceil(settings.max_steps / CHECKS)
    warm_up = min(WARM_UP_STEPS, settings.max_steps // 2)
    curve: list[Point] = []
    losses, seconds, cpu_seconds, best = [], 0.0, 0.0, 0
    for step in range(1, settings.max_steps + 1):
        began, cpu_began = time.perf_counter(), time.process_time()
        losses.append(trainer.step())
        seconds += time.perf_counter() - began
        cpu_seconds += time.process_time() - cpu_began
        if not np.isfinite(losses[-1]):
            raise TccError(f"Training {settings.model} diverged at step {step} of fold {split.name}.")
        if step % every == 0 or step == settings.max_steps:
            average = trainer.averaged()
            curve.append(
                Point(
                    step=step,
                    seconds=round(seconds, 3),
                    cpu_seconds=round(cpu_seconds, 3),
                    loss=float(np.mean(losses[-every:])),
                    **data.target.progress(data.predict(average, checked), truth, weight),
                )
            )
            if curve[-1].brier <= curve[best].brier or curve[best].step < warm_up:
                best, kept = len(curve) - 1, average.arrays()
        on_step(step, curve)
        if settings.early_stopping and len(curve) - 1 - best >= PATIENCE:
            break
    model.restore(kept)
    model.to(trainer.device)
    return Learning(
        curve=curve,
        best_step=curve[best].step,
        device=trainer.device.type,
        threads=torch.get_num_threads(),
        bfloat16=trainer.bfloat16,
    )


def fit(data: Dataset, split: Split, settings: Settings, device: str = "auto", on_step: OnStep | None = None) -> Fit:
    """Only the training and validation segments shape the model. The test segments are scored at the end."""
    with _ONE_AT_A_TIME, hardware.exclusive(hardware.pick_device(device)):
        torch.manual_seed(settings.seed)
        spec = catalog.spec_of(settings.model)
        for_tutor, data = data, data.only(spec.inputs)
        model = catalog.build(settings, data.extractors)
        if isinstance(model, Classical):
            model.fit(data.examples(split.train), data.examples(split.validation), data.target)
            learning = Learning(coefficients=model.coefficients)
        else:
            assert isinstance(model, Network)
            trainer = (
                Tutor(for_tutor, split.train, settings, device)
                if settings.is_tutored
                else Trainer(model, data, split.train, settings, device)
            )
            learning = _train_network(model, trainer, data, split, settings, on_step or (lambda step, curve: None))
        validation = data.predict(model.eval(), split.validation)
        if spec.learns_from_everyone:
            assert isinstance(model, Classical)
            everyone = data.examples(np.union1d(split.train, split.validation))
            model.fit(everyone, everyone, data.target)
        return Fit(learning, model.arrays(), validation, data.predict(model, split.test))
