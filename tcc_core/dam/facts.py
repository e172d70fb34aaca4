"""What is known of DAM, and where it is kept. This loads no torch."""

import bisect
import itertools
from dataclasses import dataclass
from pathlib import Path

from tcc_core import workspace
from tcc_core.cohorts.known_scales import KNOWN
from tcc_core.records.base import Document
from tcc_core.records.models import NOTICES
from tcc_core.storage import tensorfile

NAME = "dam"
HUB_NAME, FILE_NAME, REVISION = "KintsugiHealth/dam", "dam3.1.ckpt", "df83a1e00101d9c06a5042b96b921eb94d5a2528"
PUBLISHED_BYTES = 736_180_146
OFFER = f"DAM is {PUBLISHED_BYTES / 1e6:.0f} MB, from huggingface.co/{HUB_NAME}, under the Apache-2.0 licence."
CHUNK_S = 30
NOTICE = NOTICES["dam"]
MAKERS_FIGURES = (
    "Its makers report training on about 35,000 people with PHQ-9 and GAD-7 labels, and a sensitivity and "
    "specificity of 71% on about 5,000 people. Those figures are theirs, not ours."
)


@dataclass(frozen=True)
class Output:
    """One of DAM's two values. It is neither a probability nor a questionnaire's total."""

    name: str
    scale: str
    cut_points: dict[int, float]
    """By a total of the scale: the value above which the makers expect at least that total."""

    @property
    def bands(self) -> list[str]:
        totals = list(self.cut_points)
        between = [f"{low} to {high - 1}" for low, high in itertools.pairwise(totals)]
        return [f"{self.scale} {band}" for band in (f"up to {totals[0] - 1}", *between, f"{totals[-1]} and over")]

    def band(self, value: float) -> str:
        """A value equal to a cut point falls below it."""
        return self.bands[bisect.bisect_left(list(self.cut_points.values()), value)]


DEPRESSION = Output("depression", "PHQ-9", {10: -0.6699, 15: -0.2908})
ANXIETY = Output("anxiety", "GAD-7", {5: -0.7939, 10: -0.2173, 15: 0.1521})
OUTPUTS = (DEPRESSION, ANXIETY)
USUAL_CUTOFF = 10
LABELS = KNOWN[DEPRESSION.scale].scale.labels(USUAL_CUTOFF)


class DamCard(Document):
    source_bytes: int
    source_sha256: str

    def warnings(self) -> list[str]:
        """For every result."""
        if self.source_bytes == PUBLISHED_BYTES:
            return []
        return [
            f"These are not the published weights of DAM: the installed file had {self.source_bytes:,} bytes, and "
            f"the published one has {PUBLISHED_BYTES:,}. Its values and bands may mean nothing."
        ]


def path() -> Path:
    return workspace.folder("models") / f"{NAME}.safetensors"


def read_card(file: Path) -> DamCard:
    return tensorfile.read_document(file, DamCard, "The installed copy of DAM")
