"""What has been worked out about the segments of the recording that is shown."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from tcc_core import cores
from tcc_core.audio import segments
from tcc_core.audio.recording import Recording
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.cores import Urgency
from tcc_core.features.voice import pitch
from tcc_core.inference import explaining, moments, scoring
from tcc_core.inference.explaining import Explanation
from tcc_core.inference.moments import Occlusion
from tcc_core.models.checkpoint import load
from tcc_core.progress import Progress
from tcc_ui.background import Work

_AHEAD, _KEPT = 6, 10
"""How many of the nearest segments are worked out before they are chosen, and how many are kept."""


@dataclass
class Inside:
    """The slower parts are filled in later."""

    pieces: segments.Segment
    sound: np.ndarray
    explanations: dict[str, Explanation]
    pitch_hz: np.ndarray | None = None
    occlusions: dict[str, Occlusion | None] = field(default_factory=dict)
    """None for a model that scores the measures of the whole recording."""

    @property
    def own_s(self) -> float:
        return len(self.sound) / RATE_HZ


class Looks:
    """Of one take, by one or two models. Its methods are slow the first time, and run in the background."""

    def __init__(self, subject: object, recording: Callable[[], Recording], names: Sequence[str], device: str) -> None:
        self.subject, self._recording = subject, recording
        self.models = {name: load(name, device) for name in names}
        self.inside = functools.lru_cache(_KEPT)(self._inside)
        self._pitch_range = functools.cache(lambda: pitch.range_of(recording()))
        self._looking_around: int | None = None

    def _inside(self, number: int) -> Inside:
        recording, first = self._recording(), next(iter(self.models.values()))
        pieces = scoring.cut(recording, first.card.settings.sampling)[number]
        explanations = {}
        for name, model in self.models.items():
            explain = functools.partial(explaining.explain, recording, pieces, model)
            explanations[name] = cores.run(explain) if model.is_small else explain()
        return Inside(pieces, segments.sound(pieces, [recording]), explanations)

    def add_pitch(self, found: Inside) -> None:
        if found.pitch_hz is None:
            found.pitch_hz = pitch.pitch_of(found.sound, self._pitch_range())

    def add_occlusions(self, found: Inside, progress: Progress) -> None:
        for name, model in self.models.items():
            if name not in found.occlusions:
                is_whole = model.card.scores_whole_recordings
                found.occlusions[name] = None if is_whole else moments.occlusion(found.sound, model, progress)

    def look_around(self, number: int, count: int) -> None:
        """Work on its neighbours among `count` segments, while nothing else needs the processor."""
        if self._looking_around == number or not all(model.is_small for model in self.models.values()):
            return
        nearest = sorted(range(count), key=lambda other: (abs(other - number), other < number))[1 : 1 + _AHEAD]

        def work(progress: Progress) -> None:
            for other in nearest:
                if self._looking_around != number:
                    break
                found = self.inside(other)
                self.add_pitch(found)
                self.add_occlusions(found, progress)
            if self._looking_around is None:
                self.close()

        self._looking_around = number
        Work(work, Urgency.AHEAD).start()

    def close(self) -> None:
        """Stop working ahead, and let the sound go."""
        self._looking_around = None
        self.inside.cache_clear()
