"""What the review catches, and its false alarms: `python -m benchmarks.review_evidence ACTORS.csv READERS.csv`.

Each corpus is one cohort. A reader's recording is cut into three visits, and an actor has a neutral and a sad one. One
fault at a time is planted in it. `--tune` uses the people on whom the settings were chosen.
"""

import itertools
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from scripts.people import Person, people
from tcc_core.audio import speakers
from tcc_core.audio.decode import decode
from tcc_core.audio.recording import SOUNDS_LIKE_SPEECH, SOUNDS_LIKE_VOWEL, detect_speech
from tcc_core.errors import TccError
from tcc_core.features.voice import praat
from tcc_core.records.recordings import VOWEL, AudioFile
from tcc_core.records.visits import Visit
from tcc_core.review import comparing
from tcc_core.review.comparing import Sketched
from tcc_core.review.sketches import Sketch
from tcc_core.review.sketching import sketch_of
from tests import disturbances as d
from tests.speech import RATE, dialogue, vowel, wav

Tally = defaultdict[str, list[bool]]
SETUPS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "a brighter microphone": lambda sound: d.tilted(sound, 0.7),
    "a duller one": lambda sound: d.filtered(sound, 2500, "low", 1),
    "a thinner one": lambda sound: d.filtered(sound, 250, "high", 1),
    "a telephone": d.telephone,
    "a room of 0.5 s": lambda sound: d.room(sound, 0.5, 3),
    "noise 22 dB down": lambda sound: d.noise(sound, 22, 1),
}
_MOST_CLIPS = 10


def _read(path: Path) -> np.ndarray:
    wave = decode(path, path.name).wave
    return wave.read(0, len(wave))


def _joined(sounds: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.pad(sound, (0, 3 * RATE // 4)) for sound in sounds])


def _sketch(sound: np.ndarray, task: str = "") -> Sketch:
    recording = detect_speech(decode(wav(0.5 * sound / np.abs(sound).max()), "It"), "It", task=task)
    return sketch_of(recording, None if task == VOWEL else speakers.describe_voices(recording))


def _is_wrong_task(sound: np.ndarray, task: str) -> bool:
    try:
        return "wrong_task" in _sketch(sound, task).reasons
    except TccError as error:
        return str(error).endswith((SOUNDS_LIKE_SPEECH, SOUNDS_LIKE_VOWEL))


def _visits(person: Person, visit_of: dict[str, str]) -> list[np.ndarray]:
    if person.corpus == "readers":
        return np.array_split(_read(person.files[0]), 3)
    clips = [[path for path in person.files if visit_of[path.name] == name] for name in ("neutral", "sad")]
    return [_joined([_read(path) for path in own[:_MOST_CLIPS]]) for own in clips]


def _with(cohort: list[Sketched], old: Sketched, sketch: Sketch) -> tuple[list[Sketched], Sketched]:
    new = replace(old, sketch=sketch)
    return [new if each is old else each for each in cohort], new


def _compare(corpus: str, group: list[Person], sounds: dict[str, list[np.ndarray]], tally: Tally) -> None:
    """The table gives no sex, so that only the voices decide."""
    numbers = itertools.count(1)
    cohort = [
        Sketched(Visit(participant=name, visit=str(place), number=next(numbers)), AudioFile(path=""), _sketch(sound))
        for name in (person.name for person in group)
        for place, sound in enumerate(sounds[name])
    ]
    strangers, setups = comparing.other_people(cohort), comparing.other_setups(cohort)
    for each in cohort:
        tally[f"false alarm: other_person, {corpus}"].append(each in strangers)
        tally[f"false alarm: other_setup, {corpus}"].append(each in setups)
        tally[f"false alarm: two_voices, {corpus}"].append(each.sketch.second_voice is not None)
        tally["false alarm: wrong_task, speech"].append("wrong_task" in each.sketch.reasons)
        if corpus != "ravdess":  # its actors do repeat their two sentences
            tally["false alarm: retake"].append(each.sketch.restart_s is not None)

    last = {each.visit.participant: each for each in cohort}
    for person, other in itertools.permutations(group, 2):
        planted, new = _with(cohort, last[person.name], last[other.name].sketch)
        is_caught = new in comparing.other_people([each for each in planted if each.visit.participant != other.name])
        sexes = "same sex" if person.sex == other.sex else "other sex"
        tally[f"caught: other_person, {sexes}, {corpus}"].append(is_caught)
    for person, (name, change) in itertools.product(group if corpus == "readers" else [], SETUPS.items()):
        planted, new = _with(cohort, last[person.name], _sketch(change(sounds[person.name][-1])))
        is_stranger = new in comparing.other_people(planted)
        tally[f"caught: other_setup, {name}"].append(is_stranger or new in comparing.other_setups(planted))
        tally["false alarm: other_person, after a change of setup"].append(is_stranger)


def _within_one(group: list[Person], sounds: dict[str, list[np.ndarray]], tally: Tally) -> None:
    for place, person in enumerate(group):
        sound = sounds[person.name][0]
        tally["caught: wrong_task, speech as a vowel"].append(_is_wrong_task(sound, VOWEL))
        if person.corpus == "readers":
            start = praat.change_voice(sound[: 4 * RATE], 1, 0, 1.2, 1.12)
            tally["caught: retake, a slower copy"].append(_sketch(_joined([start, sound])).restart_s is not None)
            for sexes in ("same sex", "other sex"):
                other = next(o for o in group[place + 1 :] + group if (o.sex == person.sex) == (sexes == "same sex"))
                both = [each[: 16 * RATE] / d.level(each) for each in (sound, sounds[other.name][0])]
                tally[f"caught: two_voices, {sexes}"].append(_sketch(dialogue(*both)).second_voice is not None)
        for mood in ("01-01", "04-01") if person.corpus == "ravdess" else ():
            said = {path.stem[12:17]: _read(path) for path in person.files if path.stem[6:11] == mood}
            again = _joined([said["01-01"], said["01-02"], said["02-02"]])
            tally["caught: retake, said again"].append(_sketch(again).restart_s is not None)


def _vowels(tally: Tally) -> None:
    """These are synthetic: we hold no real ones."""
    for pitch_hz, jitter in itertools.product((90, 120, 160, 200, 250), (0.5, 2)):
        clean = vowel(pitch_hz, jitter, 4)[0]
        for sound in (clean, d.noise(d.room(clean, 0.5, 3), 25, 1)):
            tally["caught: wrong_task, a vowel as speech"].append(_is_wrong_task(sound, ""))
            tally["false alarm: wrong_task, vowels"].append(_is_wrong_task(sound, VOWEL))


def main(actor_table: Path, reader_table: Path, role: str) -> None:
    rows = pd.read_csv(actor_table)
    visit_of = {Path(path).name: visit for path, visit in zip(rows.path, rows.visit, strict=True)}
    everybody, tally = people(actor_table, role) + people(reader_table, role), Tally(list)
    sounds = {person.name: _visits(person, visit_of) for person in everybody}
    for corpus in dict.fromkeys(person.corpus for person in everybody):
        group = [person for person in everybody if person.corpus == corpus]
        print(f"{corpus}: {len(group)} people", flush=True)
        _compare(corpus, group, sounds, tally)
        _within_one(group, sounds, tally)
    _vowels(tally)
    for name, outcomes in sorted(tally.items()):
        print(f"{name}: {sum(outcomes)} of {len(outcomes)}")


if __name__ == "__main__":
    paths = [Path(word) for word in sys.argv[1:] if word != "--tune"]
    main(paths[0], paths[1], "tune" if "--tune" in sys.argv else "test")
