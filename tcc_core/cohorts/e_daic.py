"""E-DAIC (AVEC 2019). Its transcripts come from a speech recogniser, and do not say who speaks."""

from pathlib import Path

from tcc_core.audio import spans
from tcc_core.cohorts import daic
from tcc_core.cohorts.draft import Draft
from tcc_core.cohorts.manifest import Cohort
from tcc_core.cohorts.options import ImportOptions
from tcc_core.cohorts.tables import TableSource, key, read_table
from tcc_core.cohorts.turns import time_span
from tcc_core.errors import TccError

SIGN = r"(.*/)?(\d{3}_p\.tar\.gz|(train|dev)_split\.csv)"
_SPLIT_FILES = {f"{split}_split.csv": split for split in ("train", "dev", "test")}


def _turns(who: str, transcript: TableSource, draft: Draft) -> list[tuple[float, float]]:
    table = read_table(transcript, lambda column: key(column) in ("starttime", "endtime", "text"))
    start, end, text = (table.need(name) for name in ("Start_Time", "End_Time", "Text"))
    turns = []
    for row in table.rows:
        with draft.excluding(where := f"{table.name}, line {row.number}"):
            first, last = time_span(where, row[start], row[end])
            if last < first:
                raise TccError("It ends before it starts.")
            if last - first >= 30 and len(row[text].split()) < last - first:
                raise TccError(f"It stretches a few words over {last - first:.0f} s, which is a timing fault.")
            turns.append((first, last))
    draft.note("E-DAIC's transcripts do not say who speaks, so some of the interviewer's voice remains.")
    draft.note("DAIC-WOZ's offsets and interruptions are not applied: it is unknown whether they hold here.")
    return spans.merge(turns)


def read(root: Path, options: ImportOptions) -> Cohort:
    return daic.read("e-daic", root, options, _SPLIT_FILES, _turns)
