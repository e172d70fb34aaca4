"""What a participant is told of a take."""

import numpy as np
import pytest

from tcc_core.visiting import starter, takes
from tests import disturbances as d
from tests.speech import RATE, sample, shaped_vowel, wav, with_pauses
from tests.visiting import made

READING, VOWEL = starter.TASKS["reading"].but(least_s=8), starter.TASKS["vowel"]
SPEECH, HELD = np.pad(sample()[: 12 * RATE], RATE, constant_values=1e-5), shaped_vowel(seconds=4)
HISS = np.random.default_rng(0).normal(0, 0.003, 10 * RATE)
CASES = {
    "speech": (READING, SPEECH, []),
    "speech with long pauses": (READING, with_pauses([6]), []),
    "quiet speech": (READING, SPEECH / 50, ["too_quiet"]),
    "clipped speech": (READING, d.clipped(SPEECH, 14), ["clipped"]),
    "noisy speech": (READING, d.noise(SPEECH, 15, 1) / 2, ["noisy"]),
    "short speech in a long take": (READING, np.pad(SPEECH[: 6 * RATE], (0, 9 * RATE)), ["too_short"]),
    "a reading that is cut off": (READING.but(most_s=10), SPEECH[: 10 * RATE], ["cut_off"]),
    "a vowel for a reading": (READING, HELD, ["not_speech"]),
    "hiss": (READING, HISS, ["nothing_heard"]),
    "silence": (READING, np.zeros(RATE), ["nothing_heard"]),
    "no samples": (VOWEL, np.zeros(0), ["nothing_heard"]),
    "a vowel": (VOWEL, HELD, []),
    "a vowel with no silence around it": (VOWEL, HELD[RATE // 2 : -RATE // 2], []),
    "a quiet vowel": (VOWEL, HELD / 100, ["too_quiet"]),
    "a clipped vowel": (VOWEL, d.clipped(HELD, 10), ["clipped"]),
    "a noisy vowel": (VOWEL, d.noise(HELD, 20, 1), ["noisy"]),
    "a short vowel": (VOWEL, shaped_vowel(seconds=1.5), ["too_short"]),
    "speech for a vowel": (VOWEL, SPEECH, ["not_a_vowel"]),
    "hiss for a vowel": (VOWEL, HISS, ["nothing_heard"]),
}


@pytest.mark.parametrize("case", CASES)
def test_each_fault_is_named_and_no_other(case):
    task, sound, faults = CASES[case]
    judged = takes.judge_take(wav(sound, subtype="FLOAT"), task)
    is_unusable = bool({"nothing_heard", "not_speech", "not_a_vowel"} & set(faults))
    assert (judged.faults, judged.stats is None) == (faults, is_unusable)


@pytest.mark.parametrize(("room", "faults"), [(2e-4, []), (0.02, ["noisy"])])
def test_the_check_measures_the_room_and_the_voice(room, faults):
    sound = made.check_sound(room)
    judged = takes.judge_check(wav(sound, subtype="FLOAT"))
    assert (judged.faults, judged.check.room_db) == (faults, pytest.approx(20 * np.log10(room), abs=0.5))
    assert judged.check.voice_db == pytest.approx(20 * np.log10(sound[3 * RATE :].std()), abs=2)
