"""A table of numbers that another tool computed for a cohort's visits: features, or predictions."""

import math
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePosixPath

import pandas as pd

from tcc_core import names
from tcc_core.cohorts.tasks import task_name
from tcc_core.cohorts.visit_words import sign_of, time_point
from tcc_core.errors import TccError
from tcc_core.importers.spreadsheet import columns as roles_of
from tcc_core.importers.spreadsheet.people import participant_column
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import VOWEL, AudioFile
from tcc_core.records.visits import Visit
from tcc_core.tables import cells
from tcc_core.tables.reading import TableSource, read_table
from tcc_core.tables.table import Row, Table

VisitId = tuple[str, str]
_MOST_FOLDS = 10
_MISSING_CODES = (-9999, -999, -99, 999, 9999)


@dataclass(frozen=True)
class MatchedRows:
    table: Table
    roles: dict[str, str]
    rows: dict[VisitId, list[Row]]
    """A visit has several only if they are of different files or tasks."""
    warnings: list[str]
    """They name nobody, since reports show them."""

    def _number(self, row: Row, column: str) -> float:
        if cells.is_missing(row[column]):
            return math.nan
        if (value := cells.number(row[column])) is None:
            raise TccError(f"In {self.table.name}, {row.place}, “{row[column]}” under “{column}” is not a number.")
        return value

    def means(self, columns: list[str]) -> pd.DataFrame:
        """A row for each visit."""
        places = [(visit_id, row) for visit_id, rows in self.rows.items() for row in rows]
        index = pd.MultiIndex.from_tuples([visit_id for visit_id, _ in places])
        values = pd.DataFrame([[self._number(row, name) for name in columns] for _, row in places], index, columns)
        for name, column in values.items():
            coded, rest = column[column.isin(_MISSING_CODES)], column[~column.isin(_MISSING_CODES)].dropna()
            if len(coded) and len(rest) and (coded - rest.mean()).abs().max() > 3 * (rest.max() - rest.min()):
                raise TccError(
                    f"In {self.table.name}, {coded.iloc[0]:g} under “{name}” looks like a code for a missing value: "
                    "leave such cells empty."
                )
        return values.groupby(level=[0, 1]).mean()

    def folds(self, visit_ids: list[VisitId]) -> list[str]:
        """Numbered afresh, since a fold may be named after a person. Many small folds count as one."""
        given = [self.rows[visit_id][0][self.roles.get("fold")] for visit_id in visit_ids]
        names = sorted(set(given), key=lambda name: (len(name), name))
        people = len({participant for participant, _ in visit_ids})
        if not 1 < len(names) <= min(_MOST_FOLDS, people // 2):
            return ["external"] * len(given)
        return [str(names.index(name) + 1) for name in given]


def _only(candidates: list[Visit], row: Row, table: Table, remedy: str) -> Visit | None:
    if len(candidates) > 1:
        raise TccError(f"In {table.name}, {row.place} fits {len(candidates)} visits of the cohort: {remedy}.")
    return candidates[0] if candidates else None


def _path_parts(path: str) -> tuple[str, ...]:
    """From the name without its extension outwards."""
    place = PurePosixPath(path.replace("\\", "/").casefold())
    return place.stem, *(folder for folder in reversed(place.parent.parts) if folder != "..")


def _is_same_file(path: str, file: AudioFile) -> bool:
    """One path may have more folders in front, but none that contradicts the other."""
    return all(a == b for a, b in zip(_path_parts(path), _path_parts(file.name), strict=False))


def _may_mean(name: str, visit_name: str, is_known: bool) -> bool:
    """As wk6 means “Week 6”, while “Day 7” never means “Day -7”. Nor does “Day-7”, if it `is_known` as a visit."""
    signs = {sign_of(name), sign_of(visit_name)}
    is_opposite = signs == {"minus", "plus"} or (is_known and signs == {"unclear", "plus"})
    return not is_opposite and time_point(names.words(name)) == time_point(names.words(visit_name))


class _Finder:
    def __init__(self, cohort: Cohort) -> None:
        self.visit_names = dict.fromkeys(visit.visit for visit in cohort.visits)
        self.by_person: dict[str, list[Visit]] = defaultdict(list)
        self.by_stem: dict[str, list[Visit]] = defaultdict(list)
        for visit in cohort.visits:
            self.by_person[names.look_alike(visit.participant)].append(visit)
            for file in visit.files:
                self.by_stem[_path_parts(file.name)[0]].append(visit.with_files([file]))

    def by_id(self, table: Table, row: Row, roles: dict[str, str]) -> Visit | None:
        """A program that takes ids or visits for numbers writes 1 as 1.0."""
        person, name = (re.sub(r"^(\d+)\.0+$", r"\1", row[roles.get(role)]) for role in ("participant", "visit"))
        alike = self.by_person.get(names.look_alike(person), [])
        visits = [visit for visit in alike if visit.participant == person] or alike
        if name:
            found = names.find(name, self.visit_names)
            same_name = [visit for visit in visits if visit.visit == found]
            visits = same_name or [visit for visit in visits if _may_mean(found or name, visit.visit, bool(found))]
        return _only(visits, row, table, "give each row its visit's name, in a column named visit")

    def by_path(self, table: Table, row: Row, roles: dict[str, str]) -> Visit | None:
        """With that file alone."""
        path = row[roles["path"]]
        found = [visit for visit in self.by_stem.get(_path_parts(path)[0], []) if _is_same_file(path, visit.files[0])]
        return _only(found, row, table, "give its file's folder too")


def _part_of(visit: Visit, table: Table, row: Row, roles: dict[str, str]) -> tuple[str, str]:
    """The task and the file that a row is of. Both are empty for a row of the whole visit."""
    task, path = row[roles.get("task")], row[roles.get("path")]
    if path and (file := next((file for file in visit.files if _is_same_file(path, file)), None)):
        return names.name_key(file.task or task_name(task)), file.name
    if path and not task and len(visit.tasks) > 1:
        raise TccError(
            f"In {table.name}, {row.place} names a file that {visit.name} lacks, so its task is not known: "
            "correct the file's name, or add a column named task."
        )
    return names.name_key(task_name(task)), path


def _is_excluded(visit: Visit, task: str, file_name: str) -> bool:
    """Whether all the recordings that a row is of are."""
    of_task = [file for file in visit.files if names.name_key(file.task) == task]
    files = [file for file in visit.files if file.name == file_name] or of_task
    return bool(files) and all(file.exclusion for file in files)


def read(source: TableSource, known: Collection[str]) -> Table:
    """`known` has further names by which its header can be told."""
    return read_table(source, lambda name: roles_of.is_known(name) or names.vocabulary(name) in known)


def match_rows(source: TableSource, cohort: Cohort, task: str | None, known: Collection[str] = ()) -> MatchedRows:
    """Rows name a participant and visit, or a file. Vowels, other tasks and excluded files are passed over."""
    table = read(source, known)
    roles, finder = roles_of.recognise(table, {"participant": participant_column(table) or ""}), _Finder(cohort)
    names_people = "participant" in roles and ("visit" in roles or "path" not in roles)
    if not names_people and "path" not in roles:
        raise TccError(f"{table.name} needs a column named participant, or one named file.")
    found: dict[VisitId, dict[tuple[str, str], Row]] = defaultdict(dict)
    unknown = 0
    for row in table.rows:
        if row.fault:
            raise TccError(f"{table.name}, {row.place}, cannot be read. {row.fault}")
        if (visit := (finder.by_id if names_people else finder.by_path)(table, row, roles)) is None:
            unknown += 1
            continue
        own_task, own_file = part = _part_of(visit, table, row, roles)
        if (
            _is_excluded(visit, own_task, own_file)
            or own_task == VOWEL
            or (task and own_task not in ("", names.name_key(task)))
        ):
            continue
        if part in found[visit.id]:
            raise TccError(
                f"In {table.name}, {found[visit.id][part].place} and {row.place} are both of {visit.name}: "
                "keep one row for each visit, task or file."
            )
        found[visit.id][part] = row
    if not found:
        raise TccError(f"No row of {table.name} names a participant and visit, or a file, of cohort {cohort.name}.")
    warnings = [f"{unknown} row(s) of {table.name} fit no visit of the cohort, and were left out."] if unknown else []
    return MatchedRows(table, roles, {visit_id: list(rows.values()) for visit_id, rows in found.items()}, warnings)
