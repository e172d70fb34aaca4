"""Interviews with a label planted in the words, in the voice, in the interviewer's words, or nowhere."""

import numpy as np

from tcc_core.records.recordings import AudioFile, Turn, Turns, Words
from tests.speech import voice, write
from tests.turns.writers import subtitles

SECRET = "Quorvath"
"""A name that participants say, and that must reach no report."""
LOW = [
    "I lie awake and I cannot get up",
    "nothing I do seems worth the effort",
    "I feel tired and sad all day",
    "my friends never hear from me now",
    "I don't enjoy anything the way I did",
    "it is all so heavy and hopeless",
]
PLAIN = [
    "we went to the market for some fruit",
    "the garden is coming along quite well",
    "there is a new bus to the station",
    "the children built a boat last weekend",
    "we had a lovely lunch by the harbour",
    "the shop has moved across the road",
    "it rained and then the sun came out",
    "a neighbour lent us his long ladder",
]
ASKED = [
    "What did you do this week?",
    "Where did you grow up then?",
    "How do you get to work now?",
    "What else is new at home?",
]
PROBES = ["When were you last in therapy?", "Who diagnosed your depression then?", "Does the medication help you?"]


def rows_of(number, cue, turns=4):
    """Odd-numbered people are the positive ones."""
    rng, rows = np.random.default_rng(number), []
    for turn in range(turns):
        asked = rng.choice(PROBES if cue == "interviewer" and number % 2 else ASKED)
        said = rng.choice(LOW if cue == "words" and number % 2 else PLAIN if cue == "words" else LOW + PLAIN, 2)
        answer = f"Um, {said[0]}, and {said[1]}{f' with {SECRET}' * (turn == 0)}."
        rows += [
            (7 * turn, 7 * turn + 1.8, "Interviewer", f"Tell me. {asked}"),
            (7 * turn + 2, 7 * turn + 6.8, "Participant", answer),
        ]
    return rows


def make_talks(folder, cue, people=32):
    """A table, its recordings, and a VTT for each."""
    table = ["path,participant,phq9,turns,task"]
    for number in range(1, people + 1):
        write(folder / f"P{number:02}.wav", voice(number, 28, dull=cue == "voice" and number % 2))
        write(folder / f"P{number:02}.vtt", subtitles(rows_of(number, cue)))
        table.append(f"P{number:02}.wav,P{number:02},{3 + 12 * (number % 2) + number % 3},P{number:02}.vtt,interview")
    return write(folder / "talks.csv", "\n".join(table) + "\n")


def file_of(rows, participant="P", **more):
    """From (start_s, end_s, speaker, text)."""
    turns = [Turn(start, end, who, Words.given(text)) for start, end, who, text in rows]
    return AudioFile(path="a.wav", turns=Turns(turns=turns, participant=participant), **more)
