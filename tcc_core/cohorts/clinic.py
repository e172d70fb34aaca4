"""Any table with a folder of recordings: the plain cohort table, a clinic's spreadsheet, a REDCap export."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from tcc_core.cohorts import cells, columns, labelling, matching
from tcc_core.cohorts.draft import Draft
from tcc_core.cohorts.identity import loose
from tcc_core.cohorts.interviewer import Selector
from tcc_core.cohorts.manifest import Cohort
from tcc_core.cohorts.options import ImportOptions
from tcc_core.cohorts.tables import Row, Table, key, read_table
from tcc_core.errors import TccError

_SPLITS = {
    "training": "train",
    "validation": "dev",
    "valid": "dev",
    "val": "dev",
    "development": "dev",
    "testing": "test",
}


@dataclass
class _Visit:
    """The rows of one visit. One without a usable row still claims its files, so that no other visit gets them."""

    participant: str
    name: str
    date: str
    rows: list[Row] = field(default_factory=list)
    readings: set[tuple[int, float | None]] = field(default_factory=set)
    files: list[tuple[str, Row]] = field(default_factory=list)

    @property
    def marks(self) -> set[str]:
        return matching.visit_marks(self.name, self.date)


def open_table(path: Path, options: ImportOptions) -> Table:
    chosen = {key(name) for name in options.columns.values() if name}
    return read_table(path, lambda column: columns.is_known(column) or key(column) in chosen)


class _Importer:
    def __init__(self, path: Path, options: ImportOptions) -> None:
        self.table, self.options = open_table(path, options), options
        self.roles = columns.recognise(self.table, options.columns)
        if "participant" not in self.roles:
            raise TccError(
                f"{path.name} has no participant column: name one of its columns "
                f"({', '.join(self.table.columns[:20])}) with --column participant=NAME."
            )
        self.rule = labelling.choose_rule(self.table, self.roles, options)
        self.folder = matching.Folder(options.audio or path.parent)
        if not self.folder.root.is_dir():
            raise TccError(f"{self.folder.root} is not a folder.")
        self.draft = Draft("table", self.folder.root, self.rule.labels)
        self.selector = Selector(self.draft, options, self.folder, matching.Folder(path.parent))
        self.dates = cells.dates((self.cell(row, "date") for row in self.table.rows), options.dates, path.name)
        self.spelling: dict[tuple[str, str], str] = {}
        self.traits: dict[tuple[str, str], set[str]] = defaultdict(set)
        self.unread: dict[str, set[str]] = defaultdict(set)

    def cell(self, row: Row, role: str) -> str:
        return row[self.roles.get(role)]

    def word(self, row: Row, role: str) -> str:
        """A cell in the first spelling that the table has for it, so that "p01" and "P01" are one person."""
        text = re.sub(r"^(\d+)[.,]0+$", r"\1", " ".join(self.cell(row, role).removeprefix("'").split()))
        return self.spelling.setdefault((role, text.casefold()), text)

    def exclude_row(self, row: Row, reason: str) -> None:
        who = f" (participant {participant})" if (participant := self.word(row, "participant")) else ""
        self.draft.exclude(f"{self.table.name}, row {row.number}{who}", reason)

    def group(self) -> list[_Visit]:
        visits: dict[tuple[str, str], _Visit] = {}
        instance = self.table.find("redcap_repeat_instance", "repeat instance")
        for row in self.table.rows:
            participant, date = self.word(row, "participant"), self.dates[self.cell(row, "date")] or ""
            if row.fault or cells.is_missing(participant):
                self.exclude_row(row, row.fault or "It has no participant id.")
                continue
            if re.fullmatch(r"\d[.,]\d+e\+\d+", participant, re.IGNORECASE):
                self.exclude_row(row, "A spreadsheet has rounded its id: format the column as text.")
                continue
            for role in ("sex", "age", "site"):
                self.traits[participant, role] |= {self.word(row, role)} - {""}
            name = (
                " ".join(filter(None, [self.word(row, "visit"), row[instance]]))
                or date
                or self.cell(row, "date")
                or "1"
            )
            visit = visits.setdefault((participant, name), _Visit(participant, name, date))
            try:
                visit.readings.add(self.rule.read(row))
                visit.rows.append(row)
                visit.date = date or visit.date
            except TccError as error:
                self.exclude_row(row, str(error))
        return list(visits.values())

    def attach_by_path(self, visits: list[_Visit]) -> None:
        for visit in visits:
            for row in visit.rows:
                try:
                    if not (typed := self.cell(row, "path")):
                        raise TccError("It names no file.")
                    visit.files += [(path, row) for path in self.folder.resolve(typed)]
                except TccError as error:
                    self.exclude_row(row, str(error))
        named = {path for visit in visits for path, _ in visit.files}
        for path in self.folder.audio:
            if path not in named:
                self.draft.exclude(path, "No usable row of the table names it.")

    def attach_by_id(self, visits: list[_Visit]) -> None:
        of, files = defaultdict(list), defaultdict(list)
        for visit in visits:
            of[visit.participant].append(visit)
        ids = matching.Ids(set(of), self.folder.audio)
        for path in self.folder.audio:
            if len(owners := ids.owners(path)) == 1:
                files[owners.pop()].append(path)
            else:
                doubt = f"Its name fits several participants ({', '.join(sorted(owners))}): add a path column."
                self.draft.exclude(path, doubt if owners else "No participant's id is in its name or folder.")
        by_visit = "visit" in self.roles or "date" in self.roles
        all_marks = {mark for visit in visits for mark in visit.marks} if by_visit else set()
        for participant, paths in files.items():
            said = {path: matching.mentions(path, participant) & all_marks for path in paths}
            for path in paths:
                # A file that names a visit which the table lacks must not take another visit's label.
                other = matching.names_a_visit(path, participant)
                if other and not by_visit and len(paths) > 1:
                    self.draft.note(
                        "Some files seem to name a visit, but the table has no visit or date column, "
                        "so each person's files all get one label."
                    )
                with self.draft.excluding(path):
                    visit = self.visit_of(path, of[participant], said[path], by_visit and (other or any(said.values())))
                    visit.files.append((path, visit.rows[0]))

    def visit_of(self, path: str, own: list[_Visit], said: set[str], must_say: bool) -> _Visit:
        participant = own[0].participant
        fitting = [visit for visit in own if said & visit.marks] if said or must_say else own
        if not said and sum(bool(visit.rows) for visit in fitting) == 1 < len(fitting):
            fitting = [visit for visit in fitting if visit.rows]
            self.draft.note(f"{path} names no visit, and went to {participant}'s only labelled one, {fitting[0].name}.")
        if len(fitting) != 1:
            raise TccError(f"Its name fits no single visit of {participant}: add the visit to it, or a path column.")
        if not fitting[0].rows:
            raise TccError(f"The row of participant {participant} was excluded.")
        return fitting[0]

    def info(self, visit: _Visit) -> dict[str, str]:
        row = visit.rows[0]
        info = {c: row[c] for c in self.table.columns if c not in self.roles.values() and key(c) not in columns.ROLES}
        for role in ("sex", "age", "site", "split", "fold", "score"):
            # REDCap keeps sex and age in a row of their own.
            known = self.traits.get((visit.participant, role), ())
            text = self.word(row, role) or (next(iter(known)) if len(known) == 1 else "")
            info[role] = "" if cells.is_missing(text) else text
        info["sex"] = cells.sex(info["sex"]) or info["sex"]
        info["split"] = _SPLITS.get(key(info["split"]), key(info["split"]))
        for role, highest in (("age", 120), ("score", self.options.highest or 100)):
            number = cells.number(info[role])
            if info[role] and (number is None or not 0 <= number <= highest):
                self.unread[role].add(info[role])
                number = None
            info[role] = "" if number is None else f"{number:g}"
        if not visit.date and not cells.is_missing(self.cell(row, "date")):
            self.unread["date"].add(self.cell(row, "date"))
        if (score := next(iter(visit.readings))[1]) is not None:
            info["score"] = f"{score:g}"
        return info | {"date": visit.date}

    def add(self, visit: _Visit) -> None:
        item = f"participant {visit.participant}, visit {visit.name}"
        if len(visit.readings) > 1:
            rows = ", ".join(str(row.number) for row in visit.rows[:10])
            self.draft.exclude(
                item,
                f"Its rows ({rows}) give conflicting labels or scores: "
                "if they are separate visits, name them in a visit column.",
            )
        elif any(len({self.word(row, role) for row in visit.rows} - {""}) > 1 for role in ("site", "sex")):
            self.draft.exclude(item, "Its rows give different sites or sexes: give each person an id of their own.")
        elif visit.rows:
            files = []
            for path, row in visit.files:
                with self.draft.excluding(path):
                    files.append(
                        self.selector.file(path, *(self.cell(row, r) for r in ("turns", "speaker", "channel")))
                    )
            self.draft.add(visit.participant, next(iter(visit.readings))[0], files, self.info(visit), visit.name)

    def read(self) -> Cohort:
        shown = ", ".join(f"{role} from “{column}”" for role, column in self.roles.items())
        for note in (*self.table.notes, f"Columns: {shown}.", self.rule.description):
            self.draft.note(note)
        visits = self.group()
        (self.attach_by_path if "path" in self.roles else self.attach_by_id)(visits)
        for visit in visits:
            self.add(visit)
        self.selector.sum_up()
        for (participant, role), values in self.traits.items():
            if role != "age" and len(values) > 1:
                self.draft.note(f"{participant} counts as one person, with {role} {' and '.join(sorted(values))}.")
        alike = defaultdict(set)
        for visit in visits:
            alike[loose(visit.participant)].add(visit.participant)
        for spellings in alike.values():
            if len(spellings) > 1:
                self.draft.note(
                    f"{' and '.join(sorted(spellings))} count as different people. "
                    "If they are one, spell the id one way, or that person may be tested after being trained on."
                )
        for role, texts in self.unread.items():
            self.draft.note(f"Left blank, as not a possible {role}: {', '.join(sorted(texts)[:10])}.")
        return self.draft.finish(len(self.table.rows), len(visits))


def read(path: Path, options: ImportOptions) -> Cohort:
    return _Importer(path, options).read()
