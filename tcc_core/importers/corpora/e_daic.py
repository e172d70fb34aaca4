"""E-DAIC (AVEC 2019). Its transcripts come from a speech recogniser, and do not say who speaks."""

from pathlib import Path

from tcc_core import spans
from tcc_core.errors import TccError
from tcc_core.importers.corpora import daic
from tcc_core.importers.draft import Draft
from tcc_core.names import vocabulary
from tcc_core.records.importing import ImportOptions
from tcc_core.records.recordings import Turn, Turns, Words
from tcc_core.tables.reading import TableSource, read_table
from tcc_core.turns.lines import time_span

SIGN = r"(.*/)?(\d{3}_p\.tar\.gz|(train|dev)_split\.csv)"
_SPLIT_FILES = {f"{split}_split.csv": split for split in ("train", "dev", "test")}


def _merged(rows: list[tuple[float, float, str]]) -> list[Turn]:
    """Rows that overlap are one turn."""
    rows, turns = sorted(rows), []
    for start, end in spans.merge(row[:2] for row in rows):
        text = " ".join(text for first, _, text in rows if start <= first < end)
        turns.append(Turn(start, end, "speech", Words.given(text)))
    return turns


def _turns(who: str, transcript: TableSource, draft: Draft) -> Turns:
    table = read_table(transcript, lambda column: vocabulary(column) in ("starttime", "endtime", "text"))
    start, end, text = (table.need(name) for name in ("Start_Time", "End_Time", "Text"))
    turns = []
    for row in table.rows:
        with draft.excluding(where := f"{table.name}, line {row.number}"):
            first, last = time_span(where, row[start], row[end])
            if last < first:
                raise TccError("It ends before it starts.")
            if last - first >= 30 and len(row[text].split()) < last - first:
                raise TccError(f"It stretches a few words over {last - first:.0f} s, which is a timing fault.")
            turns.append((first, last, row[text]))
    draft.note("E-DAIC's transcripts do not say who speaks, so some of the interviewer's voice remains.")
    draft.note("DAIC-WOZ's offsets and interruptions are not applied: it is unknown whether they hold here.")
    return Turns(turns=_merged(turns), participant="speech")


def read(root: Path, options: ImportOptions) -> Draft:
    return daic.read("e-daic", root, options, _SPLIT_FILES, _turns)
