"""Linear models of a visit's voice measures, and of a user's own columns.

Each segment carries its visit's values, and a visit's segments share its weight. So they are fitted per visit.
"""

from torch import Tensor

from tcc_core.features.voice.extractor import Measures
from tcc_core.models.base import Inputs
from tcc_core.models.linear import Linear


class MeasuresLinear(Linear):
    inverse_penalties = (1e2, 1e3)
    column_names = tuple(measure.title for measure in Measures.definitions)

    def describe(self, inputs: Inputs) -> Tensor:
        return inputs["measures"]

    def streams(self, inputs: Inputs) -> dict[str, Tensor]:
        parts = self.centred(inputs) * self.weight + self.bias / len(self.weight)
        return dict(zip(self.column_names, parts.unbind(1), strict=True))


class TableLinear(Linear):
    stream = "Your columns"
    inverse_penalties = (1e2, 1e3)

    def __init__(self, width: int, columns: list[str]) -> None:
        super().__init__(width)
        self.column_names = tuple(columns)

    def describe(self, inputs: Inputs) -> Tensor:
        return inputs["table"]
