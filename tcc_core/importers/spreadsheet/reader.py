"""Any table with a folder of recordings: a clinic's spreadsheet, or an export of REDCap, Qualtrics or a form."""

import functools
import os
from pathlib import Path

from tcc_core.audio.folders import on_disk
from tcc_core.cohorts.lookup import visits_kept_apart
from tcc_core.cohorts.visit_words import find_visit, is_unscheduled
from tcc_core.errors import TccError
from tcc_core.importers import ordering
from tcc_core.importers.draft import OWN_COLUMN, Draft
from tcc_core.importers.remarks import listed
from tcc_core.importers.spreadsheet import baselines, classes, coding, columns, exports, preview_columns, renamed_visits
from tcc_core.importers.spreadsheet.context import Context
from tcc_core.importers.spreadsheet.main_scale import main_first
from tcc_core.importers.spreadsheet.paths import Folder
from tcc_core.importers.spreadsheet.recordings import Recordings
from tcc_core.importers.spreadsheet.rows import VisitRows
from tcc_core.importers.spreadsheet.scales import find_scales
from tcc_core.importers.spreadsheet.shapes import long_table
from tcc_core.importers.spreadsheet.sheets import open_sheets
from tcc_core.importers.spreadsheet.visit_column import numbered_order
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import ImportOptions
from tcc_core.records.scales import Labels
from tcc_core.records.visits import Visit
from tcc_core.tables.table import Row


