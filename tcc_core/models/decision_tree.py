"""The paper's decision-tree baseline."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from tcc_core.features.mfcc import COEFFICIENTS, FRAMES
from tcc_core.models.base import Classical, Examples, Inputs, Objective
from tcc_core.models.linear import standardise
from tcc_core.models.wording import ModelWords, TargetWords
from tcc_core.records.settings import Settings


def relief(x: np.ndarray, label: np.ndarray) -> np.ndarray:
    """Kira and Rendell's Relief: how much more each feature differs to the nearest miss than to the nearest hit."""
    from sklearn.metrics import pairwise_distances

    step = math.ceil(len(x) / 1000)
    distance = pairwise_distances(x[::step], x, metric="manhattan")
    distance[np.arange(len(distance)), np.arange(len(x))[::step]] = np.inf
    same = label[::step, None] == label
    hit, miss = np.where(same, distance, np.inf).argmin(1), np.where(same, np.inf, distance).argmin(1)
    return (np.abs(x[::step] - x[miss]) - np.abs(x[::step] - x[hit])).mean(0)


class DecisionTree(Classical):
    """Liu et al., 2020: one SVM per position, consulted in turn until two agree.

    Their positions are prompts that all speakers share. Ours are seven 3 s parts of a segment.
    """

    PARTS, KEPT = 7, 20

    def __init__(self) -> None:
        super().__init__()
        self.weight = nn.Buffer(torch.zeros(self.PARTS, 5 * COEFFICIENTS))
        self.bias = nn.Buffer(torch.zeros(self.PARTS))
        self.recall = nn.Buffer(torch.zeros(2, self.PARTS))  # specificity, then sensitivity

    @staticmethod
    def describe(inputs: Inputs) -> Tensor:
        x = inputs["mfcc"].unfold(1, FRAMES // 3, FRAMES // 9)
        return torch.cat([x.mean(-1), x.std(-1), x.amin(-1), x.amax(-1), x.diff().std(-1)], dim=-1)

    def streams(self, inputs: Inputs) -> dict[str, Tensor]:
        margins = (self.describe(inputs) * self.weight).sum(-1) + self.bias
        asked = torch.zeros_like(margins, dtype=torch.bool)
        positive = torch.ones_like(asked[:, 0])
        answers = []
        for _ in range(3):
            # After "positive", and at the root, ask the most sensitive one left; else the most specific.
            chosen = self.recall[positive.long()].masked_fill(asked, -1).argmax(1, keepdim=True)
            asked = asked.scatter(1, chosen, True)
            answers.append(margins.gather(1, chosen)[:, 0])
            positive = answers[-1] > 0
        first, second, third = answers
        agreed = (first > 0) == (second > 0)
        ally = torch.where((first > 0) == positive, first, second)
        # The sign is the tree's answer. The size, which a ROC curve needs, is the two agreeing margins' mean.
        return {"Decision tree": torch.where(agreed, first + second, ally + third) / 2}

    @classmethod
    def words(cls, settings: Settings, target: TargetWords) -> ModelWords:
        training = (
            f"One linear SVM was fitted to each of {cls.PARTS} overlapping 3 s parts of a segment, on the {cls.KEPT} "
            "statistics of its MFCCs that Relief ranked highest. They were consulted in turn until two agreed."
        )
        return ModelWords([training], ["the order of the SVMs"])

    def fit(self, train: Examples, validation: Examples, objective: Objective) -> None:
        from sklearn.svm import LinearSVC

        parts = train.summarise(self.describe)
        for part in range(self.PARTS):
            x, mean, deviation = standardise(parts[:, part], train.weight)
            kept = np.argsort(-relief(x, train.truth))[: self.KEPT]
            svm = LinearSVC(C=10, dual=False).fit(x[:, kept], train.truth, train.weight)
            weight = svm.coef_[0] / deviation[kept]
            self.weight[part, kept] = torch.tensor(weight, dtype=torch.float32)
            self.bias[part] = float(svm.intercept_[0] - weight @ mean[kept])
        says = (validation.summarise(self.describe) * self.weight.numpy()).sum(-1) + self.bias.numpy() > 0
        for label in (0, 1):
            own = validation.truth == label
            self.recall[label] = torch.tensor(np.average(says[own] == label, 0, validation.weight[own]))
