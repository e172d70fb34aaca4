"""Which part of each of a table's recordings is the participant: their turns, their channel, or all of it."""

import functools
from collections.abc import Collection
from pathlib import Path

from tcc_core.audio.folders import on_disk
from tcc_core.errors import TccError
from tcc_core.importers.draft import Draft
from tcc_core.importers.spreadsheet.paths import Folder
from tcc_core.names import name_key, vocabulary
from tcc_core.records.importing import ImportOptions
from tcc_core.records.recordings import VOWEL, AudioFile, Turns
from tcc_core.tables import cells
from tcc_core.turns.file import TurnsFile
from tcc_core.turns.neighbours import ONLY_TURNS, Neighbours, choose
from tcc_core.turns.remarks import Remarks, listed
from tcc_core.turns.speakers import Cast, allows_nobody, names_given, question

_SIDES = {"left": 1, "l": 1, "right": 2, "r": 2}


def _counted(text: str, what: str) -> int | None:
    if not text:
        return None
    number = _SIDES.get(vocabulary(text)) or cells.number(text)
    if not number or number % 1:
        raise TccError(f"Its {what} is “{text}”: write left, right, or a number from 1.")
    return int(number)


class _Findings:
    """What a study's turns files leave open or leave out, to be said once for them all."""

    def __init__(self) -> None:
        self.remarks = Remarks()
        self.files_by_remark: dict[str, dict[Path, None]] = {}
        self.casts: list[tuple[Path, Cast]] = []

    def add_remarks(self, source: Path, remarks: Remarks) -> None:
        self.remarks.include(remarks)
        for remark in remarks.counts:
            self.files_by_remark.setdefault(remark, {})[source] = None

    def add(self, source: Path, cast: Cast) -> None:
        self.add_remarks(source, cast.remarks)
        self.casts.append((source, cast))

    def ask(self, interviewers: list[str] | None) -> None:
        """The proposal has every file's speakers, so that one answer serves them all.

        An answer settles the files that have someone whom it names, and the tiers that it leaves out in those.
        """
        casts = [cast for _, cast in self.casts]
        names = names_given(interviewers)
        of_tiers = [cast for cast in casts if cast.others or cast.left_out]
        misspelt = [name for name in names if all(name in cast.missing for cast in of_tiers)]

        def is_answered(cast: Cast) -> bool:
            return len(cast.missing) < len(names) if names else bool(cast.others)

        settled = {name_key(name) for cast in casts if is_answered(cast) for name in cast.left_out}
        unsettled = [
            (source, name)
            for source, cast in self.casts
            for name in cast.open
            if not is_answered(cast) and name_key(name) not in settled
        ]
        doubts = [] if allows_nobody(interviewers) else unsettled
        if misspelt or not names:
            doubts = [(source, name) for source, cast in self.casts for name in cast.open]
        if doubts:
            speakers = list(dict.fromkeys(name for cast in casts for name in cast.others))
            files, open_tiers = (dict.fromkeys(each) for each in zip(*doubts, strict=True))
            raise question(_where(files), speakers, list(open_tiers), misspelt, or_nobody=bool(unsettled))

    def notes(self) -> list[str]:
        return [self.remarks.sentence(remark, _where(files)) for remark, files in self.files_by_remark.items()]


def _where(files: Collection[Path]) -> str:
    names = [file.name for file in files]
    return names[0] if len(names) == 1 else f"{len(names)} turns files ({listed(names)})"


class Selector:
    def __init__(self, draft: Draft, options: ImportOptions, audio: Folder, beside_table: Folder) -> None:
        self.draft, self.options, self.audio, self.beside_table = draft, options, audio, beside_table
        self.neighbours = Neighbours(audio.paths)
        self.read_turns = functools.cache(TurnsFile)
        self.first_use: dict[Path, str] = {}
        self.findings = _Findings()

    def _turns_file(self, path: str, task: str, typed: str, speaker: str | None) -> Path | None:
        if typed:
            place = self.beside_table if (self.beside_table.root / typed.replace("\\", "/")).is_file() else self.audio
            return on_disk(place.root / place.resolve(typed)[0])
        recording = on_disk(self.audio.root / path)
        found = self.neighbours.of(recording)
        if self.options.speaker and not found and task != VOWEL:
            found = Neighbours(recording.parent.iterdir()).of(recording) if path.startswith("..") else []
            if not found:
                raise TccError("A speaker is named, but no turns file is given or lies beside it.")
        if not speaker and any(each.suffix.lower() in ONLY_TURNS for each in found):
            self.draft.note("Turns lie beside the recordings, and were not used: give the participant's name in them.")
        if not (speaker and found):
            return None
        passed_over = Remarks()
        source = choose(found, self.read_turns, passed_over)
        self.findings.add_remarks(source, passed_over)
        return source

    def _turns(self, path: str, source: Path, speaker: str | None) -> Turns:
        file = self.read_turns(source)
        if source not in self.first_use:
            self.findings.add_remarks(source, file.remarks)
        if (first := self.first_use.setdefault(source, path)) != path and file.describes_one_recording:
            self.draft.note(f"{source.name} describes one recording, and is used for {first} and {path}.")
        for warning in file.mismatch(path):
            self.draft.note(warning)
        cast = file.cast(path, speaker, self.options.interviewers)
        self.findings.add(source, cast)
        return file.as_turns(cast).but(source=self.draft.relative(source))

    def file(self, path: str, task: str, given: dict[str, str]) -> AudioFile:
        """`given` has its row's cells for turns, speaker, channel and track."""
        speaker = given["speaker"] or self.options.speaker
        source = self._turns_file(path, task, given["turns"], speaker)
        return AudioFile(
            path=path,
            task=task,
            turns=self._turns(path, source, speaker) if source else None,
            channel=_counted(given["channel"], "channel") or self.options.channel,
            track=_counted(given["track"], "sound track") or self.options.track,
        )

    def sum_up(self) -> None:
        """Call this after the last file. It raises Question if some tier may or may not be a speaker."""
        self.findings.ask(self.options.interviewers)
        for note in self.findings.notes():
            self.draft.note(note)
