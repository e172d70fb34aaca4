"""What a source says now."""

from dataclasses import dataclass
from typing import NamedTuple

from tcc_core.records.recordings import AudioFile
from tcc_core.records.source import SourceVisit
from tcc_core.records.visits import Field, Place


class Offered(NamedTuple):
    file: AudioFile
    """With its hash, unless the cohort is new or the file cannot be read."""
    place: Place | None
    """None for a file that lies there, and that the source gives to nobody."""
    stamp: tuple[int, ...] = ()
    is_turned_down: bool = False
    """The user has just said that it is to be left out."""


@dataclass(frozen=True)
class Offer:
    source: str
    rows: list[SourceVisit]
    files: list[Offered]
    fields: set[Field]
    """Those that it has a column for. Where such a cell is empty, that says something."""
    names_files: bool
    """It has a path column, so a file that it leaves out is not merely in doubt."""
    replaces: bool
    """It is all there is, and not an addition."""
