"""Any table with a folder of recordings: a clinic's spreadsheet, or an export of REDCap, Qualtrics or a form."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from tcc_core import names
from tcc_core.audio.folders import on_disk
from tcc_core.cohorts.tasks import task_name
from tcc_core.errors import TccError
from tcc_core.importers.draft import Draft, Match
from tcc_core.importers.spreadsheet import classes, columns, shapes
from tcc_core.importers.spreadsheet.matching import Matcher
from tcc_core.importers.spreadsheet.paths import Folder
from tcc_core.importers.spreadsheet.rows import VisitRows
from tcc_core.importers.spreadsheet.scales import find_scales
from tcc_core.importers.spreadsheet.selection import Selector
from tcc_core.records.importing import ImportOptions
from tcc_core.records.scales import Labels
from tcc_core.records.visits import Visit
from tcc_core.tables.table import Row

_NO_ROW = Row(0, {})


class Reader:
    """Making one reads the table and settles its columns. `read` then gives out the recordings."""

    def __init__(
        self, path: Path, options: ImportOptions, stored: Sequence[Visit] = (), apart: Sequence[str] = ()
    ) -> None:
        """A file may also be of one of the `stored` visits, which this table need not repeat.

        The visits' names in `apart` stay as they are, though they are spellings of one.
        """
        self.path, self.stored = path, stored
        self.table, self.options = shapes.long_table(shapes.open_sheets(path, options), options)
        self.roles = columns.recognise(self.table, self.options.columns)
        if "participant" not in self.roles:
            raise TccError(
                f"{path.name} has no participant column: name one of its columns "
                f"({', '.join(self.table.columns[:20])})",
                option="--column participant=NAME",
            )
        self.notes = list(self.table.notes)
        self.classes = classes.find_classes(self.table, self.roles.get("label"), self.options)
        if self.classes is None:
            self.roles.pop("label", None)
        self.scales = find_scales(self.table, self.options, self.classes is not None, self.notes)
        self.folder = Folder(self._root())
        self.draft = Draft("table", self.folder.root, self._labels(), [source.scale for source in self.scales])
        for note in self.notes:
            self.draft.note(note)
        stored_names = [*(visit.visit for visit in stored), *apart]
        self.rows = VisitRows(
            self.table, self.roles, self.scales, self.classes, self.options.dates, self.draft, stored_names
        )

    def _root(self) -> Path:
        """A table of full paths may be saved anywhere, so its own folder says nothing."""
        if self.options.audio:
            if not (root := on_disk(Path(self.options.audio))).is_dir():
                raise TccError(f"{root} is not a folder.")
            return root
        paths = [on_disk(Path(typed)) for row in self.table.rows if (typed := row[self.roles.get("path")])]
        if paths and all(path.is_absolute() and path.anchor == paths[0].anchor for path in paths):
            common = Path(os.path.commonpath([path.parent for path in paths]))
            if common.is_dir() and len(common.parts) > 2 and not common.is_relative_to(self.path.parent):
                return common
        return self.path.parent

    def _labels(self) -> Labels | None:
        main = self.scales[0].scale if self.scales else None
        self.notes += [source.describe() for source in self.scales]
        if self.classes:
            if main and main.cutoff is not None:
                classes.check_is_meant(self.classes, self.options, main.cutoff)
            labels = self.classes.labels
            self.notes.append(
                f"The label comes from column “{self.classes.column}”, with “{labels.positive}” as positive "
                f"and “{labels.negative}” as negative."
            )
            return labels
        if main and main.cutoff is not None:
            self.notes.append(f"The label is “{main.labels().positive}”.")
            return main.labels()
        if self.options.cutoff is not None:
            raise TccError(
                f"{self.path.name} has no score column for the cut-off: name one of its columns "
                f"({', '.join(self.table.columns[:20])})",
                option="--scale NAME=COLUMN or --items NAME=COLUMN,COLUMN,...",
            )
        self.notes.append("No class, and no scale with a cut-off, was found. The visits have no label.")
        return None

    def _column_uses(self) -> dict[str, str]:
        uses = dict.fromkeys(self.table.columns, "kept as your own column")
        uses |= {column: role for role, column in self.roles.items()}
        for source in self.scales:
            name = source.scale.name
            uses |= {item: f"{name}, item {number}" for number, item in enumerate(source.items, 1)}
            if source.only_where:
                uses |= {source.only_where[0]: "the scale's name", source.total or "": "the scale's total"}
            elif source.total:
                uses[source.total] = f"{name} total"
            if source.status:
                uses[source.status] = "whether the form was finished"
        return uses

    def _by_path(self, matcher: Matcher) -> list[tuple[Match, Row]]:
        found = []
        for visit in self.rows.visits:
            for row in (row for row in visit.rows if self.rows.cell(row, "path")):
                try:
                    paths = self.folder.resolve(self.rows.cell(row, "path"))
                except TccError as error:
                    self.rows.exclude(row, str(error))
                    continue
                for path in paths:
                    task = task_name(self.rows.spelled(row, "task")) if "task" in self.roles else matcher.task_of(path)
                    found.append((Match(path, visit.participant, visit.name, task), row))
        named = {match.file for match, _ in found}
        unnamed = [path for path in self.folder.audio if path not in named]
        return found + [(Match(path, doubt="No usable row of the table names it."), _NO_ROW) for path in unnamed]

    def _by_name(self, matcher: Matcher) -> list[tuple[Match, Row]]:
        rows_of = {(visit.participant, visit.name): visit.rows for visit in self.rows.visits}
        found = []
        for match in matcher.match(self.folder.audio):
            by_task = {
                task_name(self.rows.spelled(row, "task")): row
                for row in reversed(rows_of.get((match.participant, match.visit), [_NO_ROW]))
            }
            if not match.task and len(by_task) == 1:
                match = match._replace(task=min(by_task))
            elif not match.task and not match.doubt:
                match = match._replace(doubt=f"Its name does not say which task it is ({', '.join(by_task)}).")
            found.append((match, by_task.get(match.task) or by_task.get("", _NO_ROW)))
        return found

    def _settled(self, match: Match, spelling: dict[str, str], visits: dict[tuple[str, str], Visit]) -> Match:
        """As the user has assigned it, in the table's own spelling."""
        if (chosen := self.options.assignments.get(match.file)) is None:
            return match
        if not chosen.participant:
            return Match(match.file, doubt="It was left out by hand.", is_settled=True)
        participant = spelling.get(names.id_key(chosen.participant)) or spelling.get(
            names.look_alike(chosen.participant), chosen.participant
        )
        own = [name for person, name in visits if person == participant]
        name = names.find(chosen.visit, own) or names.find(chosen.visit, [name for _, name in visits]) or chosen.visit
        if not name and len(own) != 1:
            return Match(match.file, participant, "", chosen.task, f"Say which visit of {participant} it is.")
        return Match(match.file, participant, name or own[0], task_name(chosen.task), is_settled=True)

    def _note_joined_files(self) -> None:
        joined = [
            part for visit in self.draft.visits for task in visit.tasks if len((part := visit.of_task(task)).files) > 1
        ]
        if joined:
            self.draft.note(
                f"{len(joined)} visit(s) have several files that are joined, such as "
                f"{' and '.join(file.path for file in joined[0].files[:4])}. If those are copies of one recording, "
                "or different people or days, keep only the right ones."
            )

    def _add_visits(
        self, visits: dict[tuple[str, str], Visit], matches: dict[tuple[str, str], list[tuple[Match, Row]]]
    ) -> None:
        selector = Selector(self.draft, self.options, self.folder, Folder(self.path.parent))
        from_table = {(visit.participant, visit.name): visit for visit in self.rows.visits}
        for place in from_table | matches:
            read = from_table.get(place)
            if read and read.conflict:
                continue
            files = []
            for match, row in matches.get(place, []):
                with self.draft.excluding(match.file, match.participant):
                    given = {role: self.rows.cell(row, role) for role in ("turns", "speaker", "channel", "track")}
                    files.append(selector.file(match.file, match.task or task_name(self.options.task or ""), given))
            visit = visits.get(place, Visit(participant=place[0], visit=place[1])).with_files(files)
            self.draft.add(visit, is_explained=bool(read and read.is_explained))
        selector.sum_up()

    def read(self) -> Draft:
        visits = {visit.id: visit for visit in [*self.stored, *self.rows.records()]}
        labels = self.draft.labels
        matcher = Matcher(
            list(visits.values()),
            self.rows.names_visits,
            {task_name(self.rows.spelled(row, "task")) for row in self.table.rows},
            {0: labels.negative, 1: labels.positive} if labels and self.classes else {},
        )
        spelling = {spell(person): person for person, _ in visits for spell in (names.look_alike, names.id_key)}
        matches = defaultdict(list)
        for match, row in self._by_path(matcher) if "path" in self.roles else self._by_name(matcher):
            match = self._settled(match, spelling, visits)
            if match.doubt:
                self.draft.doubtful.append(match)
            else:
                matches[match.participant, match.visit].append((match, row))
        self._add_visits(visits, matches)
        self._note_joined_files()
        self.draft.column_uses = self._column_uses()
        self.draft.rows_found = len({(row.sheet, row.number) for row in self.table.rows})
        self.draft.visits_found = len(self.rows.visits)
        self.draft.has_codes_from_zero = any(source.items and not source.code_offset for source in self.scales)
        return self.draft
