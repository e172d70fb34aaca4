"""A file of turns: its recordings, its speakers, and which of them is the participant."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from tcc_core.audio.folders import AUDIO_SUFFIXES
from tcc_core.errors import TccError
from tcc_core.names import look_alike, name_key
from tcc_core.records.recordings import REMOVED, Turn, Turns
from tcc_core.tables import reading
from tcc_core.tables.reading import TableSource
from tcc_core.turns.formats import parse_turns
from tcc_core.turns.lines import Line

ONLY_TURNS = (".rttm", ".textgrid", ".eaf", ".cha", ".vtt", ".srt", ".lab")
_BESIDE = (".rttm", ".txt", ".tsv", ".csv", *ONLY_TURNS[1:], ".transcript.vtt", ".json")
"""The endings that are looked for beside a recording, the preferred first."""
_NOT_THE_INTERVIEWER = re.compile(r"(patient|subject|speech|speaker|spk)?\d*")


class Neighbours:
    """Finds the turns file that lies beside a recording, under the same name."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._paths = {str(path).casefold(): path for path in paths}

    def of(self, recording: Path) -> Path | None:
        names = (f"{stem}{ending}".casefold() for ending in _BESIDE for stem in (recording.with_suffix(""), recording))
        return next((self._paths[name] for name in names if name in self._paths), None)


def _place(path: str) -> tuple[str, ...]:
    """A path's name without its extension, and then its folders from the innermost."""
    place = PurePosixPath(path.replace("\\", "/").casefold())
    return place.stem if place.suffix in AUDIO_SUFFIXES else place.name, *reversed(place.parent.parts)


def _speakers(turns: list[Line]) -> list[str]:
    return sorted({name_key(turn.speaker): turn.speaker for turn in turns}.values())


class TurnsFile:
    """The turns of one recording or of many, read once."""

    def __init__(self, source: TableSource) -> None:
        self.name, data = reading.content(source)
        self.sha256 = hashlib.sha256(data).hexdigest()
        self._turns = parse_turns(self.name, data)
        self._by_place: dict[tuple[str, ...], list[Line]] = defaultdict(list)
        for turn in self._turns:
            self._by_place[_place(turn.recording)].append(turn)
        self._by_ending: dict[tuple[str, ...], list[tuple[str, ...]]] = defaultdict(list)
        for place in self._by_place:
            for length in range(1, len(place) + 1):
                self._by_ending[place[:length]].append(place)

    @property
    def describes_one_recording(self) -> bool:
        return len(self._by_place) < 2

    def speakers(self) -> list[str]:
        return [name for name in _speakers(self._turns) if name != REMOVED]

    def check_covers(self, recordings: int) -> None:
        """One recording's turns, laid over others, would silently keep the wrong speech."""
        if recordings > 1 and self.describes_one_recording:
            raise TccError(
                f"{self.name} holds the turns of one recording, but {recordings} were given: score them one at a time."
            )

    def mismatch(self, recording: str) -> list[str]:
        """A warning, if the file says that it describes some other recording."""
        own = self._turns[0].recording if self._turns and self.describes_one_recording else ""
        if own and name_key(_place(own)[0]) != name_key(_place(recording)[0]):
            return [f"{self.name} says that it describes {own}, and is used for {recording}."]
        return []

    def turns_of(self, recording: str) -> list[Line]:
        """Those of the recording whose path ends most like this one."""
        if self.describes_one_recording:
            return self._turns
        own = _place(recording)
        endings = (own[:length] for length in range(len(own), 0, -1))
        closest = next((self._by_ending[ending] for ending in endings if ending in self._by_ending), [])
        if len(closest) != 1:
            raise TccError(f"{self.name} holds the turns of several recordings, and none is clearly {recording}.")
        return self._by_place[closest[0]]

    def participant(self, speaker: str | None, recording: str) -> str:
        """The participant's name as the file spells it. It may be left out where the file's own names settle it."""
        names = [name for name in _speakers(self.turns_of(recording)) if name != REMOVED]
        # A lone speaker with a name of their own may well be the interviewer.
        if not speaker and len(names) == 1 and _NOT_THE_INTERVIEWER.fullmatch(name_key(names[0])):
            return names[0]
        for key in (name_key, look_alike):  # a speaker's name is often an id
            if len(found := [name for name in names if key(name) == key(speaker or "participant")]) == 1:
                return found[0]
        if names == [""]:
            raise TccError(f"{self.name} does not say who speaks, so it has no turns of “{speaker}”.")
        fault = f"has no turns of “{speaker}”" if speaker else "does not say who the participant is"
        raise TccError(f"{self.name} {fault}: name one of {', '.join(filter(None, names))}", option="--speaker")

    def turns_for(self, recording: str, speaker: str | None) -> Turns:
        """With each speaker's name spelled in one way."""
        lines = self.turns_of(recording)
        spelling = {name_key(name): name for name in _speakers(lines)}
        turns = [Turn(line.start_s, line.end_s, spelling[name_key(line.speaker)]) for line in lines]
        return Turns(turns=turns, participant=self.participant(speaker, recording), source_sha256=self.sha256)
