"""What scoring a recording gives. Importing this loads no torch."""

from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar

import pandas as pd

from tcc_core.display import notebook_html
from tcc_core.records.models import INTERVAL_LEVEL
from tcc_core.records.scales import Labels


@dataclass(frozen=True)
class SegmentScore:
    start_s: float
    end_s: float
    """Times in the file. Long pauses between them are not part of the segment."""
    score: float


@dataclass(frozen=True)
class Result:
    file: str
    checkpoint: str
    positive_label: str
    negative_label: str
    score: float
    """The mean of the segments' scores: 0 is like the negative class, 1 like the positive. Or a total, on `scale`."""
    threshold: float | None
    probability: float | None
    """The calibrated score, for a population with the training cohort's share of positives."""
    speech_s: float
    segments: list[SegmentScore]
    warnings: list[str]
    notice: str | None
    """For a bundled checkpoint: that it does not measure depression."""
    speaker: str | None = None
    """Whose turns were scored. None means everyone who speaks."""
    channel: int | None = None
    """None means all of them, mixed."""
    track: int = 1
    turns: str | None = None
    """Where the turns came from: given in a file, or proposed by the workbench and confirmed."""
    scale: str | None = None
    """For a checkpoint that estimates a total, which has no threshold and no probability."""
    interval: list[float] | None = None
    """The total's 80% conformal interval."""

    view: ClassVar[str] = "classes"
    """Which kind of result it is, for a page that draws each in its own way."""

    def meaning(self) -> str:
        return f"0 is {self.negative_label}, 1 is {self.positive_label}"

    def axis_title(self) -> str | None:
        """None for a score from 0 to 1."""
        return None

    def rows(self) -> list[dict[str, object]]:
        """For a table in the terminal."""
        title = f"Score (0 {self.negative_label}, 1 {self.positive_label})"
        return [self._row({title: f"{self.score:.2f}", "Threshold": f"{self.threshold:.2f}"})]

    def _row(self, values: dict[str, object]) -> dict[str, object]:
        heard = {"Speaker": self.speaker or "everyone", "Channel": self.channel or "all", "Track": self.track}
        return {
            "File": self.file,
            **values,
            "Speech": f"{self.speech_s:.0f} s",
            "Segments": len(self.segments),
            **heard,
        }

    @property
    def labels(self) -> Labels:
        return Labels(negative=self.negative_label, positive=self.positive_label)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def _repr_html_(self) -> str:
        lines = [
            f"{self.file} scores {self.score:.2f} by {self.checkpoint} ({self.meaning()}).",
            *filter(None, [self.notice]),
            *self.warnings,
        ]
        return notebook_html(lines, pd.DataFrame(map(asdict, self.segments)))


@dataclass(frozen=True)
class TotalResult(Result):
    view: ClassVar[str] = "totals"

    def _interval(self) -> str:
        return " to ".join(f"{end:.1f}" for end in self.interval or [])

    def meaning(self) -> str:
        return f"{self.scale} points, {INTERVAL_LEVEL:.0%} interval {self._interval()}"

    def axis_title(self) -> str | None:
        return self.scale

    def rows(self) -> list[dict[str, object]]:
        interval = f"{INTERVAL_LEVEL:.0%} interval"
        return [self._row({f"Estimated {self.scale}": f"{self.score:.2f}", interval: self._interval()})]


@dataclass(frozen=True)
class ChunkScore(SegmentScore):
    outputs: dict[str, float]


@dataclass(frozen=True)
class BandedResult(Result):
    """Several values on scales of their own, each with a band. Its score is the first."""

    outputs: dict[str, float] = field(default_factory=dict)
    bands: dict[str, str] = field(default_factory=dict)
    """The makers' reading of each output."""
    whole_file: bool = False
    view: ClassVar[str] = "bands"

    def meaning(self) -> str:
        return "; ".join(
            f"{name} {value:.2f}, in its makers' band {self.bands[name]}" for name, value in self.outputs.items()
        )

    def axis_title(self) -> str | None:
        return f"{next(iter(self.outputs)).capitalize()} value"

    def rows(self) -> list[dict[str, object]]:
        return [
            {
                "File": self.file,
                "Output": name,
                "Value, on its own scale": f"{value:.2f}",
                "Its makers' band": self.bands[name],
                "Speech": f"{self.speech_s:.0f} s",
            }
            for name, value in self.outputs.items()
        ]
