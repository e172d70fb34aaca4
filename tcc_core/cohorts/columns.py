"""Which column of a clinic's table plays which role."""

import re

from tcc_core.cohorts.tables import Table, key
from tcc_core.errors import TccError

# Each role's usual names, the likeliest first.
ROLES = {
    "participant": "participant participantid subject subjectid patientid patient pid studyid recordid record "
    "personid speakerid id",
    "path": "path filepath file filename audio audiofile audiopath recording recordingfile wav wavfile",
    "label": "label class diagnosis depressed depression mdd phq8binary phq9binary phqbinary group status",
    "score": "",
    "visit": "visit visitid visitnumber session timepoint redcapeventname eventname event",
    "date": "date visitdate recordingdate recorded assessmentdate interviewdate sessiondate",
    "sex": "sex gender",
    "age": "age ageyears",
    "site": "site centre center clinic redcapdataaccessgroup dataaccessgroup",
    "split": "split set partition",
    "fold": "fold",
    "turns": "turns turnsfile rttm diarization diarisation",
    "speaker": "speaker",
    "channel": "channel",
}
_PERSON = re.compile(r"(speaker|subject|participant|patient|person)(id|code|name|no|nr|number)?|mrn|name")
_TOTAL = re.compile(r"(total|sum|score)?phq[89]?(total|sum|score|tot)*")
_ITEM = re.compile(r"phq(?:[89]?(?:item|q|question|i)|[89](?=\d))?0?([1-9])")
_ITEM_WORDS = ("nointerest", "depressed", "sleep", "tired", "appetite", "failure", "concentrating", "moving")


def _item_number(column: str) -> int | None:
    if match := _ITEM.fullmatch(key(column)):
        return int(match[1])
    word = re.sub(r"^phq[89]?", "", key(column))
    return _ITEM_WORDS.index(word) + 1 if word in _ITEM_WORDS and word != key(column) else None


def item_columns(table: Table) -> list[str]:
    """PHQ items 1 to 8 or 9, in order. "phq9" is an item where "phq7" is one, and otherwise a total."""
    bare = any(re.fullmatch(r"phq0?7", key(column)) for column in table.columns)
    found = [c for c in table.columns if _item_number(c) and (bare or key(c) not in ("phq8", "phq9"))]
    found.sort(key=lambda column: _item_number(column) or 0)
    if [_item_number(column) for column in found] not in (list(range(1, 9)), list(range(1, 10))):
        return []
    return [table.need(column) for column in found]


def is_known(column: str) -> bool:
    name = key(column)
    usual = any(name in names.split() for names in ROLES.values())
    return usual or name == "score" or bool(_TOTAL.fullmatch(name) or _item_number(column))


def _score_column(table: Table) -> str | None:
    items = item_columns(table)
    totals = [c for c in table.columns if _TOTAL.fullmatch(key(c)) and c not in items]
    bare = [c for c in totals if key(c) in ("phq8", "phq9")]
    if bare and not items and table.find("phq1"):
        raise TccError(
            f"In {table.name}, “{bare[0]}” stands beside single items, so it may be an item and not the total: "
            "name the total (--column score=NAME)."
        )
    if len(totals) > 1:
        raise TccError(
            f"{table.name} has several score columns ({', '.join(totals)}): choose one (--column score=NAME)."
        )
    return table.find(*totals, *(["score"] if not items else []))


def _refuse_row_numbers(table: Table, roles: dict[str, str]) -> None:
    """Taking a row's number for its person would let one person be both trained on and tested."""
    taken = roles["participant"]
    ids = {row[taken] for row in table.rows}
    if key(taken) not in ("id", "record", "recordid") or len(ids) < len(table.rows):
        return
    for column in table.columns:
        people = [row[column] for row in table.rows if row[column]]
        if (
            _PERSON.fullmatch(key(column))
            and 1 < len(set(people)) < len(people)
            and not (column == roles.get("speaker") and "turns" in roles)
        ):
            raise TccError(
                f"In {table.name}, “{taken}” differs on every row while “{column}” repeats: "
                "say which names the person (--column participant=NAME)."
            )


def recognise(table: Table, chosen: dict[str, str]) -> dict[str, str]:
    """Role to column. `chosen` overrules what the names suggest."""
    if unknown := sorted(chosen.keys() - ROLES.keys()):
        raise TccError(f"“{unknown[0]}” is not a role of a column: choose from {', '.join(ROLES)}.")
    roles = {role: table.need(name) for role, name in chosen.items() if name}
    taken = {key(column) for column in roles.values()}
    for role, names in ROLES.items():
        if role not in chosen:
            found = (
                _score_column(table) if role == "score" else table.find(*(n for n in names.split() if n not in taken))
            )
            if found and key(found) not in taken:
                roles[role] = found
    if "participant" not in roles and "speaker" in roles and "turns" not in roles:
        roles["participant"] = roles.pop("speaker")
    if "participant" in roles and "participant" not in chosen:
        _refuse_row_numbers(table, roles)
    return roles
