"""From a table's rows to visits, which have no recordings yet."""

import datetime
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from tcc_core.cohorts.tasks import task_name
from tcc_core.cohorts.visit_words import abbreviation_key, is_unscheduled, is_visit_name
from tcc_core.errors import TccError
from tcc_core.importers.draft import Draft
from tcc_core.importers.spreadsheet.classes import ClassColumn
from tcc_core.importers.spreadsheet.repeats import Repeats
from tcc_core.importers.spreadsheet.totals import Rating, ScaleColumns
from tcc_core.importers.spreadsheet.uneven import UnevenColumns
from tcc_core.names import Spellings, id_key, signed_key, vocabulary
from tcc_core.records.importing import ImportOptions
from tcc_core.records.visits import UNNAMED, Visit
from tcc_core.tables import cells
from tcc_core.tables.table import Row, Table

_SPLITS = {"training": "train", "testing": "test"} | dict.fromkeys(["validation", "valid", "val", "development"], "dev")
_TRAITS = ("sex", "age", "site")
_OLDEST = 120
_LONGEST_VISIT = datetime.timedelta(21)


@dataclass
class TableVisit:
    participant: str
    name: str
    date: str | None
    rows: list[Row] = field(default_factory=list)
    labels: set[int] = field(default_factory=set)
    ratings: dict[str, list[Rating]] = field(default_factory=dict)
    """By scale, one for each row that has it."""
    is_explained: bool = False
    """A fault in its rows has been listed."""
    conflict: str | None = None

    @property
    def is_rated(self) -> bool:
        return bool(self.labels or self.ratings or self.is_explained)


