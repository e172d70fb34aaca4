"""Questionnaires and rating scales, and the two classes that a model may be asked to tell apart."""

import math
from collections.abc import Sequence

from tcc_core.errors import TccError
from tcc_core.records.base import Record


class Scale(Record):
    name: str
    lowest: float = 0
    highest: float
    cutoff: float | None = None
    """The lowest total that counts as positive."""

    @classmethod
    def from_range(cls, name: str, numbers: Sequence[float]) -> "Scale":
        """From its lowest and highest total, and optionally its cut-off."""
        if len(numbers) not in (2, 3) or not -math.inf < numbers[0] < numbers[1] < math.inf:
            raise TccError(f"The range of {name} needs a lowest total, a greater highest one, and perhaps a cut-off.")
        return cls(name=name, lowest=numbers[0], highest=numbers[1], cutoff=numbers[2] if len(numbers) > 2 else None)

    def check(self, total: float, whose: str = "") -> float:
        if not self.lowest <= total <= self.highest:
            found = f" It is {total:g} for {whose}." if whose else ""
            raise TccError(f"A {self.name} total must lie between {self.lowest:g} and {self.highest:g}.{found}")
        return total

    def labels(self, cutoff: float | None = None) -> "Labels":
        cutoff = self.cutoff if cutoff is None else cutoff
        if cutoff is None:
            raise TccError(f"{self.name} has no usual cut-off, so one must be given to make classes from it.")
        if not self.lowest < cutoff <= self.highest:
            raise TccError(
                f"The cut-off must lie above {self.lowest:g} and at most at {self.highest:g}, the highest {self.name}."
            )
        return Labels(
            negative=f"{self.name} < {cutoff:g}", positive=f"{self.name} ≥ {cutoff:g}", scale=self.name, cutoff=cutoff
        )


class Labels(Record):
    negative: str
    positive: str
    scale: str | None = None
    """Where the classes are not given, but derived from this scale at `cutoff`."""
    cutoff: float | None = None

    def __getitem__(self, label: int) -> str:
        return self.positive if label else self.negative

    def classify(self, given: int | None, scores: dict[str, float]) -> int | None:
        if self.scale is None or self.cutoff is None:
            return given
        return int(scores[self.scale] >= self.cutoff) if self.scale in scores else None
