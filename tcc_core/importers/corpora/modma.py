"""MODMA's audio (Cai et al., Lanzhou University): a workbook, and a folder of 29 recordings per person."""

import re
from collections import defaultdict
from pathlib import Path

from tcc_core.audio import folders
from tcc_core.cohorts.known_scales import KNOWN
from tcc_core.errors import TccError
from tcc_core.importers.draft import Draft
from tcc_core.names import vocabulary
from tcc_core.records.importing import ImportOptions
from tcc_core.records.recordings import AudioFile
from tcc_core.records.scales import Labels
from tcc_core.records.visits import Visit
from tcc_core.tables import cells
from tcc_core.tables.reading import read_table

SIGN = r"(.*/)?subjects_information_audio.*\.xlsx"


def read(root: Path, options: ImportOptions) -> Draft:
    workbook = next((path for path in folders.walk(root) if re.fullmatch(SIGN, path.name.lower())), None)
    if workbook is None:
        raise TccError(f"{root} has no subjects_information_audio_lanzhou_2015.xlsx, which holds MODMA's labels.")
    table = read_table(workbook, lambda column: vocabulary(column) in ("subjectid", "type", "age", "gender", "phq9"))
    person, kind = table.need("subject id"), table.need("type")
    age, gender, score = table.find("age"), table.find("gender"), table.find("PHQ-9")
    phq = KNOWN["PHQ-9"].scale
    draft = Draft("modma", root, Labels(negative="healthy control", positive="major depression"), [phq])
    draft.note("The label is the clinical diagnosis in column “type”, not a PHQ-9 cut-off.")
    recordings, rows = defaultdict(list), defaultdict(list)
    for path in sorted(folders.audio_files(root), key=lambda path: path.stem.zfill(8)):
        recordings[path.parent.name.zfill(8)].append(AudioFile(path=draft.relative(path)))
    for row in table.rows:
        if row[person] or row[kind]:  # the other rows hold only the legend beside the table
            rows[row[person].zfill(8)].append(row)
    for who in sorted(recordings.keys() | rows.keys()):
        with draft.excluding(f"participant {who}"):
            kinds = {vocabulary(row[kind]) for row in rows.get(who, [])}
            if kinds not in ({"mdd"}, {"hc"}):
                raise TccError(f"The workbook gives it {' and '.join(sorted(kinds)) or 'no type'}, not MDD or HC.")
            row = rows[who][0]
            info = {"sex": cells.sex(row[gender]) or "", "age": row[age]}
            total = cells.number(row[score])
            scores = {phq.name: total} if total is not None and phq.lowest <= total <= phq.highest else {}
            label, files = int(kinds == {"mdd"}), recordings.get(who, [])
            draft.add(Visit(participant=who, label=label, scores=scores, files=files, info=info))
    return draft.counted(sum(map(len, rows.values())), len(recordings.keys() | rows.keys()))
