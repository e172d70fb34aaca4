"""REDCap's repeating forms. Two forms' instance numbers say nothing of one another, so dates pair them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable

from tcc_core.cohorts.known_scales import USUAL
from tcc_core.errors import Choice, Question
from tcc_core.importers.spreadsheet.columns import instance_column
from tcc_core.importers.spreadsheet.totals import ScaleColumns
from tcc_core.names import vocabulary
from tcc_core.tables.table import Row, Table

_A_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}([ T].*)?")
_OF_ANOTHER_DAY = re.compile(r"birth|dob|next|due|sched|plan|update|onset|prev|last|start|stop|entry|entered")


def _form_dates(table: Table, repeating: list[Row]) -> list[str]:
    """Each repeating form has a date of its own, under any name. One that is named after a scale comes first."""
    found = {
        column: None
        for row in repeating
        for column, text in row.cells.items()
        if len(text) > 5 and _A_DATE.fullmatch(text)
    }
    named = [column for column in table.columns if re.search(r"date$|^date", vocabulary(column))] if repeating else []
    own = [column for column in dict.fromkeys([*named, *found]) if not _OF_ANOTHER_DAY.search(vocabulary(column))]
    return sorted(own, key=lambda column: USUAL.mention(column) is None)


class Repeats:
    def __init__(self, table: Table, roles: dict[str, str], scales: list[ScaleColumns]) -> None:
        instance = instance_column(table)
        self.table, self.roles = table, roles
        self.instance = None if instance == roles.get("visit") else instance
        self.form = table.find("redcap_repeat_instrument", "repeat instrument") if self.instance else None
        self._date_columns = [roles["date"]] if "date" in roles else []
        repeating = [row for row in table.sound_rows if row[self.instance]]
        self._date_columns += _form_dates(table, repeating)
        rated = [row[self.form] for source in scales for row in repeating if not source.is_blank(row)]
        self.rated_forms = list(dict.fromkeys(rated))
        """The first is the main scale's. Its instance numbers name the visits."""

    def typed_date(self, row: Row) -> str:
        columns = self._date_columns if row[self.instance] else self._date_columns[: "date" in self.roles]
        return next((row[column] for column in columns if row[column]), "")

    def follows_another(self, row: Row) -> bool:
        """Whether the row is of a rated form whose numbers name no visit."""
        return bool(row[self.instance]) and row[self.form] in self.rated_forms[1:]

    def pairs_by_number(self, stated: str | None, date_of: Callable[[Row], str | None]) -> bool:
        """Whether rows without a date go with the first form's of the same number."""
        if stated or len(self.rated_forms) < 2:
            return stated == "together"
        counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        undated = set()
        for row in (row for row in self.table.sound_rows if row[self.instance] and row[self.form] in self.rated_forms):
            place = row[self.roles["participant"]], row[self.roles.get("visit")]
            counts[place][row[self.form]] += 1
            undated |= set() if date_of(row) else {place}
        if not any(len(counts[place]) > 1 and max(counts[place].values()) > 1 for place in undated):
            return True  # where each form was filled in once, there is nothing to mix up
        if 2 * len(undated) <= len(counts):
            return False
        raise Question(
            f"The forms {' and '.join(f'“{form}”' for form in self.rated_forms)} repeat, and no dates show which "
            "were filled in together: say whether those of one instance number are one visit",
            "--repeats together or apart",
            [
                Choice("Keep them apart", {"repeats": "apart"}),
                Choice("The same number is the same visit", {"repeats": "together"}),
            ],
        )
