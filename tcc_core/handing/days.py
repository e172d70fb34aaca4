"""Dates as days from each person's baseline."""

import datetime
import re
from collections import defaultdict
from collections.abc import Collection

from tcc_core.cohorts.identifiers import ANY_DATE, DATE
from tcc_core.cohorts.visit_order import baseline_of
from tcc_core.errors import Question, TccError
from tcc_core.names import vocabulary
from tcc_core.records.cohorts import Cohort
from tcc_core.records.visits import Visit
from tcc_core.tables import cells

_DAY_COUNT = re.compile(r"[1-5]\d{4}([.,]\d+)?")
"""As a spreadsheet keeps a date. Only a header can tell it from another number."""


def date_of(visit: Visit) -> str | None:
    """A visit that was named by its date may lack it otherwise."""
    if visit.date or not re.fullmatch(r"\d{4}-\d\d-\d\d", visit.visit):
        return visit.date
    return cells.dates([visit.visit], "ymd", "a visit's name")[visit.visit]


def name_without_date(visit: Visit) -> str:
    """With “[date]” for any date in it, and for digits that spell the visit's own date in any order."""
    name = ANY_DATE.sub("[date]", visit.visit)
    if visit.date:
        date = datetime.date.fromisoformat(visit.date)
        forms = ("%y%m%d", "%d%m%y", "%m%d%y", "%m%d%Y", "%d%m%Y")
        name = re.sub(rf"\d*(?:{'|'.join(date.strftime(form) for form in forms)})\d*", "[date]", name)
    return name


def are_named_by_dates(visits: Collection[Visit]) -> bool:
    return all("[date]" in name_without_date(visit) for visit in visits)


def day_zero(cohort: Cohort) -> dict[str, str]:
    """By participant: the baseline's date, or the first date if their visits are all named by dates.

    Someone whose baseline has no date has none, since days from another visit would be read as days from baseline.
    """
    baseline, by_person, found = baseline_of(cohort), defaultdict(list), {}
    for visit in cohort.visits:
        by_person[visit.participant].append(visit)
    for participant, visits in by_person.items():
        at_baseline = [visit for visit in visits if visit.visit == baseline]
        counted = visits if are_named_by_dates(visits) else at_baseline
        if dates := list(filter(None, map(date_of, counted))):
            found[participant] = min(dates)
    return found


def days_between(zero: str | None, date: str | None) -> int | None:
    if zero is None or date is None:
        return None
    return (datetime.date.fromisoformat(date) - datetime.date.fromisoformat(zero)).days


def _early_date(text: str, order: str | None) -> str | None:
    """`cells.dates` takes one before 1950 for a placeholder. It is read 56 years on, when the calendar is the same."""
    year = re.search(r"19(0[1-9]|[1-4]\d)", text)
    if year is None:
        return None
    later = text.replace(year[0], str(int(year[0]) + 56), 1)
    date = cells.dates([later], order, "a column")[later]
    return date and year[0] + date[4:]


def _in_the_past(text: str, date: str | None) -> str | None:
    """Two digits of a year that lies well ahead are of the last century, as in a birth date."""
    if date is None or date[:4] in text or int(date[:4]) <= datetime.date.today().year + 2:
        return date
    return f"{int(date[:4]) - 100}{date[4:]}" if DATE.fullmatch(text) else date


def dates_in(cohort: Cohort, column: str, texts: Collection[str]) -> dict[str, str | None] | None:
    """Each of an own column's cells as an ISO date, or None for all if it does not hold dates."""
    given = [text for text in texts if not cells.is_no_answer(text)]
    may_count_days = bool(re.search("date|datum|dob", vocabulary(column)))
    dated = [text for text in given if DATE.fullmatch(text) or (may_count_days and _DAY_COUNT.fullmatch(text))]
    if not dated or 2 * len(dated) < len(given):
        return None
    order = cells.date_order(dated) or (cohort.options.dates if cohort.options else None)
    try:
        found = cells.dates(dated, order, f"“{column}”")
    except Question as question:
        raise TccError(
            f"The dates in “{column}” can be read in more than one way, so they cannot become days: write them as "
            "2024-12-31, or do not keep the column."
        ) from question
    return {text: _in_the_past(text, date) or _early_date(text, order) for text, date in found.items()}
