"""What every importer produces: participants, their visits, and the scales that they were rated on."""

import itertools
from typing import Any

from pydantic import Field, JsonValue, TypeAdapter

from tcc_core import workspace
from tcc_core.errors import TccError, with_options
from tcc_core.records import migrations
from tcc_core.records.base import Document, Record, Values
from tcc_core.records.importing import Correction, ImportOptions
from tcc_core.records.protocols import PlannedVisit
from tcc_core.records.recordings import VOWEL
from tcc_core.records.scales import Labels, Scale
from tcc_core.records.sittings import Sitting
from tcc_core.records.source import SourceFile, SourceVisit
from tcc_core.records.visits import Field as VisitField, Visit

_PLANNED_VISITS = TypeAdapter(list[PlannedVisit])


def column_of_task(column: str, task: str) -> str:
    """The own column that holds one task's values of an uneven one."""
    return f"{column} [{task}]"


class Exclusion(Record):
    item: str
    reason: str
    participant: str = ""
    source: str = ""
    """The key of the table whose reading found it."""


class Withdrawn(Record):
    """Hashes of an erased person's id and recordings, so that importing the source again does not bring them back."""

    exact_id: int | None
    """Format 1 kept only the loose one."""
    loose_id: int
    files: list[int]
    parts: list[int] = []
    """Their channel or turns of a conversation, which may still come in for another of its speakers."""
    other_files: list[int] = []
    """Those conversations, and files that were refused. They are merely not shown as doubtful."""
    person: int = 0
    """The same in the entries for all of one person's ids."""
    paths: list[int] = []
    """Of every file that was ever theirs. One that the source gives to nobody is then not shown."""
    sizes: list[int] | None = None
    """Of all these files, so that no others need be read to find them. Format 2 did not keep them."""


class Reversal(Record):
    """What undoing one entry of the history needs."""

    kind: str
    """A visit's `Field.kind`, or "id" or "visit"; for a recording, "recording", "place", "turns" or "attribute"."""
    name: str = ""
    old: Any = None
    new: Any = None


class Entry(Record):
    """One change in a cohort's history."""

    change: int = 0
    """The entries that were made together share it."""
    at: str = ""
    by: str = ""
    action: str = ""
    participant: str | None = None
    visit: str | None = None
    file: str | None = None
    field: str | None = None
    old: Any = None
    new: Any = None
    """As JSON has them. For a whole visit that was added or dropped, its date, class, totals and recordings."""
    numbers: list[int] = []
    """Of its visit, and for a recording that moved also of the visit that it left."""
    recording: int = 0
    reversal: Reversal | None = None
    """Only a correction has one."""
    undoes: int = 0


