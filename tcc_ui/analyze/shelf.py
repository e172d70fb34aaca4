"""One user's recordings and results. They live in memory only, for as long as the browser tab."""

import dataclasses
import functools
import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field

import plotly.graph_objects as go

from tcc_core import hardware, scoring
from tcc_core.audio.recording import Recording
from tcc_core.errors import TccError
from tcc_core.models import checkpoint
from tcc_core.progress import Progress
from tcc_core.reporting import audio_figures
from tcc_core.scoring import Result
from tcc_ui.background import Lane, Work

KEPT_UPLOADS, KEPT_BYTES = 30, 300 * 2**20
"""Beyond the latest batch. Older uploads keep their results, and their audio is still on the user's disk."""
_numbers = itertools.count(1)


@dataclass(eq=False)
class Take:
    name: str
    audio: bytes | None
    from_microphone: bool = False
    note: str | None = None
    turns: tuple[str, bytes] | None = None
    speaker: str | None = None
    channel: int | None = None
    number: int = field(default_factory=lambda: next(_numbers), init=False)
    outline: list[go.Scatter] = field(default_factory=list, init=False)
    scores: dict[str, Work[Result]] = field(default_factory=dict, init=False)

    def content(self) -> bytes:
        if self.audio is None:
            raise TccError(
                f"The audio of {self.name} was let go to save memory: upload it again to hear or rescore it."
            )
        return self.audio

    def listen(self) -> Recording:
        return scoring.open_recording(self.content(), self.name, self.turns, self.speaker, self.channel)


class Shelf:
    def __init__(self) -> None:
        self.takes: list[Take] = []
        self.newest: Take | None = None
        """Added, and not yet shown."""
        self.recording = functools.lru_cache(1)(Take.listen)
        self._lane = Lane()
        hardware.reuse_memory(largest_mb=32)

    def add(self, takes: Iterable[Take]) -> None:
        held = 0
        for count, old in enumerate(take for take in reversed(self.takes) if not take.from_microphone):
            held += len(old.audio or b"")
            if (
                (count >= KEPT_UPLOADS or held > KEPT_BYTES)
                and old.scores
                and all(w.done.is_set() for w in old.scores.values())
            ):
                old.audio = None
        added = list(takes)
        for take in added:
            taken = {other.name for other in self.takes}
            names = (f"{take.name} ({n})" if n > 1 else take.name for n in itertools.count(1))
            take.name = next(name for name in names if name not in taken)
            self.takes.append(take)
        self.newest = added[0] if added else None

    def remove(self, takes: Iterable[Take]) -> None:
        for take in list(takes):
            self.takes.remove(take)
            take.audio = None  # work that still waits for it ends at once
        self.recording.cache_clear()

    def restrict(self, take: Take, turns: tuple[str, bytes] | None, speaker: str | None, channel: int | None) -> Take:
        """The same audio with another choice of who is heard, to be scored afresh."""
        new = dataclasses.replace(take, audio=take.content(), turns=turns, speaker=speaker, channel=channel)
        self.takes[self.takes.index(take)] = new
        return new

    def score(self, take: Take, name: str) -> Work[Result]:
        """Each take is scored once by each checkpoint."""

        def work(progress: Progress) -> Result:
            progress(0, f"Listening to {take.name}")
            recording = self.recording(take)
            take.outline = take.outline or audio_figures.outline(recording)
            return scoring.score_recording(recording, checkpoint.load(name), progress)

        if name not in take.scores:
            take.scores[name] = self._lane.add(Work(work))
        return take.scores[name]
