"""Columns that are likely to identify a person. The values' structure decides, and a header may add to it."""

import datetime
import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from tcc_core.names import words
from tcc_core.records.cohorts import Cohort
from tcc_core.tables import cells

IDS = "participant"
"""Under this name `likely_identifiers` reports the ids themselves."""
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_YEAR, _DAY = r"(?:19|20)\d\d", r"(?:0?[1-9]|[12]\d|3[01])"
DATE = re.compile(
    rf"(?<!\d)(?:{_YEAR}[-/._ ]{_DAY}[-/._ ]{_DAY}|{_DAY}[-/._] ?{_DAY}[-/._] ?{_YEAR}|{_DAY}[-/.]{_DAY}[-/.]\d\d"
    rf"|{_YEAR}(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
    rf"|{_DAY}(?:st|nd|rd|th|\.)?[- ]?{_MONTH},?[- ]?(?:{_YEAR}|\d\d)|{_MONTH} {_DAY}(?:st|nd|rd|th)?,? {_YEAR})"
    r"(?:,?[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?:Z|[+-]\d\d:?\d\d)?)?(?!\d)",
    re.IGNORECASE,
)
"""A whole date as people write it, with any time of day."""
ANY_DATE = re.compile(
    rf"{DATE.pattern}|(?<!\d)(?:{_YEAR}[01]\d[0-3]\d[T_ -]?[0-2]\d[0-5]\d(?:[0-5]\d)?|{_YEAR}[-_ ]?{_MONTH}[-_ ]?{_DAY}"
    rf"|{_DAY}_{_DAY}_\d\d|{_DAY}\.? [^\W\d_]{{3,9}}\.? {_YEAR}|(?:[0-2]\d|3[01]){{2}}{_YEAR}"
    rf"|(?<![^\W\d_]){_MONTH}[-/ ,]*{_YEAR}|{_YEAR}[-/](?:0[1-9]|1[0-2])|(?:0?[1-9]|1[0-2])/{_YEAR})(?!\d)",
    re.IGNORECASE,
)
"""Also one with its month in another language, or without separators, or without its day."""
_EMAIL = re.compile(r"[^\s@]@[\w-]+(\.[\w-]+)*\.[^\W\d_]{2,}")
_PHONE = re.compile(r"\+\d[\d ()./-]{7,18}|\(?\d{2,5}\)?[ ./-]\d{3,4}[ .-]\d{2,4}|0\d{2,4}[ /-]\d{5,8}")
_NETWORK_ADDRESS = re.compile(r"\d{1,3}(\.\d{1,3}){3}")
_CODE = re.compile(r"[A-Za-z]{0,4}[ -]?\d[\d -]{4,}\d[A-Za-z]{0,2}|(?=.*\d.*\d)(?=.*[A-Za-z])[A-Za-z\d-]{12,}")
_NAME_PART = r"[^\W\d_]+(?:['’.-][^\W\d_]*)*"
_NAME = re.compile(rf"{_NAME_PART}(,? {_NAME_PART}){{0,4}}")
_HEADERS = {
    "names": r"(first|last|given|family|full|sur|fore|middle|maiden|nick|vor|nach|patient|participant|subject|pt)?name"
    r"|initials|nom|prénom|nombre|apellidos?|(nextof)?kin|emergencycontact",
    "birth dates": r"dob|.*birth(date|day).*|.*dateofbirth.*|birth|born|geburtsdatum|geburtstag",
    "contact details": r".*email(address)?|mail|.*phone(number|no)?|tel|telefon|mobile(number)?|contact(details)?",
    "addresses": r"(home|street|postal|ip)?address|street|post(al)?code|zip(code)?|plz",
    "record numbers": r"mrn|ssn|(nhs|hospital|insurance|passport|medicalrecord|socialsecurity)(number|no|nr|id)?",
}
_NOTES_HEADER = re.compile(r"notes?|comments?|remarks?|freetext|bemerkung(en)?")
_NOT_A_PERSON = re.compile(
    r"medic|drug|antidepress|treat|therap|diagnos|arm$|group|site|cent(er|re)|clinic$|hospital|device|microphone"
    r"|language|countr|ethnic|race|educat|status|occupation|task|condition|severity|sex|gender"
)
_COUNTED = re.compile(r"income|salary|cost|count|steps|samples|bytes|size|platelets|duration|^(ms|s|hz)$")
_LOOKED_AT = 500
"""Distinct values, spread over the column. Emails are looked for in all."""
_YEARS_BEFORE_VISITS = 12


