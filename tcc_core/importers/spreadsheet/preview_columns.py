"""The columns in which a downloaded preview says what is doubtful. They are read back, and stay out of the cohort."""

from tcc_core.importers.draft import Match
from tcc_core.tables.table import Row, Table

PROPOSAL, PARTICIPANT, DOUBT = "proposal", "proposed_participant", "doubt"


def cells_of(match: Match) -> dict[str, object]:
    """The participant's own column stays empty, so that importing the table confirms no guess."""
    return {
        "visit": match.visit,
        "task": match.task,
        PARTICIPANT: match.participant,
        PROPOSAL: f"{match.participant} {match.visit}".strip(),
        DOUBT: match.doubt,
    }


def without_proposals(table: Table) -> tuple[Table, list[Row]]:
    """The table without those columns, and apart from it the rows of the files that nobody has settled."""
    path, person, doubt = table.find("path"), table.find("participant"), table.find(DOUBT)
    if not (path and person and doubt and table.find(PROPOSAL)):
        return table, []
    own = {table.find(name) for name in (PROPOSAL, PARTICIPANT, DOUBT)}
    waiting = [row for row in table.rows if row[doubt] and not row[person]]
    names = {"path": path, DOUBT: doubt} | {name: table.find(name) for name in (PARTICIPANT, "visit", "task")}
    settled = [row for row in table.rows if row[person] or not row[doubt]]
    rest = table.with_rows(settled, [column for column in table.columns if column not in own])
    return rest, [row.with_cells({name: row[column] for name, column in names.items()}) for row in waiting]


def match_of(row: Row, path: str) -> Match:
    """Of one of those rows."""
    participant, visit, task = (row[name].removeprefix("'") for name in (PARTICIPANT, "visit", "task"))
    return Match(path, participant, visit, task, row[DOUBT])
