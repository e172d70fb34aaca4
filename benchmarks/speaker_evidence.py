"""How well voices are told apart: `python -m benchmarks.speaker_evidence ACTORS.csv READERS.csv [RECORDING...]`.

Each RECORDING has an RTTM beside it, and they are joined. `--tune` uses the people on whom the settings were chosen.
"""

import itertools
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import fftconvolve

from scripts.people import Person, people
from tcc_core import spans
from tcc_core.audio import speakers
from tcc_core.audio.decode import Decoded, decode
from tcc_core.audio.recording import Recording, detect_speech
from tcc_core.audio.voiceprints import Blocks
from tcc_core.audio.waveform import RATE_HZ, Waveform
from tcc_core.records.recordings import Turn
from tcc_core.turns.file import TurnsFile

MOST_UTTERANCES, MOST_CONFIRMED, MARKED_S = 24, 12, 5
Spans = list[tuple[float, float]]


@dataclass(frozen=True)
class Dialogue:
    blocks: Blocks
    truth: list[Spans]
    """For each of the two: the detected speech in which they talk alone."""
    interviewers: tuple[np.ndarray, ...] = ()
    """What confirmed recordings would tell of the study's interviewers."""

    @classmethod
    def of(cls, recording: Recording, first: Spans, second: Spans) -> "Dialogue":
        speech = [(start / RATE_HZ, stop / RATE_HZ) for start, stop in recording.speech]
        alone = [spans.subtract(first, second), spans.subtract(second, first)]
        return cls(speakers.describe_voices(recording), [spans.intersect(own, speech) for own in alone])

    def marks(self) -> list[Turn]:
        """The first 5 s of each voice."""
        marks = []
        for voice, own in enumerate(self.truth):
            left_s = float(MARKED_S)
            for start_s, end_s in own:
                if (length_s := min(end_s - start_s, left_s)) >= 0.4:
                    marks.append(Turn(start_s, start_s + length_s, speakers.voice_name(voice)))
                    left_s -= length_s
        return marks

    def shares(self, proposal: speakers.Proposal, marks: list[Turn]) -> tuple[float, float]:
        """Given to the right person, and to the wrong one. The rest was dropped. What was marked does not count."""
        truth = [spans.subtract(own, [mark[:2] for mark in marks]) for own in self.truth]
        given = [[turn[:2] for turn in proposal.turns if turn.speaker == speakers.voice_name(n)] for n in range(2)]
        both = np.array([[_seconds(spans.intersect(own, found)) for found in given] for own in truth])
        straight, crossed = np.array([both.trace(), both[::-1].trace()]) / sum(map(_seconds, truth))
        return (straight, crossed) if marks or straight >= crossed else (crossed, straight)


def _seconds(stretches: Spans) -> float:
    return sum(end - start for start, end in stretches)


def _recording(*sounds: np.ndarray) -> Recording:
    wave = Waveform()
    for sound in sounds:
        wave.append(sound.astype(np.float32))
    return detect_speech(Decoded(wave), "dialogue")


def in_one_room(
    first: list[np.ndarray], second: list[np.ndarray], rng: np.random.Generator, most: tuple[int, int]
) -> Dialogue:
    """Turns of up to `most` utterances, at one level, with a reverberation time of 0.3 s and noise 30 dB down."""
    waiting = [[own[n] for n in rng.permutation(len(own))[:MOST_UTTERANCES]] for own in (first, second)]
    parts, truth, length = [], ([], []), 0  # type: ignore[var-annotated]
    for voice in itertools.cycle((0, 1)):
        if not waiting[voice]:
            break
        for _ in range(min(int(rng.integers(most[voice])) + 1, len(waiting[voice]))):
            gap, utterance = round(rng.uniform(0.1, 0.9) * RATE_HZ), waiting[voice].pop()
            parts += [np.zeros(gap), utterance]
            truth[voice].append(((length + gap) / RATE_HZ, (length := length + gap + len(utterance)) / RATE_HZ))
    tail = rng.normal(size=round(0.3 * RATE_HZ)) * np.logspace(0, -3, round(0.3 * RATE_HZ))
    sound = fftconvolve(np.concatenate(parts), np.r_[1, np.zeros(80), 0.5 * tail / np.linalg.norm(tail)])
    return Dialogue.of(_recording(sound + rng.normal(0, 0.003, len(sound))), *truth)


