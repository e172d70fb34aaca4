"""Numbers, times, dates and sexes, as people type them."""

import contextlib
import datetime
import functools
import re
import unicodedata
from collections.abc import Iterable

from dateutil import parser

from tcc_core.errors import Choice, Question, TccError
from tcc_core.names import vocabulary

DATE_ORDERS = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}
_REDCAP_CODES = ("NI", "INV", "UNK", "NASK", "ASKU", "NAV", "NAVU", "MSK", "NA", "NP")
_NO_ANSWER = re.compile(
    "|".join(_REDCAP_CODES).casefold()
    + r"|prefernotto(say|answer)|refused|(dont|donot)know|declined|skipped|not(asked|done|applicable|available)"
    + r"|(user)?missing.*"
)
_YEARS_AHEAD = 20
_ZERO_DAYS = ("1960-01-01", "1970-01-01")
"""What SAS, Stata and Unix show for a count of no days."""


def is_missing(text: str) -> bool:
    return vocabulary(text) in ("", "na", "nan", "null", "missing", "unknown", "unk", "nd")


def is_no_answer(text: str) -> bool:
    """Missing, or so marked by a data system or by the person who was asked."""
    coded = re.fullmatch(r".*\((\w+)\)", text)  # as REDCap labels them: “Not asked (NASK)”
    return is_missing(text) or bool(_NO_ANSWER.fullmatch(vocabulary(text))) or bool(coded and coded[1] in _REDCAP_CODES)


def is_missing_code(value: float) -> bool:
    """Such as 999, -9 or Castor's -95, which studies type where there is no answer."""
    return bool(re.fullmatch(r"-?(99+|88+|77+)|-[1789]|-9[5-8]", f"{value:g}"))


@functools.lru_cache(2**14)
def number(text: str) -> float | None:
    """With a decimal point or comma. None for anything else, "1,234.5" and "12 kg" included."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-").removeprefix("'")
    return (
        float(text.replace(",", ".")) if re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?", text) else None
    )


def seconds(text: str) -> float | None:
    """From 83.5, 83,5, 1:23.5 or 0:01:23.5."""
    parts = [number(part) for part in text.split(":")]
    if len(parts) > 3 or None in parts:
        return None
    total = 0.0
    for part in parts:
        total = 60 * total + (part or 0)
    return total


def sex(text: str) -> str | None:
    """Codes such as 0, 1 and 2 differ between studies, and are not guessed."""
    if vocabulary(text) in ("f", "female", "w", "woman"):
        return "f"
    return "m" if vocabulary(text) in ("m", "male", "man") else None


def _numeric_date(fields: tuple[str, ...], order: str) -> str | None:
    parts = dict(zip(order, fields, strict=True))
    if len(parts["y"]) not in (2, 4) or len(parts["m"]) > 2 or len(parts["d"]) > 2:
        return None
    layout = "%Y %m %d" if len(parts["y"]) == 4 else "%y %m %d"
    try:
        return datetime.datetime.strptime(f"{parts['y']} {parts['m']} {parts['d']}", layout).date().isoformat()
    except ValueError:
        return None


def _worded_date(text: str) -> str | None:
    """ "5 March 2024" or 20240305. Parsing against two defaults shows whether a part was left out."""
    if re.fullmatch(r"[3-5]\d{4}([.,]\d+)?", text):  # a spreadsheet's count of days
        return (datetime.date(1899, 12, 30) + datetime.timedelta(int(text[:5]))).isoformat()
    if re.search(r"[a-zA-Z]{3}|^\d{8}$", text):
        with contextlib.suppress(ValueError, OverflowError):
            found = {
                parser.parse(text, default=datetime.datetime(y, m, m), ignoretz=True).date()
                for y, m in ((2000, 1), (2004, 3))
            }
            return found.pop().isoformat() if len(found) == 1 else None
    return None


def _is_possible(date: str) -> bool:
    """Data systems write dates such as 2999-01-01 and 1900-01-01 where there is none."""
    return 1950 <= int(date[:4]) <= datetime.date.today().year + _YEARS_AHEAD and date not in _ZERO_DAYS


def _readings(texts: Iterable[str]) -> dict[str, dict[str, str | None]]:
    """Each spelling's ISO date in each order, or None."""
    found: dict[str, dict[str, str | None]] = {}
    for text in dict.fromkeys(texts):
        if not (match := re.fullmatch(r"(\d+)[-/. ] ?(\d+)[-/. ] ?(\d+)\.?(?:,?[ T]\d+:\d.*)?", text)):
            found[text] = dict.fromkeys(DATE_ORDERS, _worded_date(text))
        else:
            found[text] = {
                each: _numeric_date(match.groups(), "ymd" if len(match[1]) == 4 else each) for each in DATE_ORDERS
            }
    return found


def _fitting_orders(readings: dict[str, dict[str, str | None]]) -> list[str]:
    return [each for each in DATE_ORDERS if all(own[each] for own in readings.values() if any(own.values()))]


def date_order(texts: Iterable[str]) -> str | None:
    """The order of day and month, where these dates allow only one."""
    orders = _fitting_orders(_readings(texts))
    return orders[0] if len(orders) == 1 else None


def dates(texts: Iterable[str], order: str | None, where: str) -> dict[str, str | None]:
    """Each spelling as an ISO date, or None. The whole column decides between day first and month first.

    An `order` that was given gives way only where it is impossible, and just one other fits every date.
    """
    if order not in (None, *DATE_ORDERS):
        raise TccError(f"“{order}” is not an order of dates: choose {', '.join(DATE_ORDERS)}.")
    readings = _readings(texts)
    orders = _fitting_orders(readings)
    if order and (order in orders or len(orders) != 1):
        orders = [order]
    for text, own in readings.items():
        if len(set(own.values())) > 1 and len({own[each] for each in orders}) != 1:
            fault = "can be read in more than one way" if orders else "is among dates written in different orders"
            raise Question(
                f"The date “{text}” in {where} {fault}: write dates as 2024-12-31, or give their order",
                option="--dates dmy, mdy or ymd",
                choices=[Choice(DATE_ORDERS[each], {"dates": each}) for each in orders or DATE_ORDERS],
            )
    found = {text: own[(orders or ["ymd"])[0]] for text, own in readings.items()}
    return {text: date if date and _is_possible(date) else None for text, date in found.items()}