class Reader:
    """Making one reads the table and settles its columns. `read` then gives out the recordings."""

    def __init__(self, path: Path, options: ImportOptions, stored: Cohort | None = None, adds: bool = False) -> None:
        """`stored` is the cohort that it replaces or `adds` to. When adding, the table need not repeat its visits."""
        self.path, self.stored = path, stored
        self.earlier = [visit.with_files([]) for visit in stored.visits] if stored and adds else []
        self.context = Context(options, self.earlier)
        self.folder_at = functools.cache(Folder)
        self.proposed: list[Row] = []
        sheets = open_sheets(path, self.context)
        for title, sheet in sheets.items():
            sheets[title], proposed = preview_columns.without_proposals(sheet)
            self.proposed += proposed
        table = long_table(sheets, self.context, lambda: self.folder_at(self._given_root() or path.parent).audio)
        self.options, self.remarks = self.context.options, self.context.remarks
        self.roles = columns.recognise(table, self.options.columns)
        stored_names = dict.fromkeys(
            [*(each.visit for each in self.earlier), *(visits_kept_apart(stored) if stored else [])]
        )
        self.table = exports.with_arms_apart(table, self.roles, stored_names, self.remarks)
        self.arm_column = None if self.table is table else self.table.columns[-1]
        self.classes = classes.find_classes(self.table, self.roles.get("label"), self.options)
        if self.classes is None:
            self.roles.pop("label", None)
        main = stored.main_scale.name if stored and adds and stored.main_scale else None
        self.scales = main_first(*find_scales(self.table, self.context, self.classes is not None), self.context, main)
        for source in self.scales:
            coding.settle(source, self.context)
        self.folder = self.folder_at(self._root())
        self.folder.has_moved = stored is not None and stored.root == self.options.audio
        scales = [source.scale for source in self.scales]
        self.draft = Draft("table", self.folder.root, self._labels(), scales, self.remarks)
        self.rows = VisitRows(self.table, self.roles, self.scales, self.classes, self.options, self.draft, stored_names)

    def _given_root(self) -> Path | None:
        root = on_disk(Path(self.context.options.audio)) if self.context.options.audio else None
        if root and not root.is_dir():
            raise TccError(f"{root} is not a folder.")
        return root

    def _root(self) -> Path:
        """A table of full paths may be saved anywhere, so its own folder says nothing."""
        if root := self._given_root():
            return root
        typed = [*(row[self.roles.get("path")] for row in self.table.rows), *(row["path"] for row in self.proposed)]
        paths = [on_disk(Path(text)) for text in typed if text]
        if paths and all(path.is_absolute() and path.anchor == paths[0].anchor for path in paths):
            common = Path(os.path.commonpath([path.parent for path in paths]))
            if common.is_dir() and len(common.parts) > 2 and not common.is_relative_to(self.path.parent):
                return common
        return self.path.parent

    def _labels(self) -> Labels | None:
        main = self.scales[0].scale if self.scales else None
        for source in self.scales:
            self.remarks.note(source.describe())
        if self.classes:
            if main and main.cutoff is not None:
                classes.check_is_meant(self.classes, self.options, main.cutoff)
            # New rows of one class do not show the other's name.
            stored = self.stored.labels if self.stored and self.earlier else None
            labels = stored if stored and not stored.scale and not self.options.positive else self.classes.labels
            self.remarks.note(
                f"The label comes from column “{self.classes.column}”, with “{labels.positive}” as positive "
                f"and “{labels.negative}” as negative."
            )
            return self.classes.labels
        if main and main.cutoff is not None:
            return main.labels()
        if self.options.cutoff is not None:
            raise TccError(
                f"{self.path.name} has no score column for the cut-off: name one of its columns "
                f"({listed(self.table.columns, 20)})",
                option="--scale NAME=COLUMN or --items NAME=COLUMN,COLUMN,...",
            )
        return None

    def _column_uses(self) -> dict[str, str]:
        uses = dict.fromkeys(self.table.columns, OWN_COLUMN)
        uses |= {column: role for role, column in self.roles.items()}
        for source in reversed(self.scales):
            name = source.scale.name
            uses |= {column: f"{name}, item {place + 1}" for place, column in source.item_columns}
            if source.total:
                uses[source.total] = f"{name} total"
            if source.status:
                uses[source.status] = "whether the form was finished"
        return uses

    def _rename_stored(self, visits: list[Visit]) -> None:
        if not (self.stored and self.earlier):
            return
        if self.arm_column:
            renamings = renamed_visits.without_arms(self.stored, self.arm_column)
        else:
            renamings = renamed_visits.by_own_column(self.stored, self.roles.get("visit", ""))
        self.stored = renamed_visits.renamed(
            self.stored, renamings or renamed_visits.as_first_visits(self.stored, visits)
        )
        self.earlier = [visit.with_files([]) for visit in self.stored.visits]
        self.draft.added_to = self.stored

    def _with_numbered_order(self) -> ImportOptions:
        """Numbers settle the order, unless the user has, or the cohort has visits that this table lacks."""
        order = numbered_order(self.table, self.roles)
        is_open = not self.options.visit_order and not (self.stored and self.stored.visit_order)
        is_whole = all(is_unscheduled(visit.visit) or find_visit(visit.visit, order) for visit in self.earlier)
        return self.options.but(visit_order=order) if is_open and is_whole else self.options

    def read(self) -> Draft:
        known_uneven = self.stored.uneven_columns if self.stored and self.earlier else []
        draft, visits, baseline = self.draft, self.rows.records(known_uneven), None
        self._rename_stored(visits)
        if self.rows.date_order:
            self.context.remember(dates=self.rows.date_order)
        if "visit" in self.roles or len(visits) > len({visit.participant for visit in visits}):
            visits, baseline = baselines.with_baselines(visits, draft.scales, self.roles.get("baseline"), self.context)
        ordering.settle(
            draft, visits, self.stored, self.earlier, self._with_numbered_order(), self.rows.events, baseline
        )
        draft.awaits_scores = not any(visit.is_rated for visit in self.rows.visits)
        Recordings(self.rows, self.options, self.folder, self.folder_at(self.path.parent)).add(
            visits, self.earlier, self.proposed
        )
        draft.column_uses, draft.settled = self._column_uses(), self.context.settled
        draft.item_columns = {
            parts[0]: (source.scale.name, number)
            for source in self.scales
            for number, parts in enumerate(source.items, 1)
            if len(parts) == 1
        }
        draft.rows_found = len({(row.sheet, row.number) for row in self.table.rows})
        draft.visits_found = len(visits)
        return draft
