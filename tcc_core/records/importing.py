"""How a cohort was imported, which is applied again when it grows, and a correction by hand."""

from typing import Literal

from pydantic import Field

from tcc_core.names import name_key, signed_key
from tcc_core.records.base import Record
from tcc_core.records.instruments import Instrument
from tcc_core.records.recordings import Turns
from tcc_core.records.scales import Scale
from tcc_core.records.visits import Date

FORMATS = ("table", "daic-woz", "e-daic", "modma", "eatd", "androids", "acted")


class Assignment(Record):
    """Whose recording a file is. Without a participant, it is left out."""

    participant: str = ""
    visit: str = ""
    task: str = ""


class ImportOptions(Record):
    """What a user may tell an importer. Everything left out is recognised, or asked for."""

    format: str | None = None
    audio: str | None = None
    """The folder of recordings, when it is not the table's."""
    sheet: str | None = None
    wide: list[str] | None = None
    """The parts of columns' names that name visits, besides those that plainly do."""
    columns: dict[str, str] = {}
    """Role to column name. An empty name leaves the role unused."""
    positive: str | None = None
    negative: str | None = None
    cutoff: float | None = None
    highest: float | None = None
    """With `cutoff`, it describes the scale that gives the label."""
    scales: dict[str, str] = {}
    """A scale's name, and the column of its total. With none, the scale is not read."""
    items: dict[str, list[str]] = {}
    """A scale's name, and the columns of its items. With none, its items are not read."""
    ranges: list[Scale] = []
    """Of scales that are not known by name."""
    instruments: list[Instrument] = []
    """The user's own."""
    main_scale: str | None = None
    omitted_items: dict[str, list[int]] = {}
    """The items of a scale, counted from 1, that the study did not ask."""
    answers: dict[str, float | None] = {}
    """The code that an answer stands for, or None for no answer. “SCALE:” or “COLUMN:” before it limits it to those."""
    reverse: dict[str, list[int]] = {}
    """The items, counted from 1, that have yet to be reversed. An empty list says that none has."""
    items_from: Literal[0, 1] | None = None
    """The code of an item's lowest answer."""
    codes_from: dict[str, Literal[0, 1]] = {}
    """The same, for one scale."""
    missing_items: int = 1
    keep_unfinished: bool = False
    dates: str | None = None
    repeats: Literal["together", "apart"] | None = None
    """Whether repeating forms that have no dates are one visit where they have the same instance number."""
    visit_order: list[str] = []
    baseline: str | None = None
    """The cohort keeps this and the order in fields of its own, since both may be corrected later."""
    speaker: str | None = None
    interviewers: list[str] | None = None
    """The other tiers of a turns file that are people speaking. An empty list says that none is."""
    channel: int | None = None
    track: int | None = None
    task: str | None = None
    """Of recordings that name none. For the Androids corpus: interview (the default), reading or both."""
    words: dict[str, str] = {}
    """What a word in files' names means: “task:NAME”, “visit:NAME”, “ignore” or “leave-out”."""
    assignments: dict[str, Assignment] = {}
    """The files that the user has settled, by their path."""
    leave_out: list[str] = []
    """The user's own columns that are not stored, such as names."""

    def overruled_by(self, other: "ImportOptions") -> "ImportOptions":
        """These options, with those that `other` sets in their place."""
        merged, changes = self.model_dump(), other.model_dump(exclude_defaults=True)
        for name, value in changes.items():
            merged[name] = merged[name] | value if isinstance(value, dict) else value
        return ImportOptions.model_validate(merged | {"leave_out": sorted({*self.leave_out, *other.leave_out})})


class Correction(Record):
    """One change to a visit, or to one of its recordings. Whatever is None stays as it is."""

    participant: str
    visit: str
    file: str | None = None
    remove: bool = False
    new_participant: str | None = None
    new_visit: str | None = None
    date: Date | Literal[""] | None = None
    """Empty for no date."""
    label: int | None = Field(None, ge=0, le=1)
    scores: dict[str, float | None] = {}
    task: str | None = None
    turns: Turns | None = None
    remove_turns: bool = False
    is_one_voice: bool = False
    """The answer to a proposal of two."""
    exclusion: str | None = None
    """Why the recording is excluded. Empty takes it back in."""
    review: dict[str, str] | None = None
    words: dict[str, str | None] = {}
    """By a line's key, what was said there. None puts back what its transcript has."""
    labels_are_no_words: bool | None = None

    @property
    def destination(self) -> tuple[str, str]:
        """The participant and visit that it ends up with."""
        return self.new_participant or self.participant, self.new_visit or self.visit

    @property
    def moves_visit(self) -> bool:
        return self.file is None and self.destination != (self.participant, self.visit)

    @property
    def only_respells(self) -> bool:
        is_renaming = self.moves_visit and not self.new_participant
        return is_renaming and signed_key(self.destination[1]) in (signed_key(self.visit), name_key(self.visit))

    def describe(self) -> str:
        changes = [f"{name} {'none' if total is None else f'{total:g}'}" for name, total in self.scores.items()]
        named = {
            "participant": self.new_participant,
            "visit": self.new_visit,
            "date": self.date,
            "class": self.label,
            "task": self.task,
            "exclusion": self.exclusion,
        }
        changes += [f"{name} {'none' if value == '' else value}" for name, value in named.items() if value is not None]
        if self.turns or self.remove_turns:
            changes.append("other turns" if self.turns else "no turns")
        if self.is_one_voice:
            changes.append("one voice")
        subject = f"Participant {self.participant}, visit {self.visit}" + (f", {self.file}" if self.file else "")
        return f"{subject}: {'removed' if self.remove else ', '.join(changes)}"
