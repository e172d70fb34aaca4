"""One answer, as the page, the report and the command all give it."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import pandas as pd
import plotly.graph_objects as go

from tcc_core.evaluation.effects import Effect
from tcc_core.records.models import NOTICES
from tcc_core.reporting import style
from tcc_core.reporting.numbers import Number
from tcc_core.study.outcomes import Study

SEVERITY, CHANGE, ARMS = "What goes with severity?", "Did this person change?", "Did the arms differ?"
HOW_SEVERE, ATTRIBUTION = "How severe?", "What is the model listening to?"
REPEATABLE = "How large must a change be to count?"
NO_PROOF = "That is no proof that there is nothing: see how wide the intervals are."
_NARROWEST_LINE = 62


@dataclass(frozen=True)
class Subject:
    """What a table or a figure is of. A saved one leaves its page behind, so it must say so itself."""

    study: Study
    topic: str
    scale: str | None = None
    adjusted_for: Sequence[str] = ()
    run: str | None = None

    @property
    def _adjustment(self) -> str:
        return f"adjusted for {', '.join(self.adjusted_for)}" if self.adjusted_for else "unadjusted"

    def file_name(self, detail: str = "") -> str:
        parts = [self.study.cohort.name, self.topic, detail, self.scale, self._adjustment, self.run]
        return style.file_name(" ".join(filter(None, parts)))

    def about(self) -> dict[str, str]:
        """Columns for a downloaded table."""
        cohort = self.study.cohort
        found = {
            "cohort": cohort.name,
            "level": "participant",
            "fingerprint": self.study.fingerprint,
            "scale": self.scale,
            "adjusted_for": ", ".join(self.adjusted_for) or "nothing",
            "run": self.run,
            "notice": NOTICES["invented"] if cohort.invented else None,
        }
        return {name: text for name, text in found.items() if text}

    def stamp(self, figure: go.Figure, detail: str = "") -> go.Figure:
        """With a line at its foot, and the name to save it under."""
        cohort = self.study.cohort
        name = f"{cohort.name} (invented data)" if cohort.invented else cohort.name
        lines = textwrap.wrap(", ".join(filter(None, [name, self.scale, self._adjustment])), _NARROWEST_LINE)
        return style.named(style.with_footnote(figure, lines), self.file_name(detail))


@dataclass(frozen=True)
class Picture:
    figure: go.Figure
    caption: str
    is_wide: bool = False


@dataclass(frozen=True)
class Section:
    question: str
    sentences: list[str]
    """Each says how many people it rests on."""
    remarks: list[str] = field(default_factory=list)
    subject: Subject | None = None
    table: pd.DataFrame | None = None
    reading: str = ""
    """How to read the table."""
    pictures: Callable[[], list[Picture]] = list
    """Those of the report. The page draws whichever the user picks."""
    methods: list[str] = field(default_factory=list)
    """Only of what was worked out."""


def unanswered(question: str, *reasons: str) -> Section:
    return Section(question, [" ".join(["This cannot be answered.", *reasons])])


def people(counts: Sequence[int]) -> str:
    fewest, most = min(counts), max(counts)
    return f"{most} people" if fewest == most else f"{fewest} to {most} people"


def amount(value: float, unit: str = "", sign: str = "+") -> str:
    """To three figures, and never with an exponent for thousands of steps."""
    text = f"{value:{sign}z.0f}" if abs(value) >= 999.5 else f"{value:{sign}z.3g}"
    return f"{text} {unit}".strip()


def effect_cell(effect: Effect) -> Number:
    return Number(str(effect), {"": effect.value, "low": effect.low, "high": effect.high, "p": effect.p})
