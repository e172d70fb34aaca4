"""What a measure of the voice or of the words is called and means."""

from dataclasses import dataclass
from typing import Literal

_TERMS = {
    "pause_rate_per_min": "Pause rate",
    "pause_mean_s": "Mean pause duration",
    "pause_fraction": "Pause time ratio",
    "pause_sd_s": "Pause duration SD",
    "response_latency_s": "Response latency",
    "f0_median_hz": "Median F0",
    "f0_sd_st": "F0 SD",
    "intensity_sd_db": "Intensity SD",
    "speech_level_db": "Speech level",
    "cpps_db": "CPPS",
    "hnr_db": "HNR",
    "alpha_ratio_db": "Alpha ratio",
    "f1_hz": "F1",
    "f2_hz": "F2",
    "first_person_percent": "First-person singular pronouns",
    "lexical_diversity": "MATTR",
    "passage_read_percent": "Reading accuracy",
}


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    unit: str
    digits: int
    meaning: str
    of: Literal["speech", "vowel", "both"] = "both"
    is_total: bool = False
    """It grows with the recording, so its halves say nothing of how repeatable it is."""

    @property
    def term(self) -> str:
        """What a paper calls it. Its `title` is for readers who know no phonetics."""
        return _TERMS.get(self.name, self.title)

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.unit})"

    def text(self, value: float | None) -> str:
        return "" if value is None else f"{value:z.{self.digits}f}"
