"""DAIC-WOZ (Gratch et al., 2014). The defects are those its documentation and Bailey and Plumbley (2021) report."""

import re
from pathlib import Path

from tcc_core.errors import TccError
from tcc_core.importers.corpora import daic
from tcc_core.importers.draft import Draft
from tcc_core.names import vocabulary
from tcc_core.records.importing import ImportOptions
from tcc_core.records.recordings import REMOVED, Turn, Turns, Words
from tcc_core.tables.reading import TableSource, read_table
from tcc_core.turns.lines import time_span

SIGN = r"(.*/)?((train|dev|test)_split_depression_avec2017\.csv|full_test_split\.csv|\d{3}_p\.zip)"
_SPLIT_FILES = {
    "train_split_depression_avec2017.csv": "train",
    "dev_split_depression_avec2017.csv": "dev",
    "full_test_split.csv": "test",
}
OFFSETS_S = {"318": 34.319917, "321": 3.8379167, "341": 6.1892, "362": 16.8582}
INTERRUPTIONS_S = {"373": (352.0, 428.0), "444": (286.0, 387.0)}  # for 373, both published accounts
_PROMPT = re.compile(r"\S+ \((?P<said>.*)\)")
"""The later transcripts give the interviewer's words after the prompt's code."""


def _turns(who: str, transcript: TableSource, draft: Draft) -> Turns:
    table = read_table(
        transcript, lambda c: vocabulary(c) in ("starttime", "stoptime", "speaker", "value"), quoted=False
    )
    start, stop, speaker, value = (table.need(name) for name in ("start_time", "stop_time", "speaker", "value"))
    offset = OFFSETS_S.get(who, 0.0)
    turns = []
    for row in table.rows:
        with draft.excluding(where := f"{table.name}, line {row.number}"):
            first, last = time_span(where, row[start], row[stop])
            if last < first:
                raise TccError("It ends before it starts.")
            speech = "scrubbed_entry" not in row[value].lower() and not re.search(r"[<\[]\s*sync", row[value], re.I)
            # Rows are never joined: three transcripts lack the interviewer, whose voice lies in their gaps.
            name = "participant" if vocabulary(row[speaker]) == "participant" else "interviewer"
            prompt = _PROMPT.fullmatch(row[value]) if name == "interviewer" else None
            words = Words.given(prompt["said"] if prompt else row[value]) if speech else None
            turns.append(Turn(first + offset, last + offset, name if speech else REMOVED, words))
    draft.note(
        "Only the participant's rows are used, less scrubbed entries, sync rows and overlap with the interviewer."
    )
    if offset:
        draft.note(f"{who}: the transcript is out of step with the audio, and {offset:.2f} s was added to its times.")
    if gap := INTERRUPTIONS_S.get(who):
        turns.append(Turn(*gap, REMOVED))
        draft.note(f"{who}: an interruption from {gap[0]:g} s to {gap[1]:g} s was removed.")
    return Turns(turns=turns, participant="participant")


def read(root: Path, options: ImportOptions) -> Draft:
    draft = daic.read("daic-woz", root, options, _SPLIT_FILES, _turns)
    men = sum(visit.info.get("sex") == "m" for visit in draft.visits)
    draft.note(f"Gender 0 is read as female and 1 as male, which gives {men} men; a full copy has 102 of 189.")
    return draft
