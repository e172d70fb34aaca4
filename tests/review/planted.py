"""A small trial with one of each fault."""

import numpy as np
import soxr

from tests import disturbances as d
from tests.speech import RATE, dialogue, sample, vowel, write

VISITS = ("baseline", "week4", "week8")
PEOPLE = {"W1": ("woman", 1), "W2": ("woman", 0.86), "M1": ("man", 1), "M2": ("man", 1.2), "M3": ("man", 0.85)}
EXPECTED = {
    ("W1", "week4", "reading", "other_person"),
    ("W2", "week8", "reading", "retake"),
    ("M1", "week4", "vowel", "wrong_task"),
    ("M1", "week8", "vowel", "missing"),
    ("M2", "baseline", "reading", "two_voices"),
    ("M3", "week8", "reading", "other_setup"),
}


def reading(person, visit, seconds=11):
    name, stretch = PEOPLE[person]
    sound = soxr.resample(sample(f"synthetic-{name}"), RATE, RATE * stretch)
    start = round(VISITS.index(visit) * (len(sound) - seconds * RATE) / 2)
    return sound[start : start + seconds * RATE]


def make_trial(folder):
    sounds = {}
    for number, (person, visit) in enumerate((person, visit) for person in PEOPLE for visit in VISITS):
        sounds[person, visit, "reading"] = reading(person, visit)
        sounds[person, visit, "vowel"] = vowel((200 if person[0] == "W" else 110) + number, 0.5, 2)[0]
    sounds["W1", "week4", "reading"] = reading("M1", "week4", 12)
    whole = reading("W2", "week8")
    sounds["W2", "week8", "reading"] = np.r_[whole[: 4 * RATE], np.zeros(RATE), whole]
    sounds["M1", "week4", "vowel"] = reading("M1", "baseline", 10)
    del sounds["M1", "week8", "vowel"]
    sounds["M2", "baseline", "reading"] = dialogue(reading("M2", "baseline", 12), reading("W1", "baseline", 12))
    sounds["M3", "week8", "reading"] = d.filtered(reading("M3", "week8"), 2000, "low", 1)
    for place, sound in sounds.items():
        hiss = np.random.default_rng(0).normal(0, 2e-4, len(sound))
        write(folder / f"{'_'.join(place)}.wav", 0.5 * sound / np.abs(sound).max() + hiss)
    rows = [
        f"{person},{visit},{('placebo', 'zolamine')[number % 2]},{17 - 3 * number}"
        for number, person in enumerate(PEOPLE)
        for visit in VISITS
    ]
    return write(folder / "visits.csv", "\n".join(["participant,visit,arm,phq9", *rows, ""]))