class Cohort(Document):
    name: str = ""
    source_format: str
    root: str
    source: str | None = None
    """The table or folder that it was last imported from, with `options`."""
    options: ImportOptions | None = None
    source_said: list[SourceVisit] = []
    """Each table's rows, the newest last. Several may be of one visit."""
    tables: dict[str, list[VisitField]] = {}
    """The columns of each of those tables, by its key."""
    source_files: list[SourceFile] = []
    people: dict[str, str] = {}
    """Each participant's token, which stays theirs when their id is corrected."""
    last_number: int = 0
    """The highest that a person, a visit or a recording was ever given."""
    scales: list[Scale] = []
    item_columns: dict[str, tuple[str, int]] = {}
    """The columns that items were read from, each with its scale and the item's number, from 1."""
    uneven_columns: list[str] = []
    """Own columns that had several values at one visit, of which the first was kept."""
    column_tasks: dict[str, list[str]] = {}
    """For the other own columns of numbers: the tasks of the rows that gave them, at visits that had only one."""
    labels: Labels | None = None
    """The classes that a model learns, unless it is given another target."""
    visits: list[Visit] = []
    """By participant, and then in time."""
    visit_order: list[str] = []
    """The visits' names in time, if the user has ordered them or only the table's rows did."""
    baseline: str | None = None
    """The visit before treatment, if the user has set it."""
    spellings: dict[str, str] = {}
    """The visits' names that the user has respelled, for rows that come later."""
    corrections: list[Correction] = []
    """Those made under format 2, before there was a history."""
    excluded: list[Exclusion] = []
    notes: list[str] = []
    """Corrections and readings that the importer applied."""
    note_sources: dict[str, str] = {}
    """For each note, the key of the table that it is about."""
    assumed: dict[str, str] = {}
    """Those of the notes that rest on a convention, each with the option that would overrule it."""
    withdrawn: list[Withdrawn] = []
    history: list[Entry] = []
    """It only grows, but for the entries of a person who is erased."""
    protocol: dict[str, JsonValue] | None = None
    """The study's visits, tasks and questionnaires, as `records.protocols` describes them."""
    sittings: list[Sitting] = []
    plan: dict[str, JsonValue] | None = None
    """Its planned analysis."""
    passages: dict[str, str] = {}
    """What is read aloud, by task."""
    invented: bool = False
    """It is the example study."""
    rows_found: int = 0
    visits_found: int = 0
    created: str = Field(default_factory=workspace.now)
    erasure_mark: str = Field("", exclude=True)
    """As it stood when the cohort was opened: see `erasures.writing`."""

    @classmethod
    def from_format_1(cls, values: Values) -> Values:
        return migrations.cohort(values)

    @classmethod
    def from_format_2(cls, values: Values) -> Values:
        return migrations.cohort_of_format_2(values)

    @property
    def participants(self) -> list[str]:
        return sorted({visit.participant for visit in self.visits})

    @property
    def excluded_participants(self) -> list[str]:
        """People who are named in the source, and have no visit here."""
        return sorted({each.participant for each in self.excluded} - {"", *self.participants})

    @property
    def planned(self) -> list[PlannedVisit]:
        """Its protocol's visits, in time. The questionnaires are far larger, and are not read for this."""
        return _PLANNED_VISITS.validate_python(self.protocol.get("visits")) if self.protocol else []

    @property
    def planned_visits(self) -> list[str]:
        return [visit.name for visit in self.planned]

    @property
    def file_names(self) -> set[str]:
        return {file.name for visit in self.visits for file in visit.files}

    @property
    def tasks(self) -> list[str]:
        return sorted({task for visit in self.visits for task in visit.tasks})

    @property
    def speech_tasks(self) -> list[str]:
        return [task for task in self.tasks if task != VOWEL]

    @property
    def own_columns(self) -> list[str]:
        return list(dict.fromkeys(name for visit in self.visits for name in visit.info))

    def columns_by_task(self, column: str) -> dict[str, str]:
        """For an uneven column that was also kept for each task: by task, the own column that has its values."""
        if column not in self.uneven_columns:
            return {}
        tasks = {name: name.removeprefix(f"{column} [").removesuffix("]") for name in self.own_columns}
        return {task: name for name, task in tasks.items() if name == column_of_task(column, task)}

    @property
    def left_out_columns(self) -> list[str]:
        return self.options.leave_out if self.options else []

    @property
    def main_scale(self) -> Scale | None:
        """The one that gives the label, or else the first."""
        if self.labels and self.labels.scale:
            return self.scale(self.labels.scale)
        return self.scales[0] if self.scales else None

    def with_notes(self, notes: list[str]) -> "Cohort":
        """With just these of its notes."""
        kept = set(notes)
        assumed = {note: option for note, option in self.assumed.items() if note in kept}
        sources = {note: source for note, source in self.note_sources.items() if note in kept}
        return self.but(notes=notes, assumed=assumed, note_sources=sources)

    def numbered(self) -> "Cohort":
        """With a number for each person, visit and recording that has none."""
        numbers, visits = itertools.count(self.last_number + 1), []
        for visit in self.visits:
            if not visit.number or not all(file.number for file in visit.files):
                files = [file.but(number=file.number or next(numbers)) for file in visit.files]
                visit = visit.but(number=visit.number or next(numbers), files=files)
            visits.append(visit)
        people = {
            name: self.people.get(name) or workspace.digest(name, next(numbers))[:16] for name in self.participants
        }
        return self.but(visits=visits, people=people, last_number=next(numbers) - 1)

    def by_number(self) -> dict[int, Visit]:
        """Each visit, also by the numbers of those that were merged into it."""
        return {number: visit for visit in self.visits for number in (*visit.joined, visit.number)}

    def scale(self, name: str) -> Scale:
        """By its stored name. `cohorts.lookup` resolves one that was typed."""
        for scale in self.scales:
            if scale.name == name:
                return scale
        known = ", ".join(scale.name for scale in self.scales) or "none"
        raise TccError(f"Cohort {self.name} has no scale “{name}”. Its scales: {known}.")

    def label_of(self, visit: Visit) -> int | None:
        return self.labels.classify(visit.label, visit.scores) if self.labels else None

    def label_name(self, visit: Visit) -> str | None:
        label = self.label_of(visit)
        return self.labels[label] if self.labels and label is not None else None

    def complete_visits(self) -> list[Visit]:
        """Those with a recording and a label, or with a recording in a cohort that has no labels."""
        recorded = [visit for visit in self.visits if visit.files_in_use]
        return [visit for visit in recorded if not self.labels or self.label_of(visit) is not None]

    def mapping(self) -> list[dict[str, str | None]]:
        return [
            {"file": file.name, "participant": visit.participant, "visit": visit.visit, "task": file.task or None}
            for visit in self.visits
            for file in visit.files
        ]

    def summary(self) -> dict[str, object]:
        complete = self.complete_visits()
        return {
            "name": self.name,
            "format": self.source_format,
            "positive_label": self.labels.positive if self.labels else None,
            "negative_label": self.labels.negative if self.labels else None,
            "participants": len({visit.participant for visit in complete}),
            "visits": len(complete),
            "positive_visits": sum(self.label_of(visit) == 1 for visit in complete),
            "files": sum(len(visit.files_in_use) for visit in complete),
            "all_participants": len(self.participants),
            "all_visits": len(self.visits),
            "scales": [scale.name for scale in self.scales],
            "tasks": [task for task in self.tasks if task],
            "invented": self.invented,
            "excluded": [exclusion.model_dump(include={"item", "reason"}) for exclusion in self.excluded],
            "notes": self.notes,
            "assumed": with_options(self.assumed),
        }
