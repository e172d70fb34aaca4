"""A recording's pitch, loudness, syllables and pauses, on its own timeline."""

import bisect
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tcc_core import spans
from tcc_core.audio.recording import Recording
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.features.voice import praat
from tcc_core.features.voice.praat import STEP_S, PitchRange
from tcc_core.progress import Progress
from tcc_core.records.recordings import REMOVED

Span = tuple[float, float]
SHORTEST_PAUSE_S = 0.3
_SILENCE_DB, _DIP_DB, _SHORTEST_SOUND_S = 25, 2, 0.1
"""With the shortest pause, these are the settings of de Jong and Wempe's script."""
_BELOW_USUAL_VOICE_DB = 12
_FLOOR_FACTOR, _CEILING_FACTOR = 0.75, 1.5
"""Of the lower and the upper quartile of a first pass (Hirst, 2011)."""
_RANGE_SAMPLE_S, _PIECE_S = 60, 10
_HOP = round(STEP_S * RATE_HZ)


@dataclass(frozen=True)
class Tracks:
    pitch_hz: np.ndarray
    """For every 10 ms of the recording. It is 0 where the participant's voice does not sound."""
    intensity_db: np.ndarray
    """Likewise, and 0 outside the kept speech."""
    sounding: list[Span]
    pauses: list[Span]
    syllables_s: np.ndarray

    def frames(self, stretches: Sequence[Span]) -> np.ndarray:
        return np.concatenate(
            [np.zeros(0, int), *(np.arange(round(a / STEP_S), round(b / STEP_S)) for a, b in stretches)]
        )


