"""A fit that is yet to be run, or has been: its name, and its result in the workspace."""

import zlib
from dataclasses import dataclass
from pathlib import Path

from tcc_core import workspace
from tcc_core.models.catalog import step_cost_s, training_inputs
from tcc_core.records.base import Document
from tcc_core.records.runs import Learning
from tcc_core.records.settings import USUAL_HEADS, Settings
from tcc_core.storage import tensorfile
from tcc_core.training.fit import Fit
from tcc_core.training.prepared import PreparedCohort
from tcc_core.training.splits import Split

REVISION = 4
"""Raise it with any change to training or to the starting weights, so that fits kept by earlier code are not reused."""


@dataclass(frozen=True, eq=False)
class PlannedFit:
    settings: Settings
    split: Split
    path: Path

    @classmethod
    def of(cls, prepared: PreparedCohort, settings: Settings, split: Split) -> "PlannedFit":
        data, inputs = prepared.data, training_inputs(settings)
        key = workspace.digest(
            REVISION,
            prepared.facts.fingerprint,
            data.sex.tolist(),
            [prepared.feature_keys[name] for name in inputs],
            settings.model_dump(exclude={"protocol", "folds"}, exclude_defaults=True),
            [part.tolist() for part in (split.train, split.validation, split.test)],
            *(zlib.crc32(data.site_offsets[name].tobytes()) for name in inputs if name in data.site_offsets),
        )
        return cls(settings, split, workspace.folder("fits", prepared.cohort.name) / f"{key}.safetensors")

    @property
    def title(self) -> str:
        heads = f", {self.settings.heads} heads" if self.settings.heads != USUAL_HEADS else ""
        protocol = "" if self.settings.protocol == "speaker" else f", {self.settings.protocol} protocol"
        seed = f" of seed {self.settings.seed}" if self.settings.seed else ""
        return f"{self.settings.model}{heads}{protocol}, fold {self.split.name}{seed}"

    @property
    def cost(self) -> float:
        return step_cost_s(self.settings) * (self.settings.max_steps or 1)


class _StoredFit(Document):
    learning: Learning


def store_fit(planned: PlannedFit, result: Fit) -> None:
    arrays = result.weights | {"_validation": result.validation, "_test": result.test}
    workspace.write(planned.path, tensorfile.encode(_StoredFit(learning=result.learning), arrays))


def load_fit(planned: PlannedFit) -> Fit:
    document, arrays = tensorfile.read(planned.path, _StoredFit, f"The finished fit of {planned.title}")
    validation, test = arrays.pop("_validation"), arrays.pop("_test")
    return Fit(document.learning, arrays, validation, test)
