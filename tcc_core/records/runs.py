"""A run: its settings, learning curves and every held-out prediction. No metric is stored."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import pandas as pd
from pydantic import Field

from tcc_core import workspace
from tcc_core.records import migrations
from tcc_core.records.base import Document, Record, Values
from tcc_core.records.models import NOTICES, Calibration, CohortFacts, CutPoint, Demonstration, ExtractorRef, Margin
from tcc_core.records.settings import USUAL_HEADS, Settings


class Point(Record):
    """One check of a fit on its validation segments. The times count training steps only."""

    step: int
    seconds: float
    cpu_seconds: float
    loss: float
    brier: float
    """The mean squared error, which for classes is the Brier score."""
    ua: float | None = None
    mae: float | None = None


class Learning(Record):
    curve: list[Point] = []
    best_step: int | None = None
    device: str = "cpu"
    threads: int | None = None
    bfloat16: bool = False
    tcc_weight: float | None = None
    """Of tcc-whisper: the weight that validation gave to TCC's streams."""
    coefficients: dict[str, float] = {}
    """Of a linear model of named features: the output's change for one standard deviation of each."""


class Fold(Record):
    name: str
    calibration: Calibration | CutPoint | Margin
    learning: Learning = Learning()


class Basis(Record):
    """What a run rests on beyond its own tables. Each digest is of all such visits together, and so shows no person."""

    left_out: int
    """Visits with speech and a truth that it did not use, such as those without a prediction."""
    left_out_digest: str
    references_digest: str
    other_speakers_digest: str
    words_digest: str = ""
    """Only for a model of the words."""


class RunInfo(Document):
    id: str
    created: str = Field(default_factory=workspace.now)
    settings: Settings
    cohort: CohortFacts
    folds: list[Fold]
    folds_of_later_seeds: list[list[Fold]] = []
    shared_participants: int
    """People with speech on both the training and the test side."""
    known_participants: int = 0
    """People left out of an external validation because the checkpoint was trained on them."""
    command: str
    versions: dict[str, str]
    checkpoint: str | None = None
    """For an external validation: the frozen checkpoint, and below it the cohort that it learned from."""
    trained_on: CohortFacts | None = None
    outside: Literal["dam", "table"] | None = None
    """For a model that was not trained here: which one, or that its predictions came in a table."""
    outputs: list[str] = []
    """An outside model's several values, which `segments` has as columns. The first is judged, and is the score."""
    extractors: dict[str, ExtractorRef] = {}
    reproduction: str | None = None
    """Shared by the runs of one `tcc reproduce`."""
    demonstration: Demonstration | None = None
    warnings: list[str] = []
    basis: Basis | None = None
    """The bundled runs, and those of earlier releases, have none."""
    predictions_crc32: int = 0

    @classmethod
    def from_format_1(cls, values: Values) -> Values:
        return migrations.run(values)

    @classmethod
    def from_format_2(cls, values: Values) -> Values:
        return migrations.run_of_format_2(values)

    @property
    def notice(self) -> str | None:
        """What a demonstration does not show. It is displayed wherever its results are."""
        return " ".join(NOTICES[kind] for kind in (self.demonstration, self.outside) if kind in NOTICES) or None

    @property
    def remarks(self) -> list[str]:
        """What goes wherever its scores go. The warnings about an outside model bear on every one of its scores."""
        return [*filter(None, [self.notice]), *(self.warnings if self.outside else [])]

    @property
    def scorer_title(self) -> str:
        """The frozen model that it tested, or else the kind that it trained."""
        return self.checkpoint or self.model_title

    @property
    def has_probabilities(self) -> bool:
        return isinstance(self.folds[0].calibration, Calibration)

    @property
    def is_on_own_scale(self) -> bool:
        return isinstance(self.folds[0].calibration, CutPoint)

    def of_later_seed(self, number: int) -> "RunInfo":
        """As if that seed, counted from 0 among the later ones, had been run alone."""
        settings, folds = self.settings.each_seed()[number + 1], self.folds_of_later_seeds[number]
        return self.but(settings=settings, folds=folds, folds_of_later_seeds=[])

    @property
    def protocol(self) -> str:
        return "external" if self.checkpoint else self.settings.protocol

    @property
    def model_title(self) -> str:
        model, heads = self.settings.model_in_words, self.settings.heads
        if self.outside and self.checkpoint:
            return self.checkpoint
        if heads == USUAL_HEADS:
            return model
        return f"{model} (1 head)" if heads == 1 else f"{model} ({heads} heads)"


