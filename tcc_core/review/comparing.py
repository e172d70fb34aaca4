"""Setting each recording beside the same person's others: is it another voice, or another microphone or room?"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from tcc_core.records.recordings import INTERVIEW, VOWEL, AudioFile
from tcc_core.records.visits import Visit
from tcc_core.review.sketches import Setup, Sketch

_LEAST_SPEECH_S = 4
_MIXED = 0.85
"""A second voice this far from the first would decide the voiceprint."""
_CLOSEST, _FARTHEST = 0.25, 0.5
"""The distance between voiceprints from which they are two people lies between these."""
_FEWEST_PAIRS, _MOST_SAMPLED = 6, 600
_OTHER_PITCH_ST, _OTHER_THAN_SPEECH_ST = 7, 5
_LOW_FOR_A_WOMAN_HZ, _HIGH_FOR_A_MAN_HZ = 145, 200
_OTHER_SPECTRUM_DB, _OTHER_SNR_DB, _CLEAR_SNR_DB, _OTHER_FALL_DB = 3.6, 10, 45, 6


@dataclass(frozen=True, eq=False)
class Sketched:
    visit: Visit
    file: AudioFile
    sketch: Sketch

    @property
    def may_hold_two(self) -> bool:
        # An interview has proposed turns whatever it holds.
        is_proposed = self.file.turns is not None and not self.file.turns_in_use and self.file.task != INTERVIEW
        return not self.file.needs_no_turns and (self.sketch.second_voice is not None or is_proposed)

    @property
    def is_one_voice(self) -> bool:
        """Enough speech of the participant alone."""
        is_whole_interview = self.file.task == INTERVIEW and not self.file.turns_in_use
        is_mixed = not self.file.needs_no_turns and (is_whole_interview or (self.sketch.second_voice or 0) >= _MIXED)
        return bool(self.sketch.setup) and not is_mixed and self.sketch.speech_s >= _LEAST_SPEECH_S


def _by_person(recordings: Sequence[Sketched]) -> list[list[Sketched]]:
    people = defaultdict(list)
    for each in recordings:
        people[each.visit.participant].append(each)
    return list(people.values())


def _groups(own: Sequence[Sketched], are_alike: np.ndarray) -> tuple[list[list[Sketched]], list[Sketched]]:
    """The groups of alike recordings that span the most visits, in order, and the recordings outside those."""
    count, numbers = connected_components(are_alike, directed=False)
    groups = [[each for each, its in zip(own, numbers, strict=True) if its == number] for number in range(count)]
    sizes = [len({each.visit.id for each in group}) for group in groups]
    largest = [group for group, size in zip(groups, sizes, strict=True) if size == max(sizes)]
    return largest, [each for group in groups if group not in largest for each in group]


def _pairwise(own: Sequence[Sketched], are_alike: Callable[[Sketched, Sketched], bool]) -> np.ndarray:
    return np.array([[are_alike(first, second) for second in own] for first in own])


def _semitones(first_hz: float | None, second_hz: float | None) -> float:
    return abs(12 * float(np.log2(first_hz / second_hz))) if first_hz and second_hz else 0


def _does_not_fit_sex(each: Sketched) -> bool:
    sex, hertz = each.visit.info.get("sex"), each.sketch.pitch_hz or np.nan
    return (sex == "f" and hertz < _LOW_FOR_A_WOMAN_HZ) or (sex == "m" and hertz > _HIGH_FOR_A_MAN_HZ)


def _visit_names(recordings: Sequence[Sketched]) -> str:
    return ", ".join(dict.fromkeys(each.visit.visit for each in recordings))


class _Voices:
    def __init__(self, spoken: Sequence[Sketched]) -> None:
        self._voiceprints = np.array([each.sketch.voiceprint for each in spoken], np.float32)
        self._people = np.array([each.visit.participant for each in spoken])
        self._limit = self._fitted_limit(spoken[:_MOST_SAMPLED])

    def _fitted_limit(self, spoken: Sequence[Sketched]) -> float:
        """One microphone brings everybody's voiceprints closer together, so the cohort's own distances set it."""
        voiceprints, people = self._voiceprints[: len(spoken)], self._people[: len(spoken)]
        distances, visits = 1 - voiceprints @ voiceprints.T, np.array([each.visit.number for each in spoken])
        is_same = people[:, None] == people
        within, between = distances[is_same & (visits[:, None] < visits)], distances[~is_same]
        if len(within) < _FEWEST_PAIRS or not len(between):
            return _FARTHEST
        return float(np.clip((np.median(within) + np.quantile(between, 0.25)) / 2, _CLOSEST, _FARTHEST))

    def are_alike(self, own: Sequence[Sketched]) -> np.ndarray:
        """A telephone changes a voiceprint as much as another person does, so across that only the pitch counts."""
        voiceprints = np.array([each.sketch.voiceprint for each in own])
        is_narrow = np.array([bool(each.sketch.setup and each.sketch.setup.is_narrow) for each in own])
        pitch_st = 12 * np.log2([each.sketch.pitch_hz or 1 for each in own])
        by_pitch = np.abs(pitch_st[:, None] - pitch_st) < _OTHER_PITCH_ST
        return np.where(is_narrow[:, None] == is_narrow, 1 - voiceprints @ voiceprints.T < self._limit, by_pitch)

    def rival(self, each: Sketched) -> str | None:
        """The other participant whom it sounds like."""
        distances = 1 - self._voiceprints @ np.array(each.sketch.voiceprint, np.float32)
        distances[self._people == each.visit.participant] = np.inf
        nearest = distances.argmin()
        return str(self._people[nearest]) if distances[nearest] < _CLOSEST else None


def _strangers(own: Sequence[Sketched], voices: _Voices) -> Iterator[tuple[Sketched, str]]:
    largest, odd = _groups(own, voices.are_alike(own))
    if len(largest) > 1 and len(fitting := [group for group in largest if not _does_not_fit_sex(group[0])]) == 1:
        odd, largest = odd + [each for group in largest if group not in fitting for each in group], fitting
    is_tied = len(largest) > 1
    for each in own if is_tied else odd:
        others = [other for group in largest if each not in group for other in group]
        text = f"This may be another person: the voice differs from that at {_visit_names(others)}."
        if is_tied:
            text += " Either could be the wrong one."
        if rival := voices.rival(each):
            text += f" It is most like participant {rival}."
        yield each, text
    if len(own) == 1 and _does_not_fit_sex(own[0]):
        unusual = "low for a woman" if own[0].visit.info["sex"] == "f" else "high for a man"
        yield own[0], f"This may be another person, or the sex in the table may be wrong: the voice is {unusual}."


def _strange_vowels(own: Sequence[Sketched]) -> Iterator[tuple[Sketched, str]]:
    """A vowel has no voiceprint, so only a far other pitch shows. Some people do hold one well above their speech."""
    vowels = [each for each in own if each.file.task == VOWEL and each.sketch.pitch_hz]
    spoken_hz = [each.sketch.pitch_hz for each in own if each.file.task != VOWEL and each.sketch.pitch_hz]
    if not vowels:
        return
    are_alike = _pairwise(vowels, lambda a, b: _semitones(a.sketch.pitch_hz, b.sketch.pitch_hz) < _OTHER_PITCH_ST)
    largest, odd = _groups(vowels, are_alike)
    for each in vowels if len(largest) > 1 else odd:
        if not spoken_hz or _semitones(each.sketch.pitch_hz, float(np.median(spoken_hz))) > _OTHER_THAN_SPEECH_ST:
            yield each, "This may be another person: its pitch is far from that of their other vowels."


def other_people(recordings: Sequence[Sketched]) -> dict[Sketched, str]:
    """The recordings that may be of somebody else, each with a sentence."""
    found = {each: text for own in _by_person(recordings) for each, text in _strange_vowels(own)}
    if spoken := [each for each in recordings if each.is_one_voice]:
        voices = _Voices(spoken)
        found |= {each: text for own in _by_person(spoken) for each, text in _strangers(own, voices)}
    return found


def _setup_change(first: Setup | None, second: Setup | None) -> str | None:
    if first is None or second is None:
        return None
    if first.is_narrow != second.is_narrow:
        return "one of them is as narrow as a telephone"
    if (
        np.convolve(np.subtract(first.spectrum_db, second.spectrum_db), np.ones(3) / 3, "valid").std()
        > _OTHER_SPECTRUM_DB
    ):
        return "the sound is brighter or duller"
    if abs(min(first.snr_db, _CLEAR_SNR_DB) - min(second.snr_db, _CLEAR_SNR_DB)) > _OTHER_SNR_DB:
        return "the background is louder or quieter"
    if first.fall_db and second.fall_db and abs(first.fall_db - second.fall_db) > _OTHER_FALL_DB:
        return "the room echoes more or less"
    return None


def other_setups(recordings: Sequence[Sketched]) -> dict[Sketched, str]:
    """The recordings that seem made with another microphone, or in another room, than most of that person's.

    Where two setups are as common, the later one is the change. The recordings must be in the order of their visits.
    """
    found, spoken = {}, [each for each in recordings if each.is_one_voice and not each.may_hold_two]
    for task in {each.file.task for each in spoken}:
        for own in _by_person([each for each in spoken if each.file.task == task]):
            are_alike = _pairwise(
                own, lambda a, b: a.visit is b.visit or not _setup_change(a.sketch.setup, b.sketch.setup)
            )
            (usual, *_), _ = _groups(own, are_alike)
            for each in (each for each in own if each not in usual):
                change = _setup_change(each.sketch.setup, usual[0].sketch.setup)
                found[each] = f"The microphone or the room may differ from that at {_visit_names(usual)}: {change}."
    return found