class VisitRows:
    def __init__(
        self,
        table: Table,
        roles: dict[str, str],
        scales: list[ScaleColumns],
        classes: ClassColumn | None,
        options: ImportOptions,
        draft: Draft,
        stored_visits: Collection[str] = (),
    ) -> None:
        """A visit that is among `stored_visits` takes that spelling."""
        self.table, self.roles, self.scales, self.classes, self.draft = table, roles, scales, classes, draft
        self.repeats = Repeats(table, roles, scales)
        self.instance, self.typed_date = self.repeats.instance, self.repeats.typed_date
        self.dates = cells.dates(map(self.typed_date, table.sound_rows), options.dates, table.name)
        self.date_order = cells.date_order(self.dates)
        self._pairs_by_number = self.repeats.pairs_by_number(options.repeats, self._date)
        self._spellings: dict[str, Spellings] = defaultdict(Spellings)
        self._spellings["participant"] = Spellings(key=id_key)
        self._spellings["visit"] = Spellings(stored_visits, signed_key)  # “Day-7” and “Day 7” are taken at their word
        self._traits: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._unread: dict[str, set[str]] = defaultdict(set)
        self._about_person: dict[str, dict[str, str]] = defaultdict(dict)
        read = {column for role, column in roles.items() if role != "baseline"}
        read |= {column for source in scales for column in source.columns}
        self.own_columns = {column for column in table.columns if column not in read}
        self._in_full = self._abbreviations(stored_visits)
        self.visits = self._without_forms(self._group())

    @property
    def names_visits(self) -> bool:
        return "visit" in self.roles or any(row[self.instance] for row in self.table.rows)

    @property
    def events(self) -> set[str]:
        """The names that the visit column gives. Other visits are named by a date or an instance number."""
        return {self._event(row) for row in self.table.sound_rows} - {""}

    def _date(self, row: Row) -> str | None:
        return self.dates[self.typed_date(row)]

    def cell(self, row: Row, role: str) -> str:
        return row[self.roles.get(role)]

    def spelled(self, row: Row, role: str) -> str:
        """A cell in the first spelling that the table has for it, so that "p01" and "P01" are one person."""
        text = self.cell(row, role) if role == "participant" else self.table.in_words(row, self.roles.get(role))
        text = re.sub(r"^(\d+)[.,]0+$", r"\1", " ".join(text.removeprefix("'").split()))
        return self._spellings[role](text)

    def exclude(self, row: Row, reason: str) -> None:
        participant = self.spelled(row, "participant")
        who = f" (participant {participant})" if participant else ""
        self.draft.exclude(f"{self.table.name}, {row.place}{who}", reason, participant)

    def _abbreviations(self, stored: Collection[str]) -> dict[str, str]:
        """wk6 is “Week 6”, unless someone was rated at both."""
        people: dict[str, set[str]] = defaultdict(set)
        for row in self.table.sound_rows:
            people[self.spelled(row, "visit")] |= set() if self._is_blank(row) else {self.spelled(row, "participant")}
        alike = defaultdict(list)
        for name in filter(is_visit_name, dict.fromkeys([*stored, *people])):
            alike[abbreviation_key(name)].append(name)
        in_full = {}
        for own in alike.values():
            first, *others = sorted(own, key=lambda name: (name not in stored, -len(people[name])))
            for name in (name for name in others if name not in stored and not people[name] & people[first]):
                in_full[name] = first
                self.draft.note(f"“{name}” was read as the visit “{first}”.")
        return in_full

    def _event(self, row: Row) -> str:
        name = self.spelled(row, "visit")
        return self._in_full.get(name, name)

    def _is_blank(self, row: Row) -> bool:
        return all(source.is_blank(row) for source in self.scales) and (not self.classes or self.classes.is_blank(row))

    def _read_ratings(self, row: Row, visit: TableVisit) -> None:
        """A value that cannot be read costs only itself."""
        for source in filter(None, [self.classes, *self.scales]):
            try:
                if source.is_blank(row):
                    continue
                if isinstance(source, ClassColumn):
                    visit.labels.add(source.read(row))
                else:
                    rating = source.read(row)
                    visit.ratings.setdefault(source.scale.name, []).append(rating)
            except TccError as error:
                self.exclude(row, str(error))
                visit.is_explained = True

    def _add(self, row: Row, name: str, visits: dict[tuple[str, str], TableVisit]) -> TableVisit:
        participant, date = self.spelled(row, "participant"), self._date(row)
        there = visits.get((participant, name))
        if there and date and there.date not in (None, date) and is_unscheduled(name):
            name = f"{name} {date}"  # a person may have several
        visit = visits.setdefault((participant, name), TableVisit(participant, name, date))
        visit.rows.append(row)
        visit.date = visit.date or date
        self._read_ratings(row, visit)
        return visit

    def _group(self) -> dict[tuple[str, str], TableVisit]:
        visits: dict[tuple[str, str], TableVisit] = {}
        by_event: dict[tuple[str, str], dict[str, TableVisit]] = defaultdict(dict)
        with_instances = {
            self.spelled(row, "participant")
            for row in self.table.sound_rows
            if row[self.instance] == "2" and not self._is_blank(row)
        }
        followers = []
        for row in self.table.rows:
            if row.fault:
                self.exclude(row, row.fault)
                continue
            participant, event = self.spelled(row, "participant"), self._event(row)
            for role in _TRAITS:
                self._traits[participant, role] |= {self.spelled(row, role)} - {""}
            if row[self.instance] and (self._is_blank(row) or self.repeats.follows_another(row)):
                followers.append(row)
                continue
            name = " ".join(filter(None, [event, row[self.instance]])) or self._date(row) or self.typed_date(row)
            if not name and participant in with_instances and any(not each.is_blank(row) for each in self.scales):
                name = "once"  # it is no more the first instance's visit than the last one's
            visit = self._add(row, name or UNNAMED, visits)
            by_event[participant, event][visit.name] = visit
        for row in sorted(followers, key=self._is_blank):
            of_event = by_event[self.spelled(row, "participant"), self._event(row)]
            visit = self._add(row, self._name_of_follower(row, list(of_event.values())), visits)
            of_event[visit.name] = visit
        return visits

    def _name_of_follower(self, row: Row, of_event: list[TableVisit]) -> str:
        """The visit that a row of a repeating form belongs to, which may be one of its own."""
        date, event, is_rating = self._date(row), self._event(row), not self._is_blank(row)
        rated = [visit for visit in of_event if visit.is_rated]
        if len(same_day := [visit for visit in rated if date and visit.date == date]) == 1:
            return same_day[0].name
        numbered = [visit for visit in rated if visit.rows[0][self.instance] == row[self.instance]]
        if is_rating and self._pairs_by_number and numbered and not (date and numbered[0].date):
            return numbered[0].name
        once = [visit for visit in rated or of_event if not visit.rows[0][self.instance]]
        if not is_rating and len(once) == 1 and len(rated) <= 1 and not (date and once[0].date):
            return once[0].name
        form = row[self.repeats.form] if is_rating else "form"
        return " ".join(filter(None, [event, date or f"{form} {row[self.instance]}"]))

    def _without_forms(self, visits: dict[tuple[str, str], TableVisit]) -> list[TableVisit]:
        """An event at which nobody is rated or recorded, such as enrolment, only describes the person."""
        if not self.scales and not self.classes:
            return list(visits.values())
        real = {
            visit.name
            for visit in visits.values()
            if visit.is_rated or any(self.cell(row, "path") for row in visit.rows)
        }
        rated_people = {visit.participant for visit in visits.values() if visit.name in real}
        is_redcap = self.instance or "event" in vocabulary(self.roles.get("visit", ""))
        kept = []
        for visit in visits.values():
            is_enrolment = re.match(r"enrol|screen|consent|demograph|random|1$", visit.name.casefold())
            if (
                visit.name not in real
                and visit.participant in rated_people
                and (is_enrolment or (is_redcap and self.instance))
            ):
                self._about_person[visit.participant] |= self._own_cells(visit)
            else:
                kept.append(visit)
        return kept

    def _own_cells(self, visit: TableVisit) -> dict[str, str]:
        rows = reversed(visit.rows)
        found = {
            column: self.table.in_words(row, column) if column in self.table.code_words else text
            for row in rows
            for column, text in row.cells.items()
            if text and column in self.own_columns
        }
        return {
            f"{column} (own)" if column in (*_TRAITS, "split", "fold") else column: text
            for column, text in found.items()
        }

    def _info(self, visit: TableVisit) -> dict[str, str]:
        info = {}
        for role in (*_TRAITS, "split", "fold"):
            known = self._traits.get((visit.participant, role), set())
            text = next(
                filter(None, (self.spelled(row, role) for row in visit.rows)), min(known) if len(known) == 1 else ""
            )
            info[role] = "" if cells.is_missing(text) else text
        info["sex"] = cells.sex(info["sex"]) or info["sex"]
        info["split"] = _SPLITS.get(vocabulary(info["split"]), vocabulary(info["split"]))
        age = cells.number(info["age"])
        if info["age"] and (age is None or not 0 <= age <= _OLDEST):
            self._unread["age"].add(info["age"])
            age = None
        info["age"] = "" if age is None else f"{age:g}"
        if not visit.date and not cells.is_no_answer(typed := self.typed_date(visit.rows[0])):
            self._unread["date"].add(typed)
        info = self._about_person[visit.participant] | self._own_cells(visit) | info
        return {name: text for name, text in info.items() if text}

    def _is_rated_twice(self, visit: TableVisit) -> bool:
        """On days far apart, though the totals may happen to be equal."""
        for source in self.scales if len(visit.rows) > 1 else ():
            days = sorted(filter(None, (self._date(row) for row in visit.rows if not source.is_blank(row))))
            if days and datetime.date.fromisoformat(days[-1]) - datetime.date.fromisoformat(days[0]) > _LONGEST_VISIT:
                return True
        return False

    def _conflict(self, visit: TableVisit) -> str | None:
        totals = [{rating.total for rating in ratings} for ratings in visit.ratings.values()]
        if len(visit.labels) > 1 or any(len(own) > 1 for own in totals) or self._is_rated_twice(visit):
            rows = ", ".join(str(row.number) for row in visit.rows[:10])
            return (
                f"Its rows ({rows}) give conflicting labels, scores or dates: if they are separate visits, "
                "name them in a visit column."
            )
        is_two_people = all(len(self._traits[visit.participant, role]) > 1 for role in ("site", "sex"))
        if is_two_people or any(
            len({self.spelled(row, role) for row in visit.rows} - {""}) > 1 for role in ("site", "sex")
        ):
            return "Its rows give different sites or sexes: give each person an id of their own."
        return None

    def _task(self, row: Row) -> str:
        return task_name(self.spelled(row, "task")) if self.cell(row, "task") else ""

    def records(self, known_uneven: Collection[str] = ()) -> list[Visit]:
        """One for each of `visits`. Those with a conflict have no ratings, and the conflict is listed."""
        task_rows = [[(self._task(row), row) for row in visit.rows] for visit in self.visits]
        own_columns = [column for column in self.table.columns if column in self.own_columns]
        uneven, records = UnevenColumns(task_rows, own_columns, known_uneven), []
        self.draft.uneven_columns, self.draft.column_tasks = uneven.names, uneven.tasks
        for note in uneven.notes():
            self.draft.note(note)
        for visit, rows in zip(self.visits, task_rows, strict=True):
            info = self._info(visit) | uneven.cells_by_task(rows)
            record = Visit(participant=visit.participant, visit=visit.name, date=visit.date, info=info)
            visit.conflict = self._conflict(visit)
            if visit.conflict:
                self.draft.exclude(record.name, visit.conflict, visit.participant)
            else:
                ratings = {name: max(own, key=lambda rating: rating.has_answers) for name, own in visit.ratings.items()}
                record = record.but(
                    label=min(visit.labels, default=None),
                    scores={name: rating.total for name, rating in ratings.items()},
                    items={name: rating.items for name, rating in ratings.items() if rating.has_answers},
                    prorated=[name for name, rating in ratings.items() if rating.is_prorated],
                )
            records.append(record)
        self._note_doubts()
        return records

    def _note_doubts(self) -> None:
        for (participant, role), values in self._traits.items():
            if role != "age" and len(values) > 1:
                self.draft.note(f"{participant} counts as one person, with {role} {' and '.join(sorted(values))}.")
        for role, texts in self._unread.items():
            self.draft.note(f"Left blank, as not a possible {role}: {', '.join(sorted(texts)[:10])}.")
