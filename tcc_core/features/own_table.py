"""A user's own columns for each visit, as a model's input."""

import numpy as np
import pandas as pd

from tcc_core import workspace
from tcc_core.features.cache import Rows, VisitFeatures
from tcc_core.features.extractor import Extractor
from tcc_core.records.models import ExtractorRef
from tcc_core.records.settings import Settings


class OwnTable(Extractor):
    """It cannot describe a new recording, so its model cannot be saved."""

    name = "table"

    def __init__(self, values: pd.DataFrame) -> None:
        """`values` is indexed by participant and visit."""
        super().__init__()
        self.values, self.width = values, values.shape[1]
        self.identity = f"table-{workspace.digest(values.to_csv())[:8]}"

    @property
    def ref(self) -> ExtractorRef:
        return super().ref.but(columns=list(self.values))

    def of_visit(self, visit: VisitFeatures) -> Rows:
        return np.tile(self.values.loc[visit.visit.id].to_numpy(np.float32), (len(visit.segments), 1))

    @classmethod
    def methods(cls, ref: ExtractorRef, settings: Settings) -> list[str]:
        return [
            f"They were {ref.width} columns of the table {settings.features}, averaged over each visit's rows.",
            "A missing value counted as the training mean.",
        ]
