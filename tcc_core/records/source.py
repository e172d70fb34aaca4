"""What a cohort's source said when it was last read. Adding compares that with the source now, and with the cohort."""

from collections.abc import Iterable
from typing import Any

from pydantic import JsonValue

from tcc_core import workspace
from tcc_core.records.base import Record
from tcc_core.records.recordings import AudioFile, AudioStats
from tcc_core.records.visits import Field, Place, VisitValues

FOLLOW_THE_TOTAL = ("items", "prorated")


def source_key(path: str | None) -> str:
    """Tells one table from another without its name, which may be a person's."""
    return workspace.digest(path)[:8]


def selection_of(file: AudioFile) -> dict[str, JsonValue]:
    """What a source can say of a recording, besides whose it is."""
    turns = file.turns_in_use
    return {
        "task": file.task,
        "channel": file.channel,
        "track": file.track,
        "turns": workspace.digest(turns.timeline, turns.participant) if turns else None,
    }


class SourceVisit(VisitValues):
    """A row, under the source's own id. Its `number` is that of the visit it gave, which may since be removed."""

    source: str = ""
    unknown: list[Field] = []
    """Values of which it is not known what the source had, as those that were corrected under format 2."""
    outdated: list[Field] = []
    """Values for which another table has since given another, or none."""
    refused: list[Field] = []
    """Values or blanks that the user turned down for another table's. They are not asked about until they change."""
    is_explained: bool = False
    """It has a fault that is listed, so its want of a label need not be."""
    declined: str = ""
    """The `mark` of a row that stays out, or the key of a question on the row's absence. Neither is asked again."""
    is_superseded: bool = False
    """A later table has given the visit again, with all of this one's columns."""
    is_erased: bool = False
    """Its visit was given to someone who was then erased. It keeps no values, and only holds the row out."""

    def mark(self) -> str:
        """It changes with the row's date or ratings."""
        return workspace.digest(self.date, self.label, self.scores)[:8]


def stated(visit: VisitValues) -> dict[Field, Any]:
    """The values that are merged one by one."""
    return {field: value for field, value in visit.values().items() if field.kind not in FOLLOW_THE_TOTAL}


def last_word(rows: Iterable[SourceVisit]) -> dict[Field, Any]:
    """What the tables last gave for one visit. Where the visit has something else, the user chose that."""
    return {field: value for said in rows for field, value in stated(said).items() if field not in said.outdated}


class SourceFile(Record):
    """A recording as the source gave it. If the cohort lacks its `number`, it was refused or removed by hand."""

    number: int
    path: str
    member: str | None = None
    place: Place
    """As the source names the participant and the visit."""
    visit: int
    """The number of the visit that this meant."""
    source: str = ""
    selection: dict[str, JsonValue] = {}
    """What format 2 did not keep is left out."""
    sha256: str = ""
    stamp: tuple[int, ...] = ()
    is_refused: bool = False
    fault: str | None = None
    """Why it could not be used, if trying again would give the same."""
    stats: AudioStats | None = None
    """Of one that was refused as a repeat of another."""
    declined: str = ""
    is_erased: bool = False
    """As a row's. It keeps no name."""

    @property
    def name(self) -> str:
        return f"{self.path}/{self.member}" if self.member else self.path