def _confirmed(interviewer: list[np.ndarray], participant: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    dialogue = in_one_room(interviewer, participant, rng, (3, 1))
    return dialogue.blocks.vectors[dialogue.blocks.within(dialogue.truth[0]) & ~dialogue.blocks.is_quiet]


def _after_confirming(voices: list[list[np.ndarray]], rng: np.random.Generator, most: tuple[int, int]) -> Dialogue:
    """Of the first two voices. A third of the first's clips, and another interviewer, were heard with a fourth."""
    first, second, colleague, earlier = ([own[n] for n in rng.permutation(len(own))] for own in voices)
    heard = min(len(first) // 3, MOST_CONFIRMED)
    known = _confirmed(first[:heard], earlier, rng), _confirmed(colleague[:heard], earlier, rng)
    return replace(in_one_room(first[heard:], second, rng, most), interviewers=known)


def dialogues(actors: list[Person], are_confirmed: bool = False) -> Iterator[tuple[dict[str, str], Dialogue]]:
    """Every pair within a corpus: once with equal turns, and once as an interview in which one says a quarter."""
    rng, utterances = np.random.default_rng(0), {actor.name: actor.utterances() for actor in actors}
    for first, second in itertools.combinations(actors, 2):
        if first.corpus == second.corpus:
            about = {"corpus": first.corpus, "sexes": "same" if first.sex == second.sex else "different"}
            for style, most in (("equal", (3, 3)), ("interview", (1, 5))):
                if not are_confirmed:
                    dialogue = in_one_room(utterances[first.name], utterances[second.name], rng, most)
                elif first.sex == second.sex:
                    others = [each for each in actors if each.corpus == first.corpus and each not in (first, second)]
                    cast = [first, second, *(others[n] for n in rng.permutation(len(others))[:2])]
                    dialogue = _after_confirming([utterances[each.name] for each in cast], rng, most)
                else:
                    continue
                yield about | {"style": style}, dialogue


def guided(dialogue: Dialogue) -> dict[str, float]:
    told = speakers.propose(dialogue.blocks, 2, interviewers=dialogue.interviewers)
    right, wrong = dialogue.shares(told, [])
    theirs = dialogue.blocks.within([turn[:2] for turn in told.turns if turn.speaker == told.interviewer])
    is_right = np.count_nonzero(theirs & dialogue.blocks.within(dialogue.truth[0])) > np.count_nonzero(theirs) / 2
    return {
        "unguided": dialogue.shares(speakers.propose(dialogue.blocks, 2), [])[0],
        "right": right,
        "wrong": wrong,
        "noticed": len(speakers.propose(dialogue.blocks, interviewers=dialogue.interviewers).voices) == 2,
        "interviewer named": told.interviewer is not None,
        "named wrongly": told.interviewer is not None and not is_right,
    }


def judged(dialogue: Dialogue) -> dict[str, float]:
    told, marks = speakers.propose(dialogue.blocks, 2), dialogue.marks()
    right, wrong = dialogue.shares(told, [])
    marked_right, marked_wrong = dialogue.shares(speakers.propose(dialogue.blocks, 2, marks), marks)
    noticed = len(speakers.propose(dialogue.blocks).voices) == 2
    return {
        "right": right,
        "wrong": wrong,
        "marked right": marked_right,
        "marked wrong": marked_wrong,
        "noticed": noticed,
    }


def conversation(files: list[Path]) -> Dialogue:
    sounds, turns, offset_s = [], {}, 0.0  # type: ignore[var-annotated]
    for file in files:
        wave = decode(file, file.name).wave
        for line in TurnsFile(file.with_suffix(".rttm")).turns_of(file.name):
            turns.setdefault(line.speaker, []).append((line.start_s + offset_s, line.end_s + offset_s))
        sounds.append(wave.read(0, len(wave)))
        offset_s += wave.duration_s
    return Dialogue.of(_recording(*sounds), *turns.values())


def called_two(person: Person) -> bool:
    """An actor's clips are joined, so that they are sad in some and neutral in others."""
    if len(person.files) == 1:
        recording = detect_speech(decode(person.files[0], person.name), person.name)
    else:
        recording = _recording(*(np.pad(each, (0, RATE_HZ // 2)) for each in person.utterances()))
    return speakers.two_voices_warning(recording) is not None


def main(actor_table: Path, reader_table: Path, recordings: list[Path], role: str) -> None:
    actors, readers = people(actor_table, role), people(reader_table, role)
    table = pd.DataFrame([about | judged(dialogue) for about, dialogue in dialogues(actors)])
    print(f"{len(table)} dialogues of {len(actors)} actors")
    for columns in (["sexes"], ["sexes", "corpus"], ["sexes", "style"]):
        groups = table.groupby(columns)
        print(groups.mean(numeric_only=True).round(3).assign(dialogues=groups.size()).to_string())
    table = pd.DataFrame([about | guided(dialogue) for about, dialogue in dialogues(actors, are_confirmed=True)])
    print(f"With a confirmed recording of the interviewer, {len(table)} dialogues of one sex")
    print(table.mean(numeric_only=True).round(3).to_string(), table.groupby("corpus").right.mean().round(3), sep="\n")
    for name, group in (("readers", readers), ("actors", actors)):
        print(f"Single {name} called two: {sum(map(called_two, group))} of {len(group)}")
    for files in [recordings, *([file] for file in recordings)] if recordings else []:
        figures = {name: round(float(value), 3) for name, value in judged(conversation(files)).items()}
        print(" and ".join(file.name for file in files), figures)


if __name__ == "__main__":
    paths = [Path(word) for word in sys.argv[1:] if word != "--tune"]
    main(paths[0], paths[1], paths[2:], "tune" if "--tune" in sys.argv else "test")
