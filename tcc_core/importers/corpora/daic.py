"""What DAIC-WOZ and E-DAIC share: one archive or folder per interview, and label files by split."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from tcc_core import limits
from tcc_core.audio import archives, folders
from tcc_core.cohorts.known_scales import KNOWN
from tcc_core.errors import TccError
from tcc_core.importers.draft import Draft
from tcc_core.importers.spreadsheet.totals import checked_total
from tcc_core.names import vocabulary
from tcc_core.records.importing import ImportOptions
from tcc_core.records.recordings import AudioFile, Turns
from tcc_core.records.visits import Visit
from tcc_core.tables import cells
from tcc_core.tables.reading import TableSource, read_table

TurnReader = Callable[[str, TableSource, Draft], Turns]
_PHQ_8 = KNOWN["PHQ-8"].scale
_SCORE, _BINARY = ("PHQ8_Score", "PHQ_Score"), ("PHQ8_Binary", "PHQ_Binary")
_SEXES: dict[float | None, str] = {0: "f", 1: "m"}
_KNOWN = {vocabulary(name) for name in ("Participant_ID", "Gender", *_SCORE, *_BINARY)}


@dataclass(frozen=True)
class _Labelled:
    total: float
    info: dict[str, str]


def _read_labels(draft: Draft, label_files: dict[Path, str]) -> tuple[dict[str, _Labelled], set[str], int]:
    """The usable labels, every id that has a row, and the number of rows."""
    found: dict[str, list[_Labelled]] = defaultdict(list)
    listed, rows = set(), 0
    for path, split in label_files.items():
        table = read_table(path, lambda column: vocabulary(column) in _KNOWN)
        person, total = table.need("Participant_ID"), table.need(*_SCORE)
        binary, gender = table.find(*_BINARY), table.find("Gender")
        rows += len(table.rows)
        for row in table.rows:
            with draft.excluding(f"{path.name}, row {row.number} (participant {row[person]})"):
                if row.fault or (number := cells.number(row[person])) is None:
                    raise TccError(row.fault or "It has no participant id.")
                listed.add(who := f"{number:g}")
                score = checked_total(row[total], "PHQ-8 total", _PHQ_8)
                label = _PHQ_8.labels().classify(None, {_PHQ_8.name: score}) or 0
                if draft.labels == _PHQ_8.labels() and cells.number(row[binary]) == 1 - label:
                    draft.note(
                        f"{who}: the shipped label {1 - label} disagrees with the score {score:g}, and was "
                        f"corrected to {label}."
                    )
                sex = _SEXES.get(cells.number(row[gender])) or cells.sex(row[gender]) or ""
                found[who].append(_Labelled(score, {"split": split, "sex": sex}))
    for who, entries in list(found.items()):
        if any(entry != entries[0] for entry in entries):
            draft.exclude(f"participant {who}", "The label files give it conflicting scores or splits.")
            del found[who]
    return {who: entries[0] for who, entries in found.items()}, listed, rows


def _interview(who: str, paths: list[Path], draft: Draft) -> tuple[AudioFile, TableSource]:
    """Its audio and transcript. Unpacked files are preferred to their archive."""
    audio, transcript = f"{who}_audio.wav", f"{who}_transcript.csv"
    loose = {path.name.lower(): path for path in paths}
    if audio in loose and transcript in loose:
        return AudioFile(path=draft.relative(loose[audio])), loose[transcript]
    archive = next((path for name, path in loose.items() if name not in (audio, transcript)), None)
    inside = {PurePosixPath(name).name.lower(): name for name in archives.members(archive)} if archive else {}
    if archive is None or audio not in inside or transcript not in inside:
        raise TccError(f"Its {'transcript' if audio in (inside or loose) else 'audio file'} is missing.")
    text = archives.read_member(archive, inside[transcript], limits.TABLE_BYTES)
    return AudioFile(path=draft.relative(archive), member=inside[audio]), (PurePosixPath(inside[transcript]).name, text)


def read(
    source_format: str, root: Path, options: ImportOptions, split_files: dict[str, str], read_turns: TurnReader
) -> Draft:
    """`split_files` maps the label files' names, in lower case, to their splits."""
    classes = _PHQ_8.labels(options.cutoff)
    draft = Draft(source_format, root, classes, [_PHQ_8.but(cutoff=classes.cutoff)])
    files, interviews = folders.walk(root), defaultdict(list)
    for path in files:
        if match := re.fullmatch(r"(\d{3})_(p\.zip|p\.tar\.gz|p\.tar|audio\.wav|transcript\.csv)", path.name.lower()):
            interviews[match[1]].append(path)
    if not (
        label_files := {path: split_files[path.name.lower()] for path in files if path.name.lower() in split_files}
    ):
        raise TccError(
            f"{root} has none of the label files ({', '.join(split_files)}): put them beside the interviews."
        )
    labels, listed, rows = _read_labels(draft, label_files)
    draft.note(f"The label is “{classes.positive}”, derived from the score.")
    for who in sorted(interviews.keys() | labels.keys()):
        with draft.excluding(f"participant {who}", who):
            if who not in interviews:
                raise TccError("Its interview is not in the folder.")
            if who not in listed:
                raise TccError(f"None of the label files ({', '.join(split_files)}) gives its score.")
            if who in labels:
                audio, transcript = _interview(who, interviews[who], draft)
                if not (turns := read_turns(who, transcript, draft)).kept:
                    raise TccError("Its transcript has no participant rows.")
                file = audio.but(turns=turns, task="interview")
                draft.add(
                    Visit(participant=who, scores={_PHQ_8.name: labels[who].total}, files=[file], info=labels[who].info)
                )
    return draft.counted(rows, len(interviews.keys() | listed))
