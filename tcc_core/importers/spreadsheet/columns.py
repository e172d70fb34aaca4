"""Which column of a clinic's table plays which role."""

from collections import defaultdict

from tcc_core.cohorts.known_scales import USUAL, Catalogue, without_group
from tcc_core.errors import TccError
from tcc_core.importers.spreadsheet import classes
from tcc_core.importers.spreadsheet.scale_names import is_scale_column
from tcc_core.names import vocabulary
from tcc_core.tables.table import Table

# Each role's usual names, the likeliest first.
_NAMES = {
    "participant": "participant participantid subject subjectid patientid patient pid studyid recordid record "
    "personid speakerid id seqn usubjid subjid",
    "path": "path filepath file filename audio audiofile audiopath recording recordingfile wav wavfile",
    "label": "label class diagnosis depressed depression mdd phq8binary phq9binary phqbinary group status",
    "score": "",
    "baseline": "",
    "visit": "visit visitid visitnumber visitname session sessionid timepoint redcapeventname eventname event "
    "avisit visitnum",
    "date": "date visitdate recordingdate recorded recordeddate assessmentdate interviewdate sessiondate acqtime "
    "timestamp",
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
ROLES["date"] += ["qsdtc", "rsdtc", "adt"]  # CDISC's
_USUAL = {name for names in ROLES.values() for name in names}
_UPLOAD_PLACEHOLDER = "[document]"
"""REDCap writes this in place of an uploaded file's name."""


def is_role_name(column: str) -> bool:
    return vocabulary(without_group(column)) in _USUAL


def is_known(column: str, catalogue: Catalogue = USUAL) -> bool:
    return is_role_name(column) or is_scale_column(column, catalogue)


def named_for(table: Table, role: str) -> list[str]:
    """The columns that have one of its usual names, the likeliest first."""
    wanted, found = ROLES[role], defaultdict(list)
    for column in table.columns:
        if (key := vocabulary(without_group(column))) in wanted:
            found[key].append(column)
    return [column for key in wanted for column in found[key]]


def has_visit_column(table: Table, chosen: dict[str, str]) -> bool:
    return bool(chosen.get("visit") or named_for(table, "visit"))


def instance_column(table: Table) -> str | None:
    """REDCap numbers the rows of a repeating form in it."""
    return table.find("redcap_repeat_instance", "repeat instance")


def _without_row_keys(table: Table, named: list[str]) -> list[str]:
    """A visit_id that differs on every row gives way to a column whose names recur."""
    recurring = [column for column in named if len(set(table.texts(column))) < len(table.texts(column))]
    return [column for column in named if not recurring or column in recurring or not vocabulary(column).endswith("id")]


def recognise(table: Table, chosen: dict[str, str]) -> dict[str, str]:
    """Role to column. `chosen` overrules what the names suggest. `people.py` settles the participant's."""
    if unknown := sorted(chosen.keys() - ROLES.keys()):
        raise TccError(f"“{unknown[0]}” is not a role of a column: choose from {', '.join(ROLES)}.")
    roles = {role: table.need(name) for role, name in chosen.items() if name}
    taken = set(roles.values())
    if table.find("ResponseId"):
        taken.add(table.find("Status") or "")  # Qualtrics' kind of response
    if "label" not in chosen and (described := next(filter(classes.DESCRIBED.fullmatch, table.columns), None)):
        roles["label"] = described
    for role in [role for role in ROLES if role not in chosen and role not in roles]:
        named = [column for column in named_for(table, role) if column not in taken]
        if role == "visit":
            named = _without_row_keys(table, named)
        if named:
            roles[role] = named[0] if role == "participant" else table.need(vocabulary(named[0]))
    if "path" in roles and {row[roles["path"]] for row in table.rows} <= {"", _UPLOAD_PLACEHOLDER}:
        del roles["path"]
    return roles