def pieces(stretches: Sequence[Span], longest_s: float) -> list[Span]:
    """Each stretch in equal parts no longer than this. Those too short for Praat are dropped."""
    edges = [np.linspace(a, b, int((b - a) // longest_s) + 2) for a, b in stretches if b - a >= praat.SHORTEST_S]
    return [(float(a), float(b)) for own in edges for a, b in itertools.pairwise(own)]


def spread(lengths_s: Sequence[float], most_s: float) -> list[int]:
    """The places of pieces that add up to about `most_s` or less, at even steps."""
    count = min(len(lengths_s), int(np.ceil(len(lengths_s) * most_s / max(sum(lengths_s), most_s))))
    return np.unique(np.linspace(0, len(lengths_s) - 1, count).round().astype(int)).tolist()


def read(recording: Recording, span: Span) -> np.ndarray:
    """From frame to frame."""
    return recording.read(round(span[0] / STEP_S) * _HOP, round(span[1] / STEP_S) * _HOP)


def _speech(recording: Recording) -> list[Span]:
    return [(start / RATE_HZ, stop / RATE_HZ) for start, stop in recording.speech]


def fit_pitch_range(recordings: Sequence[Recording]) -> PitchRange | None:
    """A range that fits the speaker, so that octave errors do not pass for variation. None if nothing is voiced."""
    every = [(recording, piece) for recording in recordings for piece in pieces(_speech(recording), _PIECE_S)]
    sample = [every[place] for place in spread([b - a for _, (a, b) in every], _RANGE_SAMPLE_S)]
    found = praat.run_each(praat.pitch, ((read(*each), praat.WIDE_RANGE_HZ) for each in sample))
    hertz = np.concatenate([np.zeros(0), *found])
    if np.count_nonzero(hertz) < 20:
        return None
    lower, upper = np.quantile(hertz[hertz > 0], [0.25, 0.75])
    return round(_FLOOR_FACTOR * lower), round(_CEILING_FACTOR * upper)


def pitch_of(samples: np.ndarray, recording: Recording) -> np.ndarray:
    """Of some of the recording's speech, in Hz for every 10 ms, and 0 where the voice does not sound."""
    (hertz,) = praat.run_each(praat.pitch, [(samples, fit_pitch_range([recording]) or praat.WIDE_RANGE_HZ)])
    return hertz


def own_turns(recording: Recording) -> list[Span]:
    """Turns in a row are one, if the other speakers' turns are known and none of anybody's lies between."""
    turns = recording.turns
    if turns is None:
        return [(0, recording.wave.duration_s)]
    own = spans.merge(turns.kept)
    if not turns.of_others:
        return own
    others = sorted(start for start, _, speaker in turns.timeline if speaker != turns.participant)
    joined = own[:1]
    for start, end in own[1:]:
        is_interrupted = bisect.bisect_left(others, start) > bisect.bisect_left(others, joined[-1][1] - 1e-6)
        joined.append((start if is_interrupted else joined.pop()[0], end))
    return joined


def response_latencies(recording: Recording) -> list[float]:
    """By the turns' own times. An answer that overlaps its question counts as 0.

    Where a removed or doubtful stretch lies between the two, nobody knows who spoke first, and none is counted.
    """
    if recording.turns is None:
        return []
    others = spans.merge(recording.turns.of_others)
    removed = sorted(start for start, _, speaker in recording.turns.timeline if speaker == REMOVED)
    ends, latencies, last_end = [end for _, end in others], [], 0.0
    for start, end in own_turns(recording):
        place = bisect.bisect_right(ends, start + 1e-6) - 1
        if place >= 0 and ends[place] > last_end:
            first, last = (bisect.bisect_left(removed, time - 1e-6) for time in (ends[place], start))
            if last <= first:
                latencies.append(max(start - ends[place], 0))
        last_end = end
    return latencies


def _runs(mask: np.ndarray) -> list[Span]:
    edges = np.flatnonzero(np.diff(np.r_[False, mask, False])).reshape(-1, 2) * STEP_S
    return [(start, end) for start, end in edges.tolist()]


def _sounding_and_pauses(loud: list[Span], turns: list[Span]) -> tuple[list[Span], list[Span]]:
    """Silence before a turn's first sound, and after its last, is no pause."""
    sounding: list[Span] = []
    pauses, starts, last_turn = [], [start for start, _ in turns], -1
    for start, end in spans.intersect(loud, turns):
        turn = bisect.bisect_right(starts, start)
        if end - start < _SHORTEST_SOUND_S:
            continue
        if turn == last_turn and start - sounding[-1][1] < SHORTEST_PAUSE_S:
            start = sounding.pop()[0]
        elif turn == last_turn:
            pauses.append((sounding[-1][1], start))
        sounding.append((start, end))
        last_turn = turn
    return sounding, pauses


def _silence_level(pitch_hz: np.ndarray, intensity_db: np.ndarray) -> float:
    """Going by the loudest moments alone, one outburst would turn all quiet speech into pauses."""
    if not intensity_db.any():
        return np.inf
    below_loudest = np.quantile(intensity_db[intensity_db > 0], 0.99) - _SILENCE_DB
    below_usual = np.median(intensity_db[pitch_hz > 0]) - _BELOW_USUAL_VOICE_DB if pitch_hz.any() else np.inf
    return float(min(below_loudest, below_usual))


def track(recording: Recording, pitch_range: PitchRange, progress: Progress) -> Tracks:
    from scipy.signal import find_peaks

    contours, parts = np.zeros((2, len(recording.wave) // _HOP + 2)), pieces(_speech(recording), _PIECE_S)
    found = praat.run_each(praat.contours, ((read(recording, part), pitch_range) for part in parts))
    for done, (part, own) in enumerate(zip(parts, found, strict=True)):
        progress(done / len(parts), "Measuring the voice")
        first = round(part[0] / STEP_S)
        own = own[:, : contours.shape[1] - first]
        contours[:, first : first + own.shape[1]] = own
    pitch_hz, intensity_db = contours[0], np.maximum(contours[1], 0)
    silence_db = _silence_level(pitch_hz, intensity_db)
    sounding, pauses = _sounding_and_pauses(_runs(intensity_db > silence_db), own_turns(recording))
    peaks, _ = find_peaks(intensity_db, height=silence_db, prominence=_DIP_DB, wlen=round(2 / STEP_S))
    # Pitch is often found a frame or two away from a short vowel's loudest moment.
    is_voiced = np.convolve(pitch_hz > 0, np.ones(5), "same") > 0
    return Tracks(pitch_hz, intensity_db, sounding, pauses, peaks[is_voiced[peaks]] * STEP_S)
