"""What importers fill in as they go, before any audio is decoded."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tcc_core.audio import folders
from tcc_core.errors import Question, TccError, describe
from tcc_core.importers.remarks import Remarks
from tcc_core.records.cohorts import Cohort, Exclusion
from tcc_core.records.importing import ImportOptions
from tcc_core.records.scales import Labels, Scale
from tcc_core.records.visits import CLASS, DATE, Field, Place, Visit

OWN_COLUMN = "kept as your own column"


class Match(NamedTuple):
    """Whose recording a file is. With a doubt, that is only a proposal, and the file is not imported."""

    file: str
    participant: str = ""
    visit: str = ""
    task: str = ""
    doubt: str | None = None
    is_settled: bool = False
    """The user has decided."""


class UnknownWord(NamedTuple):
    """A word that keeps files doubtful, until the user says what it means."""

    word: str
    files: list[str]
    is_before_a_number: bool = False
    """The number is taken for a recorder's counter. Ignoring the word lets it be an id."""


class Draft:
    def __init__(
        self,
        source_format: str,
        root: Path,
        labels: Labels | None,
        scales: Sequence[Scale] = (),
        remarks: Remarks | None = None,
    ) -> None:
        self.source_format, self.root, self.labels, self.scales = source_format, root, labels, list(scales)
        self.visits: list[Visit] = []
        self.without_row: set[Place] = set()
        self.explained: set[Place] = set()
        self.names_files = False
        """It has a path column."""
        self.doubtful: list[Match] = []
        self.excluded: list[Exclusion] = []
        self.remarks = remarks or Remarks()
        self.unknown_words: list[UnknownWord] = []
        self.visit_order: list[str] = []
        self.baseline: str | None = None
        self.added_to: Cohort | None = None
        """The stored cohort, with its visits under the names that this source shows them to have."""
        self.awaits_recordings = self.awaits_scores = False
        """The study has none yet, which is no fault of any one visit."""
        self.column_uses: dict[str, str] = {}
        """What became of each of a table's columns."""
        self.item_columns: dict[str, tuple[str, int]] = {}
        self.uneven_columns: list[str] = []
        self.column_tasks: dict[str, list[str]] = {}
        self.rows_found = self.visits_found = 0
        self.settled = ImportOptions()
        """What the data showed, and later rows of the same study need not show again."""

    def note(self, text: str) -> None:
        self.remarks.note(text)

    def exclude(self, item: str, reason: str, participant: str = "") -> None:
        self.excluded.append(Exclusion(item=item, reason=reason, participant=participant))

    @contextlib.contextmanager
    def excluding(self, item: str, participant: str = "") -> Iterator[None]:
        """A refusal inside costs only this item. A question is about them all, and is asked once."""
        try:
            yield
        except Question:
            raise
        except TccError as error:
            self.exclude(item, describe(error), participant)

    def relative(self, path: Path) -> str:
        return folders.relative(path, self.root)

    def add(self, visit: Visit, has_row: bool = True, is_explained: bool = False) -> None:
        """One that has no row only holds recordings. `is_explained` says that a fault in its row has been listed."""
        self.visits.append(visit.but(info={name: text for name, text in visit.info.items() if text}))
        if not has_row:
            self.without_row.add(visit.id)
        if is_explained:
            self.explained.add(visit.id)

    def fields(self) -> set[Field]:
        """Those that the source has a column for."""
        names = {*self.column_uses, *self.column_uses.values()}
        fields = {Field("total", scale.name) for scale in self.scales} | {Field("column", name) for name in names}
        return fields | {
            field for role, field in (("date", DATE), ("label", CLASS)) if role in self.column_uses.values()
        }

    def counted(self, rows_found: int, visits_found: int) -> "Draft":
        self.rows_found, self.visits_found = rows_found, visits_found
        return self

    def cohort(self) -> Cohort:
        """Its visits are in the order of their rows."""
        return Cohort(
            source_format=self.source_format,
            root=folders.storable(str(self.root.resolve())),
            visits=self.visits,
            labels=self.labels,
            scales=self.scales,
            item_columns=self.item_columns,
            uneven_columns=self.uneven_columns,
            column_tasks=self.column_tasks,
            excluded=self.excluded,
            notes=list(self.remarks.notes),
            assumed={each.sentence: each.option or "" for each in self.remarks.assumed},
            visit_order=self.visit_order,
            baseline=self.baseline,
            rows_found=self.rows_found,
            visits_found=self.visits_found,
        )