@dataclass(frozen=True)
class Run:
    info: RunInfo
    visits: pd.DataFrame
    """Every visit, tested or not: participant, visit, label, key, sex, age, site, questionnaire, speech_s, quality."""
    segments: pd.DataFrame
    """Every tested segment: visit (a row of `visits`), segment, fold (a place in `info.folds`) and score."""
    trained: list[list[int]]
    """For each fold, the visits that its training and validation segments came from."""
    details: pd.DataFrame = field(default_factory=pd.DataFrame)
    """For each of `visits`: its date, totals and the user's own columns. Runs of format 1 have none."""
    dev_segments: pd.DataFrame = field(default_factory=pd.DataFrame)
    """As `segments`, for an official dev set that stopped the training and set the threshold."""
    interviewer: pd.DataFrame = field(default_factory=pd.DataFrame)
    """For each of `visits`: a description of the other speakers' speech, if turns tell it apart."""
    later_seeds: list["Run"] = field(default_factory=list)
    """The predictions above are the first seed's. Only a run's overall figures take in the others."""

    def __post_init__(self) -> None:
        if not self.info.is_on_own_scale and not self.segments.score.between(*self.info.cohort.score_range).all():
            raise ValueError("a score lies outside its range")

    @property
    def each_seed(self) -> list["Run"]:
        return [self, *self.later_seeds]

    def on_dev(self) -> "Run | None":
        """The same models, on the official dev set."""
        if self.dev_segments.empty:
            return None
        first, *later = (replace(run, segments=run.dev_segments, later_seeds=[]) for run in self.each_seed)
        return replace(first, later_seeds=later)

    @property
    def truth(self) -> pd.Series:
        """For each of `visits`: its total, or its class as 0 or 1."""
        scale = self.info.cohort.scale
        return self.details[scale.name].astype(float) if scale else self.visits.label

    @cached_property
    def by_segment(self) -> pd.DataFrame:
        return self._decided(self.segments)

    @cached_property
    def by_visit(self) -> pd.DataFrame:
        return self._decided(self.segments.groupby(["visit", "fold"], as_index=False).score.mean())

    def at(self, level: str) -> pd.DataFrame:
        """Predictions per "visit" or per "segment", with the visit's columns and those of its fold's calibration."""
        return self.by_visit if level == "visit" else self.by_segment

    def _decided(self, scores: pd.DataFrame) -> pd.DataFrame:
        table = scores.rename(columns={"visit": "row"}).join(self.visits.assign(truth=self.truth), on="row")
        decisions = [
            pd.DataFrame(self.info.folds[number].calibration.decide(own.to_numpy()), own.index)
            for number, own in table.groupby("fold").score
        ]
        return table.join(pd.concat(decisions))

    def sound_keys(self) -> set[str]:
        """Names of the visits' sound, and of their whole files. Runs of format 1 have only the first."""
        return {*self.visits.key, *self.visits.get("audio_key", ())}

    def by_fold(self) -> dict[str, pd.DataFrame]:
        """The visits that each fold's own model was tested on."""
        return {fold.name: self.by_visit[self.by_visit.fold == n] for n, fold in enumerate(self.info.folds)}

    def by_site(self) -> dict[str, pd.DataFrame]:
        """The tested visits of each site, if there are several."""
        sites = {str(site): visits for site, visits in self.by_visit.groupby("site") if site}
        return sites if len(sites) > 1 else {}
