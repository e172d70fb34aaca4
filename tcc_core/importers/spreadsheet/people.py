"""Which column names the person. Candidates must group the rows alike, or the user is asked."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from tcc_core.cohorts.known_scales import without_group
from tcc_core.errors import Choice, Question
from tcc_core.importers.remarks import listed
from tcc_core.importers.spreadsheet import columns, exports
from tcc_core.importers.spreadsheet.context import Context
from tcc_core.importers.spreadsheet.stacked import naming_columns
from tcc_core.importers.spreadsheet.visit_column import possible_visit_columns
from tcc_core.names import id_key, look_alike, name_key, vocabulary, words
from tcc_core.tables import cells
from tcc_core.tables.table import Row, Table

_FLAG = "--column participant=NAME"
_SAYS_PERSON = re.compile(r"(speaker|subject|participant|patient|person)(id|code|no|nr|number)|mrn")
_ASKS_FOR_ID = re.compile(r"(study|participant|subject|patient)(id|code|number)")
_SAYS_NAME = re.compile(r"(speaker|subject|participant|patient|person)?name|person")
_MAY_BE_THE_STUDY = re.compile(r"study(id|code|number)|pid")
_MAY_BE_THE_ROW = ("id", "record", "recordid")
_SOME_ID = re.compile(r"(id|code|token|mail|user|client|subj|number|[\W_]n[or]\.?)$", re.IGNORECASE)
_SOMEONE_ELSE = re.compile(
    r"rater|site|clinic|interviewer|therapist|doctor|device|cent(re|er)|family|group"
    r"|icd|diagnos|drug|zip|post|visit|session|room|ward|bed"
)
_FLAGS = {"0", "1", "yes", "no", "y", "n", "true", "false"}
_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average|median):?", re.IGNORECASE)
_STATISTIC = re.compile(r"(n|count|sd|std|stdev|se|sem|iqr|min|max|minimum|maximum|range|variance)[:.]?", re.IGNORECASE)
"""These may be initials too."""
_MOST_STUDIES = 3
_LONGEST_ID = 6
"""In words and numbers."""


def _key(column: str) -> str:
    return vocabulary(without_group(column))


class _Candidates:
    def __init__(self, table: Table, context: Context, files: Callable[[], Sequence[str]]) -> None:
        self.table, self.remarks, self.files = table, context.remarks, files
        self.roles = columns.recognise(table, context.options.columns | {"participant": ""})
        self.rows = table.sound_rows
        self.visit = self.roles.get("visit") or next(iter(possible_visit_columns(table)), None)
        apart_by = [self.visit, *(self.roles.get(role) for role in ("date", "task", "path"))]
        self.occasion = [*filter(None, [*apart_by, columns.instance_column(table)]), *naming_columns(table)]
        """The columns that tell one person's rows apart."""

    def ids(self, column: str) -> list[str]:
        return [id_key(text) for text in self.table.texts(column) if not cells.is_missing(text)]

    def named(self) -> list[str]:
        """The likeliest first. What a survey tool numbers its responses by comes last."""
        table = self.table
        found = columns.named_for(table, "participant")
        for column in table.columns:
            is_speaker = column == self.roles.get("speaker") and "turns" not in self.roles
            asks = _ASKS_FOR_ID.search(vocabulary(table.wording.get(column, column)))
            if column not in found and (is_speaker or asks or _SAYS_PERSON.fullmatch(_key(column))):
                found.append(column)
        found = [column for column in found if column not in self.roles.values() or column == self.roles.get("speaker")]
        filled = [column for column in found if self.ids(column)] or found
        no_flags = [column for column in filled if len(self.rows) < 3 or not set(self.ids(column)) <= _FLAGS]
        return sorted(no_flags or filled, key=lambda column: exports.numbers_responses(table, column))

    def is_weak(self, column: str) -> bool:
        """Whether its name may as well be the study's or the row's."""
        return _key(column) in _MAY_BE_THE_ROW or bool(_MAY_BE_THE_STUDY.fullmatch(_key(column)))

    def repeats(self, column: str) -> bool:
        ids = self.ids(column)
        return len(set(ids)) < len(ids)

    def could_be_people(self, column: str) -> bool:
        """Whether something tells apart nearly all the rows that share a value."""
        rows = [row for row in self.rows if row[column]]
        return len({(row[column], *(row[other] for other in self.occasion)) for row in rows}) >= 0.8 * len(rows)

    def group_alike(self, first: str, second: str) -> bool:
        pairs = {(id_key(row[first]), id_key(row[second])) for row in self.rows if row[first] and row[second]}
        return len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs})

    def _choices(self, likeliest: Sequence[str]) -> list[Choice]:
        offered = dict.fromkeys([*likeliest, *self.table.columns[:200]])
        return [Choice(f"“{column}”", {"columns": {"participant": column}}) for column in offered]

    def ask(self, fault: str, likeliest: Sequence[str]) -> Question:
        return Question(fault, _FLAG, self._choices(likeliest))

    def _gives_way(self, rival: str, top: str) -> bool:
        """Whether a column that groups the rows otherwise is still no rival."""
        if not self.could_be_people(top):
            return False
        if _SAYS_NAME.fullmatch(_key(rival)):
            return self.repeats(top) or not self.is_weak(top) or not self.repeats(rival)
        if _MAY_BE_THE_STUDY.fullmatch(_key(rival)) and not any(re.search(r"\d", each) for each in self.ids(rival)):
            return len(set(self.ids(rival))) <= _MOST_STUDIES
        if self.is_weak(top):
            is_the_row = self.is_weak(rival) and not self.repeats(rival)
            is_no_study = _key(top) in _MAY_BE_THE_ROW or self.visit or len(set(self.ids(top))) > _MOST_STUDIES
            return is_the_row and self.repeats(top) and bool(is_no_study)
        if _key(rival) == "speaker" or _MAY_BE_THE_STUDY.fullmatch(_key(rival)) or not self.could_be_people(rival):
            return True
        return self.is_weak(rival) and self.repeats(top)

    def _in_file_names(self, column: str) -> int:
        ids = set(map(look_alike, self.ids(column)))
        found = 0
        for name in map(words, self.table.texts(self.roles["path"]) if "path" in self.roles else self.files()):
            phrases = (name[at : at + length] for at in range(len(name)) for length in range(1, _LONGEST_ID + 1))
            found += any("-".join(phrase) in ids for phrase in phrases)
        return found

    def _counts_the_rows(self, column: str) -> bool:
        return [cells.number(text) for text in self.ids(column)] == list(range(1, len(self.rows) + 1))

    def _of_alike(self, top: str, alike: list[str]) -> str:
        """They are the same people under other codes. The files' names show which codes the study uses."""
        own = list(map(look_alike, self.ids(top)))
        others = [column for column in alike if list(map(look_alike, self.ids(column))) != own]
        others = [column for column in others if not exports.numbers_responses(self.table, column)]
        if not others:
            return top
        counts = {column: self._in_file_names(column) for column in (top, *others)}
        best = max(counts, key=counts.__getitem__)
        if "path" not in self.roles and counts[best] > counts[top]:
            return best
        if _key(top) == "id" and self._counts_the_rows(top):
            sentence = f"In {self.table.name}, “{top}” may only number the rows, beside “{others[0]}”"
            if "path" not in self.roles and counts[top] and counts[others[0]] == counts[top]:
                raise self.ask(f"{sentence}, and the files' names fit both: say which names the person", others)
            self.remarks.assume(f"{sentence}. It is taken for the person", _FLAG, self._choices([top, *others]))
        return top

    def _unnamed_rivals(self, top: str) -> list[str]:
        """Columns of any name whose codes recur as people's do, where `top` differs on every row."""
        if self.repeats(top) or not self.is_weak(top):
            return []
        when, found = self.visit or self.roles.get("date"), []
        taken = {*self.roles.values(), *self.named(), self.visit}
        for column in self.table.columns:
            is_taken = column in taken or _SOMEONE_ELSE.search(_key(column))
            if is_taken or not self.rows or not self.rows[0][column] or columns.is_known(column):
                continue
            ids = self.ids(column)
            if len(ids) < len(self.rows) or not 1 < len(set(ids)) <= 0.9 * len(ids):
                continue
            if when and len({(row[column], row[when]) for row in self.rows}) < len(ids):
                continue
            is_a_code = when and all(re.fullmatch(r"0\d+|.*[^\W\d].*\d.*", each) for each in ids)
            if is_a_code or _SOME_ID.search(column) or (self.visit and self._keeps_traits(column)):
                found.append(column)
        return sorted(found, key=lambda column: not _SOME_ID.search(column))

    def _keeps_traits(self, column: str) -> bool:
        """Whether the rows that share a value have one sex and site, and nearly every value has several rows."""
        traits = {(row[column], row[self.roles.get("sex")], row[self.roles.get("site")]) for row in self.rows}
        counts = Counter(self.ids(column))
        return len(traits) == len(counts) and 2 * sum(count > 1 for count in counts.values()) > len(counts)

    def _check_sites(self, top: str) -> None:
        """Each site may number its people from 1."""
        site, sites = self.roles.get("site"), defaultdict(set)
        for row in (row for row in self.rows if row[top] and row[site]):
            sites[id_key(row[top])].add(name_key(row[site]))
        shared = sum(len(own) > 1 for own in sites.values())
        if shared > 1 and 2 * shared >= len(sites):
            raise Question(
                f"In {self.table.name}, most values of “{top}” occur at several sites: say whether each site has "
                "people of its own",
                f'--column "participant={site}+{top}" if so, or "participant={top}"',
                [
                    Choice("Each site numbers its own people", {"columns": {"participant": f"{site}+{top}"}}),
                    Choice("The same people go to several sites", {"columns": {"participant": top}}),
                ],
            )

    def _check_alone(self, top: str) -> None:
        name, rivals = self.table.name, self._unnamed_rivals(top)
        if exports.numbers_responses(self.table, top):
            raise self.ask(
                f"In {name}, “{top}” numbers a survey's responses: say which column names the person", rivals
            )
        is_one_person = (self.visit and self.could_be_people(top)) or not self.repeats(top)
        if _MAY_BE_THE_STUDY.fullmatch(_key(top)) and len(set(self.ids(top))) == 1 and not is_one_person:
            raise self.ask(f"In {name}, “{top}” is the same on every row: say which column names the person", [])
        self._check_sites(top)
        if rivals:
            sentence = f"In {name}, “{top}” differs on every row while “{rivals[0]}” repeats"
            if self.visit or ("date" in self.roles and _SOME_ID.search(rivals[0])):
                raise self.ask(f"{sentence}: say which names the person", rivals)
            self.remarks.assume(f"{sentence}. “{top}” is taken for the person", _FLAG, self._choices([top, *rivals]))

    def choose(self) -> str:
        name, named = self.table.name, self.named()
        if not named:
            raise self.ask(
                f"{name} has no participant column: name one of its columns ({listed(self.table.columns, 20)})", []
            )
        varying = [column for column in named if len(set(self.ids(column))) > 1]
        unique_subject = next((column for column in named if _key(column) == "usubjid"), None)  # CDISC's own
        top = next((column for column in named if column in varying or not self.is_weak(column)), named[0])
        if unique_subject and (self.is_weak(top) or not self.group_alike(top, unique_subject)):
            return unique_subject
        names = [column for column in self.table.columns if _SAYS_NAME.fullmatch(_key(column))]
        others = [column for column in [*varying, *names] if column != top and len(set(self.ids(column))) > 1]
        differing = [column for column in others if not self.group_alike(top, column)]
        rivals = [column for column in differing if top not in varying or not self._gives_way(column, top)]
        if rivals:
            counts = [len(set(self.ids(column))) for column in (top, rivals[0])]
            raise self.ask(
                f"In {name}, “{top}” gives {counts[0]} people while “{rivals[0]}” gives {counts[1]}: "
                "say which names the person",
                sorted([top, *rivals], key=self.is_weak),
            )
        self._check_alone(top)
        return self._of_alike(top, [column for column in varying if column != top and column not in differing])


