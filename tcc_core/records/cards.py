"""What a checkpoint says about itself."""

from pathlib import Path

from pydantic import Field

from tcc_core import workspace
from tcc_core.records import migrations
from tcc_core.records.base import Document, Values
from tcc_core.records.models import NOTICES, Calibration, CohortFacts, Demonstration, ExtractorRef, Margin
from tcc_core.records.settings import Settings

SUMMARY_PREFIX = "memory."
"""Of the arrays that summarise the training data, beside the weights."""


class Card(Document):
    created: str = Field(default_factory=workspace.now)
    settings: Settings
    extractors: dict[str, ExtractorRef]
    calibration: Calibration | Margin
    cohort: CohortFacts
    run: str
    """The run that tested these settings on held-out data."""
    versions: dict[str, str]
    typical_streams: dict[str, float]
    """Each stream's mean part of the output over the training visits."""
    typical_output: float | None = None
    """The mean output with each training visit counting once, whatever its class. Format 1 lacks it."""
    typical_reference: float | None = None
    """The mean output on the training cohort's reference visits, or without those on its negative ones."""
    unfamiliar_distance: float
    demonstration: Demonstration | None = None

    @classmethod
    def from_format_1(cls, values: Values) -> Values:
        return migrations.card(values)

    @property
    def notice(self) -> str | None:
        return NOTICES[self.demonstration] if self.demonstration else None

    @property
    def scores_whole_recordings(self) -> bool:
        """Its segments then all have one score, and no moment in them can be picked out."""
        return "measures" in self.extractors

    def summary(self, path: Path) -> dict[str, object]:
        return {
            "name": path.stem,
            "model": self.settings.model,
            "heads": self.settings.heads,
            "pretrained": self.settings.pretrained,
            "teacher": self.settings.teacher,
            "cohort": self.cohort.name,
            "participants": self.cohort.participants,
            "positive_label": self.cohort.labels.positive,
            "negative_label": self.cohort.labels.negative,
            "threshold": self.calibration.threshold,
            "target": self.settings.target,
            "run": self.run,
            "bundled": path.parent == workspace.BUNDLED_CHECKPOINTS,
            "notice": self.notice,
        }
