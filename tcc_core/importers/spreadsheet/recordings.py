"""Giving a table's visits their recordings: by its path column, by the files' names, or as the user has settled."""

import contextlib
from collections import defaultdict

from tcc_core import names
from tcc_core.cohorts.tasks import task_name
from tcc_core.cohorts.visit_words import find_visit
from tcc_core.errors import Choice, TccError
from tcc_core.importers.draft import Match
from tcc_core.importers.remarks import listed
from tcc_core.importers.spreadsheet import preview_columns
from tcc_core.importers.spreadsheet.matching import Matcher
from tcc_core.importers.spreadsheet.paths import Folder
from tcc_core.importers.spreadsheet.rows import VisitRows
from tcc_core.importers.spreadsheet.selection import Selector
from tcc_core.records.importing import ImportOptions
from tcc_core.records.visits import Place, Visit
from tcc_core.tables.table import Row

_NO_ROW = Row(0, {})


class Recordings:
    def __init__(self, rows: VisitRows, options: ImportOptions, audio: Folder, beside_table: Folder) -> None:
        self.rows, self.draft, self.options, self.folder = rows, rows.draft, options, audio
        self.selector = Selector(self.draft, options, audio, beside_table)

    def _by_path(self, matcher: Matcher, proposed: list[Row]) -> list[tuple[Match, Row]]:
        found = []
        for visit in self.rows.visits:
            for row in (row for row in visit.rows if self.rows.cell(row, "path")):
                try:
                    paths = self.folder.resolve(self.rows.cell(row, "path"))
                except TccError as error:
                    self.rows.exclude(row, str(error))
                    continue
                for path in paths:
                    has_tasks = "task" in self.rows.roles
                    task = task_name(self.rows.spelled(row, "task")) if has_tasks else matcher.task_of(path)
                    found.append((Match(path, visit.participant, visit.name, task), row))
        for row in proposed:
            with contextlib.suppress(TccError):  # it is gone, and was never imported
                found.append((preview_columns.match_of(row, self.folder.resolve(row["path"])[0]), _NO_ROW))
        named = {match.file for match, _ in found}
        unnamed = [path for path in self.folder.audio if path not in named]
        return found + [(Match(path, doubt="No usable row of the table names it."), _NO_ROW) for path in unnamed]

    def _by_name(self, matcher: Matcher) -> list[tuple[Match, Row]]:
        rows_of = {(visit.participant, visit.name): visit.rows for visit in self.rows.visits}
        found = []
        for match in matcher.match():
            by_task = {
                task_name(self.rows.spelled(row, "task")): row
                for row in reversed(rows_of.get((match.participant, match.visit), [_NO_ROW]))
            }
            if not match.task and len(by_task) == 1:
                match = match._replace(task=min(by_task))
            elif not match.task and not match.doubt:
                match = match._replace(doubt=f"Its name does not say which task it is ({', '.join(by_task)}).")
            found.append((match, by_task.get(match.task) or by_task.get("", _NO_ROW)))
        if passed_over := sorted(matcher.passed_over):
            self.draft.remarks.assume(
                f"Every file's name has {listed([f'“{word}”' for word in passed_over])}, "
                "which is taken to say nothing of its visit or task",
                "--word WORD=MEANING",
                [
                    Choice("It says nothing", {}),
                    *(Choice(f"“{word}” is the task", {"words": {word: f"task:{word}"}}) for word in passed_over),
                    *(Choice(f"“{word}” is another visit", {"words": {word: f"visit:{word}"}}) for word in passed_over),
                ],
            )
        return found

    def _settled(self, match: Match, spelling: dict[str, str], visits: dict[str, list[str]], every: list[str]) -> Match:
        """As the user has assigned it, in the table's own spelling. `visits` has each person's, and `every` all."""
        if (chosen := self.options.assignments.get(match.file)) is None:
            return match
        if not chosen.participant:
            return Match(match.file, doubt="It was left out by hand.", is_settled=True)
        participant = spelling.get(names.id_key(chosen.participant)) or spelling.get(
            names.look_alike(chosen.participant), chosen.participant
        )
        own = visits.get(participant, [])
        name = chosen.visit and (find_visit(chosen.visit, own) or find_visit(chosen.visit, every) or chosen.visit)
        if not name and len(own) != 1:
            return Match(match.file, participant, "", chosen.task, f"Say which visit of {participant} it is.")
        return Match(match.file, participant, name or own[0], task_name(chosen.task), is_settled=True)

    def _matches(self, visits: list[Visit], proposed: list[Row]) -> dict[Place, list[tuple[Match, Row]]]:
        """Those that are sure, by visit. The draft gets the others."""
        labels = self.draft.labels
        by_path = "path" in self.rows.roles or proposed
        self.draft.names_files = bool(by_path)
        matcher = Matcher(
            [] if by_path else self.folder.audio,
            visits,
            self.rows.names_visits,
            {task_name(self.rows.spelled(row, "task")) for row in self.rows.table.rows},
            {0: labels.negative, 1: labels.positive} if labels and self.rows.classes else {},
            self.options.words,
        )
        of_person = defaultdict(list)
        for visit in visits:
            of_person[visit.participant].append(visit.visit)
        every = list(dict.fromkeys(visit.visit for visit in visits))
        spelling = {spell(person): person for person in of_person for spell in (names.look_alike, names.id_key)}
        matches = defaultdict(list)
        for match, row in self._by_path(matcher, proposed) if by_path else self._by_name(matcher):
            match = self._settled(match, spelling, of_person, every)
            if match.doubt:
                self.draft.doubtful.append(match)
            else:
                matches[match.participant, match.visit].append((match, row))
        self.draft.unknown_words = matcher.unknown_words
        return matches

    def add(self, visits: list[Visit], earlier: list[Visit], proposed: list[Row]) -> None:
        """Puts the table's visits in the draft. A file may also be of an `earlier` one, which the table lacks."""
        own = {visit.id: visit for visit in visits}
        known = {visit.id: visit for visit in earlier} | own
        matches = self._matches(list(known.values()), proposed)
        self.draft.awaits_recordings = not matches and not self.rows.table.texts(self.rows.roles.get("path"))
        from_rows = {(visit.participant, visit.name): visit for visit in self.rows.visits}
        for place in dict.fromkeys([*own, *matches]):
            read = from_rows.get(place)
            if read and read.conflict:
                continue
            files = []
            for match, row in matches.get(place, []):
                with self.draft.excluding(match.file, match.participant):
                    given = {role: self.rows.cell(row, role) for role in ("turns", "speaker", "channel", "track")}
                    files.append(
                        self.selector.file(match.file, match.task or task_name(self.options.task or ""), given)
                    )
            if place in own:
                self.draft.add(own[place].with_files(files), is_explained=bool(read and read.is_explained))
            else:
                self.draft.add(Visit(participant=place[0], visit=place[1], files=files), has_row=False)
        self.selector.sum_up()
