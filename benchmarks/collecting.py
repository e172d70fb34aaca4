"""What a participant is told of a take, and how long they wait for that."""

import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import soxr

from benchmarks import harness
from benchmarks.transcribing import readers
from tcc_core.audio.decode import decode
from tcc_core.audio.recording import detect_speech
from tcc_core.cohorts import door
from tcc_core.cohorts.erase import erase
from tcc_core.features.voice import measuring
from tcc_core.storage import cohort_store
from tcc_core.visiting import starter, takes
from tests import disturbances
from tests.speech import RATE, wav

_BROWSER_HZ = 48_000
_PEOPLE = 200
_SPOILED: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "as it is": lambda sound: sound,
    "35 dB softer": lambda sound: sound / 56,
    "clipped by 12 dB": lambda sound: disturbances.clipped(sound, 12),
    "pink noise 30 dB down": lambda sound: disturbances.noise(sound, 30, 1),
    "pink noise 20 dB down": lambda sound: disturbances.noise(sound, 20, 1),
    "its first 10 s": lambda sound: sound[: 10 * RATE],
}


def verdicts(_: Path) -> None:
    """Of each reader's first 30 s, and how often the full measures then lose something to noise."""
    sounds = [decode(path, path.name).wave.read(0, 30 * RATE) for path in readers().path]
    sounds = [0.5 * sound / np.abs(sound).max() for sound in sounds]
    for title, spoil in _SPOILED.items():
        said, emptied = Counter[str](), 0
        for audio in (wav(spoil(sound), subtype="FLOAT") for sound in sounds):
            said.update(takes.judge_take(audio, starter.TASKS["reading"]).faults or ["good"])
            found = measuring.analyse([detect_speech(decode(audio, title), title)], 0)
            emptied += bool(found.verdict.emptied.get("noisy"))
        print(f"{len(sounds)} readers, {title}: {dict(said)}. Noise empties measures of {emptied}.", flush=True)
    as_vowels = Counter(", ".join(takes.judge_take(wav(sound), starter.TASKS["vowel"]).faults) for sound in sounds)
    print(f"Given for a vowel: {dict(as_vowels)}")


def _grown(name: str) -> None:
    """With its one person's three visits, their sittings and their history, for each of many people."""
    with door.opened(name, "save") as opened:
        cohort = opened.cohort
        visits, sittings, history = list(cohort.visits), list(cohort.sittings), list(cohort.history)
        for person in range(1, _PEOPLE):
            participant, shift = f"Q{person}", 100 * person
            visits += [each.but(participant=participant, number=each.number + shift) for each in cohort.visits]
            sittings += [each.but(participant=participant, number=each.number + shift) for each in cohort.sittings]
            history += [entry.but(participant=participant) for entry in cohort.history if entry.numbers]
        opened.adopt(cohort.but(visits=visits, sittings=sittings, history=history, last_number=100 * _PEOPLE))


def _seconds(work: Callable[..., object], *arguments: object, **fields: object) -> float:
    began = time.perf_counter()
    work(*arguments, **fields)
    return time.perf_counter() - began


def _one_visit(tab: Any, participant: str, take_s: int) -> str:
    sound = soxr.resample(harness.speech(take_s / 60).astype(np.float32) / 32768, RATE, _BROWSER_HZ)
    tab.hand_over(participant, is_new=True).press("agree")
    tab.press("skip")
    sent = tab.send(sound, _BROWSER_HZ)
    verdict_s, kept_s = (_seconds(tab.press, action, **sent) for action in ("judge", "keep"))
    answer_s = _seconds(tab.answer, *[0] * 9) / 9
    tab.hand_back()
    audio = wav(sound, _BROWSER_HZ, "FLOAT")
    review_s = _seconds(lambda: measuring.analyse([detect_speech(decode(audio, "It"), "It")], 0))
    return (
        f"a take of {take_s} s: verdict {verdict_s:.2f} s ({review_s / verdict_s:.1f} times as fast as the measures' "
        f"own check), kept in {kept_s:.2f} s; an answer {answer_s:.2f} s"
    )


def waiting(_: Path) -> None:
    """On the server. The browser adds 0.3 s, for which it goes on recording, and its last piece of sound."""
    from tests.visiting import made

    made.start(tasks=[])
    made.change(tasks=[starter.TASKS["free speech"].but(most_s=600)])
    tab = made.Tab()
    for visit in starter.STARTER.visit_names:
        tab.whole_visit("P0", visit)
    _one_visit(tab, "warming up", 30)
    for take_s in (60, 180, 600):
        print(f"A new cohort, {_one_visit(tab, f'new {take_s}', take_s)}", flush=True)
    for participant in set(cohort_store.load("c").participants) - {"P0"}:
        erase("c", participant)
    _grown("c")
    for take_s in (60, 180, 600):
        print(f"{_PEOPLE} people with 3 visits, {_one_visit(tab, f'grown {take_s}', take_s)}", flush=True)