def _filled_in(table: Table, column: str, candidates: _Candidates) -> Table:
    """REDCap has a study's own id on the enrolment row alone, and its record's id on them all."""
    if all(row[column] for row in table.sound_rows):
        return table
    for other in candidates.named():
        if all(row[other] for row in table.sound_rows) and candidates.group_alike(column, other):
            known = {row[other]: row[column] for row in table.sound_rows if row[column]}
            rows = [
                row.with_cells(row.cells | {column: row[column] or known.get(row[other], "")}) for row in table.rows
            ]
            return table.with_rows(rows)
    return table


def _fault(row: Row, column: str, ids_have_numbers: bool) -> str | None:
    if re.fullmatch(r"\d[.,]\d+e\+\d+", row[column], re.IGNORECASE):
        return "A spreadsheet has rounded its id: format the column as text."
    if _SUMMARY.fullmatch(row[column]) or (ids_have_numbers and _STATISTIC.fullmatch(row[column])):
        return "It sums up the other rows, and is no participant."
    return "It has no participant id." if cells.is_missing(row[column]) else None


def _with_joined_column(table: Table, stated: str) -> Table:
    """“site+id” makes ids such as Leeds-7."""
    parts = [table.need(name) for name in stated.split("+")]
    ids = ["-".join(row[part] for part in parts) if all(row[part] for part in parts) else "" for row in table.rows]
    rows = [row.with_cells(row.cells | {stated: joined}) for row, joined in zip(table.rows, ids, strict=True)]
    return table.with_rows(rows, [*table.columns, stated])


def with_people(table: Table, context: Context, files: Callable[[], Sequence[str]] = list) -> Table:
    """Settles the participant's column, and marks the rows that are nobody's. `files` gives the recordings' names."""
    stated = context.options.columns.get("participant")
    if stated and "+" in stated and stated not in table.columns:
        table = _with_joined_column(table, stated)
    candidates = _Candidates(table, context, files)
    column = table.need(stated) if stated else candidates.choose()
    context.set_role("participant", column)
    ids = [text for text in table.texts(column) if not _SUMMARY.fullmatch(text) and not _STATISTIC.fullmatch(text)]
    have_numbers = all(re.search(r"\d", text) for text in ids)
    return _filled_in(table, column, candidates).with_faults(lambda row: _fault(row, column, have_numbers))


def participant_column(table: Table) -> str | None:
    """Of a table that is matched to a cohort, and may name its recordings instead."""
    candidates = _Candidates(table, Context(), list)
    return candidates.choose() if candidates.named() else None
