"""Training TCC from its starting weights, from a teacher, or from both."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from tcc_core import hardware
from tcc_core.features.mfcc import DCT, FRAMES
from tcc_core.models.catalog import spec_of
from tcc_core.models.recipe import COMPONENTS, STRETCH_FRAMES, STRETCHES, learning_rate
from tcc_core.models.student import HEARD, Student
from tcc_core.models.tcc import TCC
from tcc_core.records.settings import Settings
from tcc_core.training.dataset import Dataset
from tcc_core.training.rooms import elsewhere
from tcc_core.training.teacher import Teacher

_MIMICRY_RATE, _INVERSE_PENALTY, _AVERAGING, _SAMPLE = 3e-3, 3, 0.99, 512


class Tutor:
    """As `fit.Trainer`. With starting weights, the last layer begins as a linear model of what the student hears."""

    bfloat16 = False

    def __init__(self, data: Dataset, segments: np.ndarray, settings: Settings, device: str) -> None:
        self.device, self.data, self.segments = hardware.pick_device(device), data, segments
        self.weights, self.augment = data.weights(segments), settings.augment
        self.rng = np.random.default_rng(settings.seed)
        self.teacher = Teacher(data, segments, settings.augment) if settings.teacher else None
        self.student = Student(str(spec_of(settings.model).options["attention"]), settings.heads)
        self.output = nn.Linear(HEARD, 1)
        self.mimicry = nn.Linear(HEARD, COMPONENTS)
        nn.init.zeros_(self.mimicry.weight)
        sample = data.thinned(segments, _SAMPLE)
        if settings.pretrained:
            self.student.load_starting_weights()
            self._fit_output(sample)
        else:
            mfcc = torch.from_numpy(np.concatenate([data.read(each) for each in sample]))
            self.student.tcc.deviation.copy_(mfcc.std(0).clamp_min(1e-3))
        self.parts = nn.ModuleList([self.student, self.output, self.mimicry]).to(self.device)
        self.average = AveragedModel(self.parts, multi_avg_fn=get_ema_multi_avg_fn(_AVERAGING))
        self.optimiser = torch.optim.Adam(
            [*self.student.parameters(), *self.output.parameters()], learning_rate(settings)
        )
        self.optimiser.add_param_group({"params": self.mimicry.parameters(), "lr": _MIMICRY_RATE})

    def _fit_output(self, sample: np.ndarray) -> None:
        """On one row for each visit, as `encoder-linear` is fitted."""
        data = self.data.only(["mfcc"])
        heard = data.examples(sample).summarise(lambda inputs: self.student(inputs["mfcc"]))
        visits = np.unique(data.visit[sample])
        rows = np.stack([heard[data.visit[sample] == visit].mean(0) for visit in visits])
        truth = data.truth[visits]
        weight = data.target.weights(truth)
        weight = weight / weight.sum()
        centre = weight @ rows
        size = np.sqrt(data.weights(sample) @ np.square(heard - centre).sum(1)) + 1e-6
        slopes, bias = data.target.fit_linear((rows - centre) / size, truth, weight, _INVERSE_PENALTY * len(visits))
        self.output.weight.data[0] = torch.tensor(slopes / size)
        self.output.bias.data[0] = bias - centre @ slopes / size

    def _heard(self, mfccs: list[np.ndarray]) -> Tensor:
        """What the student hears in a random stretch of each, in a random room."""
        starts = self.rng.integers(FRAMES - STRETCH_FRAMES + 1, size=len(mfccs))
        cut = [mfcc[start : start + STRETCH_FRAMES] for mfcc, start in zip(mfccs, starts, strict=True)]
        stretches = torch.from_numpy(np.stack(cut)).to(self.device)
        return self.student(elsewhere(stretches @ DCT.T.to(self.device)) if self.augment else stretches)

    def _loss_from_labels(self) -> Tensor:
        chosen = self.rng.choice(self.segments, STRETCHES, p=self.weights)
        outputs = self.output(self._heard([self.data.read(segment) for segment in chosen]))[:, 0]
        return self.data.target.loss(outputs, torch.tensor(self.data.truth_of(chosen)).to(outputs))

    def _loss_from(self, teacher: Teacher) -> Tensor:
        chosen = self.rng.choice(len(teacher.lessons), STRETCHES, p=teacher.weights)
        heard = self._heard([teacher.lessons[each].read(self.data)[0] for each in chosen])
        error = F.mse_loss(self.output(heard)[:, 0], teacher.outputs[chosen].to(heard))
        mimicry = F.mse_loss(self.mimicry(heard), teacher.components[chosen].to(heard))
        return error / float(teacher.outputs.var().clamp_min(1e-6)) + mimicry

    def step(self) -> float:
        loss = self._loss_from(self.teacher) if self.teacher else self._loss_from_labels()
        self.optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.parts.parameters(), 1)
        self.optimiser.step()
        self.average.update_parameters(self.parts)
        return loss.item()

    def averaged(self) -> TCC:
        student, output, _ = self.average.module.children()
        assert isinstance(student, Student)
        assert isinstance(output, nn.Linear)
        return student.finished(output)