def _most(texts: list[str], fits: Callable[[str], object], share: float = 0.7) -> bool:
    return sum(bool(fits(text)) for text in texts) >= share * len(texts)


def _is_phone(text: str) -> bool:
    return bool(_PHONE.fullmatch(text)) and not DATE.fullmatch(text)


def _is_code(text: str) -> bool:
    return bool(_CODE.fullmatch(text)) and not DATE.fullmatch(text)


def _is_name(text: str) -> bool:
    """Capitalised words, or a script that has no capitals. “van” and “de” may stand between."""
    parts = text.split()
    return bool(_NAME.fullmatch(text)) and not parts[0][0].islower() and not parts[-1][0].islower()


@dataclass
class _Column:
    header: str
    by_person: dict[str, set[str]]

    @cached_property
    def distinct(self) -> list[str]:
        return sorted({text for own in self.by_person.values() for text in own})

    @cached_property
    def sample(self) -> list[str]:
        return self.distinct[:: len(self.distinct) // _LOOKED_AT + 1]

    @cached_property
    def is_constant(self) -> bool:
        """Within nearly every person."""
        return sum(len(own) == 1 for own in self.by_person.values()) >= 0.8 * len(self.by_person)

    @property
    def is_personal(self) -> bool:
        """Each person has one value, which hardly anyone shares."""
        return self.is_constant and len(self.distinct) >= 0.8 * len(self.by_person)

    @property
    def is_category(self) -> bool:
        return 3 * len(self.distinct) <= len(self.by_person)

    def header_has(self, pattern: re.Pattern[str]) -> bool:
        return any(map(pattern.search, words(self.header)))


def _holds_birth_dates(column: _Column, first_year: int) -> bool:
    if not column.is_constant or not _most(column.sample, DATE.fullmatch):
        return False
    years = [int(found[0]) for text in column.sample if (found := re.search(_YEAR, text))]
    if not years:  # they have two digits
        return len({text[-2:] for text in column.sample}) > _YEARS_BEFORE_VISITS
    return statistics.median(years) <= first_year - _YEARS_BEFORE_VISITS


def _holds_codes(column: _Column) -> bool:
    """A measured amount has no fixed length, and changes between visits."""
    if not column.is_personal or column.header_has(_COUNTED) or not _most(column.sample, _is_code):
        return False
    usual_length = statistics.mode(map(len, column.sample))
    return usual_length >= 9 or _most(column.sample, lambda text: len(text) == usual_length and text[-2:] != "00")


def _holds_names(column: _Column) -> bool:
    if not column.is_personal or column.header_has(_NOT_A_PERSON) or not _most(column.sample, _is_name):
        return False
    has_surnames = _most(column.sample, lambda text: " " in text)
    return len(column.distinct) >= (3 if has_surnames else 8)


def _holds_free_text(column: _Column) -> bool:
    if column.is_category:
        return False
    if any(map(_NOTES_HEADER.fullmatch, words(column.header))):
        return any(len(text.split()) > 1 or len(text) > 40 for text in column.sample)
    fewest_words = 10 if column.header_has(_NOT_A_PERSON) else 5
    return _most(column.sample, lambda text: len(text.split()) >= fewest_words or len(text) > 80, share=0.25)


def _by_header(column: _Column) -> str | None:
    """A column of yes and no, such as “phone” for an interview by telephone, identifies nobody."""
    if all(len(text) < 2 or text.casefold() in ("yes", "no", "true", "false") for text in column.sample):
        return None
    header = "".join(word for word in words(column.header) if not word.isdigit())
    for kind, pattern in _HEADERS.items():
        if re.fullmatch(pattern, header) and (kind == "addresses" or not column.is_category):
            return f"Its name suggests {kind}."
    return None


def _reason(column: _Column, first_year: int) -> str | None:
    if any("@" in text and _EMAIL.search(text) for text in column.distinct):
        return "It holds email addresses."
    if _most(column.sample, _NETWORK_ADDRESS.fullmatch):
        return "It holds network addresses."
    if _most(column.sample, _is_phone, share=0.5):
        return "It seems to hold phone numbers."
    if _holds_birth_dates(column, first_year):
        return "It seems to hold birth dates."
    if _holds_free_text(column):
        return "It holds free text, which may name people or places."
    if _holds_names(column):
        return "It seems to hold names."
    if reason := _by_header(column):
        return reason
    return "It holds a long code for each person, such as a record number." if _holds_codes(column) else None


def _about_ids(participants: list[str]) -> str | None:
    ids = _Column("", {name: {name} for name in participants})
    if any(map(_EMAIL.search, participants)):
        return "The ids hold email addresses."
    if _most(ids.sample, lambda text: _is_name(text.replace("_", " ")) and re.search(r"[^\W\d_]{3}", text.lower())):
        is_series = len(participants) > 1 and len({text[:-1] for text in ids.sample}) == 1  # as “Case A”, “Case B”
        is_code = _most(ids.sample, lambda text: text.isupper() and " " not in text)
        return None if is_series or is_code else "The ids look like names."
    if _most(ids.sample, lambda text: _is_phone(text) or re.search(r"\d{6}", text)):
        numbers = [int(re.sub(r"\D", "", text)[-18:] or 0) for text in ids.sample]
        # A study counts up from 1 at each site, which leaves small numbers at the end.
        if statistics.median(number % 1000 for number in numbers) > len(participants) + 20:
            return "The ids look like record numbers."
    return None


def _own_columns(cohort: Cohort) -> Iterable[_Column]:
    found: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for visit in cohort.visits:
        for header, text in visit.info.items():
            if not cells.is_missing(text):
                found[header][visit.participant].add(text)
    return (_Column(header, by_person) for header, by_person in found.items())


def likely_identifiers(cohort: Cohort) -> dict[str, str]:
    """The user's columns that may identify a person, each with a sentence that says why and quotes no value.

    `IDS` is among them if the participants' ids look like names, emails or record numbers.
    """
    years = [int(visit.date[:4]) for visit in cohort.visits if visit.date]
    first_year = min(years, default=datetime.date.today().year)
    found = {column.header: _reason(column, first_year) for column in _own_columns(cohort)}
    if cohort.visits and (reason := _about_ids(cohort.participants)):
        found = {IDS: reason} | found
    return {header: reason for header, reason in found.items() if reason}


SPEAKER, EXCLUSION = "speaker", "missing_recording"
"""The export's columns that hold what users typed about recordings."""


def in_export(cohort: Cohort) -> dict[str, str]:
    """`likely_identifiers`, with the export's columns for speakers' names and for reasons to exclude a recording."""
    found: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for visit in cohort.visits:
        for file in visit.files:
            if file.turns_in_use:
                found[SPEAKER][visit.participant].add(file.turns_in_use.participant)
            if file.exclusion:
                found[EXCLUSION][visit.participant].add(file.exclusion)
    reasons = {name: _reason(_Column("", texts), datetime.date.today().year) for name, texts in found.items()}
    return {name: reason for name, reason in reasons.items() if reason} | likely_identifiers(cohort)


def pointed_out(cohort: Cohort) -> dict[str, str]:
    """What an import says of them: a sentence for each, with the option that would keep it out."""
    found = {}
    for name, reason in likely_identifiers(cohort).items():
        if name in cohort.own_columns:
            found[f"“{name}” may identify people. {reason}"] = f'--leave-out "{name}"'
        else:
            found[f"{reason.removesuffix('.')}, and may identify people."] = "export with --deidentify"
    return found
