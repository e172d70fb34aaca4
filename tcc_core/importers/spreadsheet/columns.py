"""Which column of a clinic's table plays which role."""

import re

from tcc_core.errors import TccError
from tcc_core.importers.spreadsheet import classes
from tcc_core.importers.spreadsheet.scales import is_scale_column
from tcc_core.names import vocabulary
from tcc_core.tables.table import Table

# Each role's usual names, the likeliest first.
_NAMES = {
    "participant": "participant participantid subject subjectid patientid patient pid studyid recordid record "
    "personid speakerid id seqn usubjid subjid",
    "path": "path filepath file filename audio audiofile audiopath recording recordingfile wav wavfile",
    "label": "label class diagnosis depressed depression mdd phq8binary phq9binary phqbinary group status",
    "score": "",
    "visit": "visit visitid visitnumber visitname session sessionid timepoint redcapeventname eventname event",
    "date": (
        "date visitdate recordingdate recorded recordeddate assessmentdate interviewdate sessiondate acqtime timestamp"
    ),
    "task": "task speechtask taskname",
    "sex": "sex gender",
    "age": "age ageyears",
    "site": "site centre center clinic redcapdataaccessgroup dataaccessgroup",
    "split": "split set partition",
    "fold": "fold",
    "turns": "turns turnsfile rttm diarization diarisation textgrid",
    "speaker": "speaker",
    "channel": "channel",
    "track": "soundtrack audiotrack",
}
ROLES = {role: names.split() for role, names in _NAMES.items()}
_USUAL = {name for names in ROLES.values() for name in names}
_PERSON = re.compile(r"(speaker|subject|participant|patient|person)(id|code|name|no|nr|number)?|mrn|name")
_ASKS_FOR_ID = re.compile(r"(study|participant|subject|patient)(id|code|number)")
_UPLOAD_PLACEHOLDER = "[document]"
"""REDCap writes this in place of an uploaded file's name."""


def is_known(column: str) -> bool:
    return vocabulary(column) in _USUAL or is_scale_column(column)


def _refuse_row_numbers(table: Table, roles: dict[str, str]) -> None:
    """Taking a row's number for its person would let one person be both trained on and tested."""
    taken = roles["participant"]
    ids = {row[taken] for row in table.rows}
    if vocabulary(taken) not in ("id", "record", "recordid") or len(ids) < len(table.rows):
        return
    for column in filter(lambda column: _PERSON.fullmatch(vocabulary(column)), table.columns):
        people = [row[column] for row in table.rows if row[column]]
        names_turns = column == roles.get("speaker") and "turns" in roles
        if 1 < len(set(people)) < len(people) and not names_turns:
            raise TccError(
                f"In {table.name}, “{taken}” differs on every row while “{column}” repeats: say which names the person",
                option="--column participant=NAME",
            )


def _asking_for_id(table: Table) -> str | None:
    """A form names its columns by its questions, such as "What is your study code?"."""
    found = [column for column in table.columns if _ASKS_FOR_ID.search(vocabulary(table.wording.get(column, column)))]
    return found[0] if len(found) == 1 else None


def recognise(table: Table, chosen: dict[str, str]) -> dict[str, str]:
    """Role to column. `chosen` overrules what the names suggest."""
    if unknown := sorted(chosen.keys() - ROLES.keys()):
        raise TccError(f"“{unknown[0]}” is not a role of a column: choose from {', '.join(ROLES)}.")
    roles = {role: table.need(name) for role, name in chosen.items() if name}
    taken = {vocabulary(column) for column in roles.values()}
    if table.wording and table.find("ResponseId"):
        taken.add("status")  # Qualtrics' kind of response
    if "label" not in chosen and (described := next(filter(classes.DESCRIBED.fullmatch, table.columns), None)):
        roles["label"] = described
    for role, names in ROLES.items():
        if role not in chosen and role not in roles and (found := table.find(*(n for n in names if n not in taken))):
            roles[role] = found
    if "participant" not in roles and "speaker" in roles and "turns" not in roles:
        roles["participant"] = roles.pop("speaker")
    if "participant" not in roles and (asking := _asking_for_id(table)):
        roles["participant"] = asking
    if "participant" in roles and "participant" not in chosen:
        _refuse_row_numbers(table, roles)
    if "path" in roles and {row[roles["path"]] for row in table.rows} <= {"", _UPLOAD_PLACEHOLDER}:
        del roles["path"]
    return roles
