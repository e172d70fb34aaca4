"""Finding a questionnaire's items among the columns, and reading their answers."""

import re
from collections import defaultdict

from tcc_core.cohorts.known_scales import KNOWN, KnownScale
from tcc_core.errors import TccError
from tcc_core.names import vocabulary, words
from tcc_core.tables import cells
from tcc_core.tables.table import Table

_ANSWERS = {
    "notatall": 0,
    "severaldays": 1,
    **dict.fromkeys(["morethanhalfthedays", "morethanhalfofthedays", "overhalfthedays"], 2),
    "nearlyeveryday": 3,
}
_NO_ANSWER = {"prefernottosay", "prefernottoanswer", "refused", "dontknow", "declined", "skipped"}
_PHQ_WORDING = [
    "interest|anhedonia",
    "depress|feelingdown|mood",
    "sleep",
    "tired|energy|fatigue",
    "appetite|eating",
    "failure|badabout|badself|guilt|worth",
    "concentrat",
    "moving|movespeak|psychomotor|slow",
    "suicid|dead|death|hurting|selfharm",
]
_NUMBERED = re.compile(
    r"(?P<prefix>[a-z]+(-[a-z]+)*?(-\d+)?)(-?(item|question|q|i))?-(?P<number>\d+)(?P<rest>(-[a-z]+)*)"
)
_NOT_AN_ITEM = {"total", "tot", "sum", "score", "date", "complete", "binary", "severity", "timestamp"}


def answer_in_words(text: str) -> int | None:
    return _ANSWERS.get(re.sub(r"\d", "", vocabulary(text)))


def answer(text: str) -> float | None:
    """From "2", "More than half the days" or both together. None if there is no answer."""
    if cells.is_missing(text) or cells.is_missing_code(text) or vocabulary(text) in _NO_ANSWER:
        return None
    if (value := cells.number(text)) is not None:
        return value
    if (in_words := answer_in_words(text)) is not None:
        return in_words  # whatever code stands beside them
    if coded := re.fullmatch(r"\(?(\d)\)?\s*[-–=:.,)]?\s+\D.*|\D+\((\d)\)", text):
        return float(coded[1] or coded[2])
    raise TccError(f"“{text}” is not an answer")


def _prefix_and_number(column: str) -> tuple[str, int] | None:
    found = _NUMBERED.fullmatch("-".join(words(column)))
    if not found or _NOT_AN_ITEM & set(found["rest"].split("-")):
        return None
    prefix, number = found["prefix"].replace("-", ""), int(found["number"])
    if prefix == "dpq":  # NHANES numbers the PHQ-9's items in tens
        return "phq9", number // 10
    if prefix in ("phq", "gad") and number > 70:  # as in phq91
        return f"{prefix}{number // 10}", number % 10
    return prefix, number


def _scale_of(prefix: str, count: int) -> KnownScale | None:
    """A tenth PHQ question, or an eighth of the GAD-7, asks about difficulty and is not scored."""
    if prefix in ("phq", "phq8", "phq9") and count >= 9:
        return KNOWN["PHQ-9"]
    named = {("phq", 8): "phq8", ("gad", 7): "gad7", ("gad", 8): "gad7"}.get((prefix, count), prefix)
    for known in KNOWN.values():
        if (
            known.items
            and re.fullmatch(known.spelling, named)
            and count in (known.items, known.items + (named == "gad7"))
        ):
            return known
    return None


def numbered_items(table: Table) -> dict[str, list[str]]:
    """By scale, from names such as phq9_1 or EPDS item 3."""
    groups: dict[str, dict[int, str]] = defaultdict(dict)
    for column in table.columns:
        if found := _prefix_and_number(column):
            groups[found[0]].setdefault(found[1], column)
    items = {}
    for prefix, columns in groups.items():
        count = next(number for number in range(len(columns) + 1) if number + 1 not in columns)
        if known := _scale_of(prefix, count):
            items[known.scale.name] = [table.need(columns[number + 1]) for number in range(known.items)]
    return items


def worded_phq_items(table: Table) -> dict[str, list[str]]:
    """Columns in a row whose names or questions are the PHQ's, in its order."""
    texts = [vocabulary(column + table.wording.get(column, "")) for column in table.columns]
    for first in range(len(texts) - 7):
        asked = [bool(re.search(wording, text)) for wording, text in zip(_PHQ_WORDING, texts[first:], strict=False)]
        if all(asked[:8]):
            columns = table.columns[first : first + 9]
            if asked[8:] == [True]:
                return {"PHQ-9": columns}
            ninth = [
                column for column, text in zip(table.columns, texts, strict=True) if re.search(_PHQ_WORDING[8], text)
            ]
            if ninth or vocabulary(columns[0]).startswith("phq9"):
                raise TccError(
                    f"{table.name} has eight PHQ items from “{columns[0]}” on, and may have the ninth elsewhere: "
                    "name the items",
                    option="--items PHQ-9=COLUMN,COLUMN,...",
                )
            return {"PHQ-8": columns[:8]}
    return {}


def may_be_item(column: str) -> bool:
    found = _prefix_and_number(column)
    spellings = ["phq", "gad", *(known.spelling for known in KNOWN.values())]
    return bool(found) and any(re.fullmatch(spelling, found[0]) for spelling in spellings if found)


def scales_with_items(table: Table) -> list[str]:
    try:
        return list(numbered_items(table) or worded_phq_items(table))
    except TccError:  # reading the table says what is wrong
        return []
