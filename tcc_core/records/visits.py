"""One visit of one participant."""

import datetime
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple, Self

import pydantic
from pydantic import AfterValidator

from tcc_core import workspace
from tcc_core.records.base import Record
from tcc_core.records.recordings import VOWEL, AudioFile, Quality, mean_quality


def _iso_date(text: str) -> str:
    return datetime.date.fromisoformat(text).isoformat()


Date = Annotated[str, AfterValidator(_iso_date)]
"""As in 2024-12-31."""
UNNAMED = "1"
"""The one visit that each person has, where a table has neither visits nor dates."""
Place = tuple[str, str]
"""A participant's id, and a visit's name."""


class Field(NamedTuple):
    """One of a visit's values."""

    kind: str
    """date, class, total, items, prorated or column."""
    name: str = ""

    @property
    def title(self) -> str:
        return f"{self.name} {self.kind}" if self.kind in ("items", "prorated") else self.name or self.kind


DATE, CLASS = Field("date"), Field("class")


class VisitValues(Record):
    """All that a table says of a visit, but for its recordings."""

    participant: str
    visit: str = UNNAMED
    number: int = 0
    """It stays through every change of id or name. A visit that is not yet in a cohort has 0."""
    date: Date | None = None
    label: int | None = pydantic.Field(None, ge=0, le=1)
    """The class, where it is given. `Cohort.label_of` also derives one from a scale."""
    scores: dict[str, float] = {}
    """The totals that it has, by scale."""
    items: dict[str, list[float | None]] = {}
    """By scale, each item as it was scored, or None for one that was not answered."""
    prorated: list[str] = []
    """The scales whose total was scaled up from the items that were answered."""
    info: dict[str, str] = {}
    """Other columns. The product reads sex (f or m), age, site, split and fold."""

    @property
    def id(self) -> Place:
        return self.participant, self.visit

    @property
    def name(self) -> str:
        return f"participant {self.participant}, visit {self.visit}"

    @classmethod
    def of(cls, other: "VisitValues", **more: object) -> Self:
        return cls.model_validate({name: getattr(other, name) for name in VisitValues.model_fields} | more)

    def at(self, place: Place) -> Self:
        return self if place == self.id else self.but(participant=place[0], visit=place[1])

    def values(self) -> dict[Field, Any]:
        """Those that it has."""
        found: dict[Field, Any] = {DATE: self.date, CLASS: self.label}
        found |= {Field("total", name): total for name, total in self.scores.items()}
        found |= {Field("items", name): answers for name, answers in self.items.items()}
        found |= {Field("prorated", name): True for name in self.prorated}
        found |= {Field("column", name): text for name, text in self.info.items()}
        return {field: value for field, value in found.items() if value is not None}

    def with_values(self, values: Mapping[Field, Any]) -> Self:
        """With just these. None is no value."""

        def of_kind(kind: str) -> dict[str, Any]:
            return {field.name: value for field, value in values.items() if field.kind == kind and value is not None}

        return self.but(
            date=values.get(DATE),
            label=values.get(CLASS),
            scores=of_kind("total"),
            items=of_kind("items"),
            prorated=list(of_kind("prorated")),
            info=of_kind("column"),
        )

    def cell(self, column: str) -> str:
        """Its name, or its value in one of the user's columns."""
        return self.visit if column == "visit" else self.info.get(column, "")


class Visit(VisitValues):
    files: list[AudioFile] = []
    corrected: list[str] = []
    """The scales whose total differs from the source's, so that their items need not give it."""
    joined: list[int] = []
    """The numbers of visits that were merged into it."""
    stratum: int | None = pydantic.Field(None, ge=0, le=1, exclude=True)
    """In a run, the group that its splits keep in balance: the class, or for a total the lower or upper half."""

    @property
    def files_in_use(self) -> list[AudioFile]:
        return [file for file in self.files if file.exclusion is None]

    @property
    def tasks(self) -> list[str]:
        return list(dict.fromkeys(file.task for file in self.files_in_use))

    def with_files(self, files: list[AudioFile]) -> "Visit":
        return self.but(files=files)

    def of_task(self, task: str) -> "Visit":
        return self.with_files([file for file in self.files_in_use if file.task == task])

    def speech(self, task: str | None = None) -> "Visit":
        """With only the recordings that reach the speech models: no vowels, and just one task if it is named."""
        spoken = [file for file in self.files_in_use if file.task != VOWEL]
        return self.with_files([file for file in spoken if task in (None, file.task)])

    @property
    def key(self) -> str:
        """Names the visit's sound, wherever its files lie. Runs of format 1 hold keys made in this same way."""
        parts: list[list[object]] = [[file.sha256, file.kept, file.channel] for file in self.files]
        several_tasks = len(self.tasks) > 1
        for part, file in zip(parts, self.files, strict=True):
            if file.track:
                part.append(file.track)
            if several_tasks or file.task == VOWEL:
                part.append(file.task)
        return workspace.digest(parts)

    @property
    def audio_key(self) -> str:
        """Names the visit's files, whatever part of them is kept."""
        return workspace.digest(sorted(file.sha256 for file in self.files))

    @property
    def timelines(self) -> list[list[tuple[float, float, str]] | None]:
        """Everyone's turns in each file. `key` covers only the participant's."""
        return [file.turns_in_use.timeline if file.turns_in_use else None for file in self.files]

    @property
    def speech_s(self) -> float:
        return sum(file.stats.speech_s for file in self.files if file.stats)

    def quality(self) -> Quality | None:
        """The mean over its files, weighted by their speech."""
        every = [(file.stats.quality, file.stats.speech_s) for file in self.files if file.stats]
        return mean_quality(every) if self.speech_s else None

    def warnings(self) -> list[str]:
        own = [f"{file.name}: {text}" for file in self.files if file.stats for text in file.stats.warnings]
        quality = self.speech().quality()
        return own + (quality.warnings() if quality else [])
