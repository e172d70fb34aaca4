"""MODMA's audio (Cai et al., Lanzhou University): a workbook, and a folder of 29 recordings per person."""

import re
from collections import defaultdict
from pathlib import Path

from tcc_core.cohorts import cells, sources
from tcc_core.cohorts.draft import Draft
from tcc_core.cohorts.manifest import AudioFile, Cohort, Labels
from tcc_core.cohorts.options import ImportOptions
from tcc_core.cohorts.tables import key, read_table
from tcc_core.errors import TccError

SIGN = r"(.*/)?subjects_information_audio.*\.xlsx"


def read(root: Path, options: ImportOptions) -> Cohort:
    workbook = next((path for path in sources.walk(root) if re.fullmatch(SIGN, path.name.lower())), None)
    if workbook is None:
        raise TccError(f"{root} has no subjects_information_audio_lanzhou_2015.xlsx, which holds MODMA's labels.")
    table = read_table(workbook, lambda column: key(column) in ("subjectid", "type", "age", "gender", "phq9"))
    person, kind = table.need("subject id"), table.need("type")
    age, gender, score = table.find("age"), table.find("gender"), table.find("PHQ-9")
    draft = Draft("modma", root, Labels(negative="healthy control", positive="major depression"))
    draft.note("The label is the clinical diagnosis in column “type”, not a PHQ-9 cut-off.")
    recordings, rows = defaultdict(list), defaultdict(list)
    for path in sorted(sources.audio_files(root), key=lambda path: path.stem.zfill(8)):
        recordings[path.parent.name.zfill(8)].append(AudioFile(path=draft.relative(path)))
    for row in table.rows:
        if row[person] or row[kind]:  # the other rows hold only the legend beside the table
            rows[row[person].zfill(8)].append(row)
    for who in sorted(recordings.keys() | rows.keys()):
        with draft.excluding(f"participant {who}"):
            kinds = {key(row[kind]) for row in rows.get(who, [])}
            if kinds not in ({"mdd"}, {"hc"}):
                raise TccError(f"The workbook gives it {' and '.join(sorted(kinds)) or 'no type'}, not MDD or HC.")
            row = rows[who][0]
            info = {"sex": cells.sex(row[gender]) or "", "age": row[age], "score": row[score]}
            draft.add(who, int(kinds == {"mdd"}), recordings.get(who, []), info)
    return draft.finish(sum(map(len, rows.values())), len(recordings.keys() | rows.keys()))
