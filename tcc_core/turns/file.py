"""A file of turns: its recordings, its speakers, and which of them is the participant."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from tcc_core.audio.folders import AUDIO_SUFFIXES
from tcc_core.errors import TccError
from tcc_core.names import name_key
from tcc_core.records.recordings import Turns
from tcc_core.tables import reading
from tcc_core.tables.reading import TableSource
from tcc_core.turns.formats import parse_turns
from tcc_core.turns.lines import Line
from tcc_core.turns.remarks import listed
from tcc_core.turns.speakers import Cast, Casting, allows_nobody, question


def _place(path: str) -> tuple[str, ...]:
    """A path's name without its extension, and then its folders from the innermost."""
    place = PurePosixPath(path.replace("\\", "/").casefold())
    return place.stem if place.suffix in AUDIO_SUFFIXES else place.name, *reversed(place.parent.parts)


def _file_name(path: str) -> str:
    return PurePosixPath(path.replace("\\", "/").casefold()).name


class TurnsFile:
    """The turns of one recording or of many, read once."""

    def __init__(self, source: TableSource) -> None:
        self.name, data = reading.content(source)
        self.sha256 = hashlib.sha256(data).hexdigest()
        self._reading = parse_turns(self.name, data)
        self._turns = self._reading.lines
        self.remarks = self._reading.remarks
        """What was skipped in the whole file, whoever the participant is."""
        self._by_place: dict[tuple[str, ...], list[Line]] = defaultdict(list)
        places = {recording: _place(recording) for recording in {turn.recording for turn in self._turns}}
        for turn in self._turns:
            self._by_place[places[turn.recording]].append(turn)
        self._by_ending: dict[tuple[str, ...], list[tuple[str, ...]]] = defaultdict(list)
        for place in self._by_place:
            for length in range(1, len(place) + 1):
                self._by_ending[place[:length]].append(place)

    @property
    def describes_one_recording(self) -> bool:
        return len(self._by_place) < 2

    @property
    def names_anyone(self) -> bool:
        return any(turn.speaker for turn in self._turns)

    def speakers(self) -> list[str]:
        """Those who could be the participant."""
        return Casting(self.name, self._turns, self._reading).names()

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
        closest = closest or [place for place in self._by_place if name_key(place[0]) == name_key(own[0])]
        if len(closest) != 1:
            names = listed(dict.fromkeys(turn.recording for turn in self._turns))
            raise TccError(
                f"{self.name} holds the turns of several recordings, and none is clearly {recording}: it has {names}."
            )
        return self._by_place[closest[0]]

    def _origin_s(self, recording: str) -> float:
        """ELAN counts from a point in each linked recording, which is not its start once they were synchronised."""
        origins = {_file_name(url): origin_s for url, origin_s in self._reading.origins_s.items()}
        own = _file_name(recording)
        if own in origins:
            return origins[own]
        namesakes = {origin_s for name, origin_s in origins.items() if _place(name)[0] == _place(own)[0]}
        if len(possible := namesakes or set(origins.values())) > 1:
            raise TccError(
                f"{self.name} gives {listed(origins)} different offsets, and none is clearly {recording}: "
                "give the recording the name that it has in ELAN."
            )
        return possible.pop() if possible else 0.0

    def _casting(self, recording: str) -> Casting:
        lines = self.turns_of(recording)
        if origin_s := self._origin_s(recording):
            moved = (
                line._replace(start_s=max(line.start_s + origin_s, 0), end_s=line.end_s + origin_s) for line in lines
            )
            lines = [line for line in moved if line.end_s > 0]
        return Casting(self.name, lines, self._reading)

    def others(self, recording: str, speaker: str | None) -> list[str]:
        """The tiers or labels that could be named as interviewers."""
        return self._casting(recording).others(speaker)

    def cast(self, recording: str, speaker: str | None, interviewers: Sequence[str] | None = None) -> Cast:
        """As far as it can be told without asking."""
        cast = self._casting(recording).cast(speaker, interviewers)
        if origin_s := self._origin_s(recording):
            cast.remarks.add("recording(s) have an offset in ELAN, which was added", examples=[f"{origin_s:g} s"])
        return cast

    def as_turns(self, cast: Cast) -> Turns:
        return Turns(turns=cast.turns, participant=cast.participant, source_sha256=self.sha256)

    def read(
        self, recording: str, speaker: str | None, interviewers: Sequence[str] | None = None
    ) -> tuple[Turns, list[str]]:
        """A recording's turns, and warnings of all that was left out or assumed. Raises Question if a tier is open."""
        cast = self.cast(recording, speaker, interviewers)
        if cast.open and not allows_nobody(interviewers):
            raise question(self.name, cast.others, cast.open, cast.missing)
        cast.remarks.include(self.remarks)
        return self.as_turns(cast), [*self.mismatch(recording), *cast.remarks.sentences(self.name)]

    def turns_for(self, recording: str, speaker: str | None, interviewers: Sequence[str] | None = None) -> Turns:
        return self.read(recording, speaker, interviewers)[0]
