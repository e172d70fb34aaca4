"""Proposing who speaks when, on one microphone."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from tcc_core.audio import voiceprints
from tcc_core.audio.recording import Recording
from tcc_core.audio.voice_clusters import UNMARKED, Clusters, sort_beside, sort_into_voices, unit
from tcc_core.audio.voiceprints import BLOCK_S, Blocks
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.errors import TccError
from tcc_core.progress import Progress, silent
from tcc_core.records.base import Document
from tcc_core.records.recordings import REMOVED, VOWEL, Turn, Turns

MOST_VOICES = 6
SURELY_DISTINCT, DISTINCT, PERHAPS_DISTINCT = 0.85, 0.55, 0.45
"""Distances between two voiceprints. One person's moods can reach the second. Below the third they pass for one."""
SURE = 0.8
"""A block is given to a voice from this probability on. Otherwise it is doubtful, and nobody's."""
_LEAST_VOICE_S, _LEAST_SPEECH_S = 2.0, 6.0
_CHECKED_S, _SAMPLE_S = 240, 8
_SAME_INTERVIEWER, _KNOWN_VOICE, _KNOWN_LEAD = 0.75, 0.65, 0.12
"""Cosines: between an interviewer's recordings, from those to a voice that is theirs, and its lead on the other."""
_MOST_KNOWN_BLOCKS = 300
_CHOOSE = "choose one on the Analyze page, or give a file of who speaks when."
TWO_VOICES = f"Two voices were found, and both were taken for the participant's: {_CHOOSE}"
MAYBE_TWO_VOICES = f"There may be two voices, both of which were taken for the participant's. If so, {_CHOOSE}"
TOO_ALIKE = (
    "The voices are too alike to be told apart reliably. Listen before you use these turns, and mark some of each."
)
PERHAPS_TWO = "There may be a second voice, too like the first to be sure. If there is, say that there are two."


def voice_name(number: int) -> str:
    return f"voice{number + 1}"


class Proposal(Document):
    turns: list[Turn]
    """Doubtful stretches are turns of `REMOVED`."""
    voiceprints: dict[str, list[float]]
    """By voice, in the order in which they first speak."""
    distance: float
    """Between the two voices that are most alike. For one voice, between its two most unlike parts."""
    warnings: list[str] = []
    interviewer: str | None = None
    """The voice that is like the interviewer of recordings that are confirmed, if those guided the search."""
    confirmed_before: int = 0
    """How many such recordings the cohort had then."""

    @property
    def voices(self) -> list[str]:
        return list(self.voiceprints)

    def seconds_of(self, speaker: str) -> float:
        return sum(turn.end_s - turn.start_s for turn in self.turns if turn.speaker == speaker)

    def sample_of(self, speaker: str) -> list[tuple[int, int]]:
        """A few seconds from the middle of that voice's longest turns, as samples."""
        own = sorted(
            (turn for turn in self.turns if turn.speaker == speaker), key=lambda turn: turn.start_s - turn.end_s
        )
        spans, left_s = [], float(_SAMPLE_S)
        for turn in own:
            start_s, end_s = turn.start_s, turn.end_s
            if (length_s := min(end_s - start_s, _SAMPLE_S / 2, left_s)) <= 0:
                break
            first_s, left_s = (start_s + end_s - length_s) / 2, left_s - length_s
            spans.append((round(first_s * RATE_HZ), round((first_s + length_s) * RATE_HZ)))
        return sorted(spans)

    def confirmed(self, participant: str) -> Turns:
        return Turns(turns=self.turns, participant=participant, origin="confirmed")

    def summary(self, file: str) -> dict[str, Any]:
        """As `tcc speakers --json` gives it."""
        return {
            "file": file,
            "voices": len(self.voices),
            "turns": [
                {"start_s": turn.start_s, "end_s": turn.end_s, "speaker": turn.speaker}
                for turn in self.turns
                if turn.speaker != REMOVED
            ],
            "origin": "proposed",
            "doubtful_s": round(self.seconds_of(REMOVED), 3),
            "warnings": self.warnings,
        }


def _turns(blocks: Blocks, speakers: Sequence[str]) -> list[Turn]:
    """A turn runs on through its speaker's pauses."""
    turns, place = [], 0
    for speaker, run in itertools.groupby(speakers):
        first, place = place, place + len(list(run))
        start_s, end_s = blocks.starts[first] / RATE_HZ, blocks.stops[place - 1] / RATE_HZ
        turns.append(Turn(round(float(start_s), 3), round(float(end_s), 3), speaker))
    return turns


def _one_voice(blocks: Blocks, distance: float = 0, warnings: Sequence[str] = ()) -> Proposal:
    turns = _turns(blocks, [voice_name(0)] * len(blocks))
    voiceprint = unit(blocks.vectors.sum(0)).tolist()
    return Proposal(turns=turns, voiceprints={voice_name(0): voiceprint}, distance=distance, warnings=list(warnings))


def _several_voices(blocks: Blocks, found: Clusters, keeps_numbers: bool) -> Proposal:
    likeliest, is_sure = found.probabilities.argmax(1), found.probabilities.max(1) >= SURE
    heard = list(dict.fromkeys(likeliest[is_sure].tolist()))
    if len(heard) < 2:
        return _one_voice(blocks, warnings=["No second voice could be told apart. If there is one, mark some of each."])
    names = {voice: voice_name(voice if keeps_numbers else place) for place, voice in enumerate(heard)}
    speakers = [names[voice] if sure else REMOVED for voice, sure in zip(likeliest.tolist(), is_sure, strict=True)]
    kept = is_sure | ~blocks.is_quiet  # a silence that is nobody's is a gap between turns, and not doubtful speech
    warnings = [TOO_ALIKE] if found.distance < DISTINCT else []
    if len(heard) < len(found.voiceprints):
        warnings.append(f"Only {len(heard)} voices could be told apart.")
    return Proposal(
        turns=_turns(blocks.part(kept), list(itertools.compress(speakers, kept))),
        voiceprints={names[voice]: found.voiceprints[voice].tolist() for voice in sorted(heard, key=names.__getitem__)},
        distance=found.distance,
        warnings=warnings,
    )


def marked_blocks(blocks: Blocks, marks: Sequence[Turn], voices: int) -> np.ndarray:
    """A later mark overrules an earlier one."""
    marked = np.full(len(blocks), UNMARKED)
    numbers = {voice_name(number): number for number in range(voices)}
    for start_s, end_s, speaker, _ in marks:
        if speaker not in numbers:
            raise TccError(f"A mark names “{speaker}”, and the voices are {', '.join(numbers)}.")
        if not (inside := blocks.within([(start_s, end_s)])).any():
            raise TccError(f"There is no speech to mark from {start_s:g} s to {end_s:g} s.")
        marked[inside] = numbers[speaker]
    return marked


def check_voices(voices: int | None) -> None:
    if voices is not None and not 1 <= voices <= MOST_VOICES:
        raise TccError(f"The number of voices must lie between 1 and {MOST_VOICES}.")


def _interviewer_among(found: Clusters, interviewers: Sequence[np.ndarray]) -> np.ndarray:
    """The vectors of those confirmed recordings whose interviewer is most like one of these voices."""
    likeness = np.array([(found.voiceprints @ unit(vectors.sum(0))).max() for vectors in interviewers])
    nearest = unit(interviewers[int(likeness.argmax())].sum(0))
    same = np.concatenate([vectors for vectors in interviewers if unit(vectors.sum(0)) @ nearest >= _SAME_INTERVIEWER])
    return same[:: -(-len(same) // _MOST_KNOWN_BLOCKS)]


def _has_two(found: Clusters) -> bool:
    return (found.probabilities >= SURE).sum(0).min() * BLOCK_S >= _LEAST_VOICE_S


def _with_interviewer(blocks: Blocks, found: Clusters, interviewers: Sequence[np.ndarray]) -> Proposal | None:
    """None unless one voice is a known interviewer's, and another is not."""
    known = _interviewer_among(found, interviewers)
    aided = sort_beside(blocks, known)
    theirs, other = aided.voiceprints @ unit(known.sum(0))
    if not _has_two(aided) or theirs < _KNOWN_VOICE or theirs - other < _KNOWN_LEAD:
        return None
    proposal = _several_voices(blocks, aided, keeps_numbers=False)
    first_sure = aided.probabilities[aided.probabilities.max(1) >= SURE][0].argmax()
    return proposal.but(interviewer=voice_name(int(first_sure)))


def propose(
    blocks: Blocks, voices: int | None = None, marks: Sequence[Turn] = (), interviewers: Sequence[np.ndarray] = ()
) -> Proposal:
    """Without `voices` or marks it decides between one voice and two. A mark is a stretch whose voice is known.

    `interviewers` has the vectors of the other speaker of each recording that is confirmed. Marks overrule them.
    """
    check_voices(voices)
    if voices == 1:
        return _one_voice(blocks)
    if len(blocks) * BLOCK_S < _LEAST_SPEECH_S:
        too_little = f"Telling voices apart needs {_LEAST_SPEECH_S:g} s of speech, and there is less."
        return _one_voice(blocks, warnings=[too_little])
    found = sort_into_voices(blocks, voices or 2, marked_blocks(blocks, marks, voices or 2))
    may_be_aided = len(interviewers) > 0 and not marks and voices in (None, 2)
    if may_be_aided and (aided := _with_interviewer(blocks, found, interviewers)):
        return aided
    if voices or marks:
        return _several_voices(blocks, found, keeps_numbers=bool(marks))
    if not _has_two(found):
        return _one_voice(blocks)
    if found.distance < DISTINCT:
        return _one_voice(blocks, found.distance, [PERHAPS_TWO] if found.distance >= PERHAPS_DISTINCT else [])
    return _several_voices(blocks, found, keeps_numbers=False)


def _speakers_of(blocks: Blocks, proposal: Proposal) -> np.ndarray:
    """Of each block. It is empty between turns."""
    found = np.full(len(blocks), "", object)
    for speaker in [*proposal.voices, REMOVED]:
        found[blocks.within([turn[:2] for turn in proposal.turns if turn.speaker == speaker])] = speaker
    return found


def with_marks(blocks: Blocks, proposal: Proposal, marks: Sequence[Turn], sorts_again: bool) -> Proposal:
    """The marked stretches go to their voices. The rest moves only if it `sorts_again`, and a warning says how much."""
    if not marks:
        return proposal
    marked, before = marked_blocks(blocks, marks, 2), _speakers_of(blocks, proposal)
    if sorts_again:
        again = propose(blocks, 2, marks)
        after = _speakers_of(blocks, again)
        moved_s = np.count_nonzero((marked == UNMARKED) & (before != after) & ~blocks.is_quiet) * BLOCK_S
        moved = f"Sorting again from your marks changed {moved_s:.0f} s that you did not mark. Listen to both again."
        return again.but(warnings=[*again.warnings, moved]) if moved_s >= 0.5 else again
    speakers = np.where(marked == UNMARKED, before, [voice_name(number) for number in marked])
    voices = sorted(set(speakers) - {"", REMOVED})
    return proposal.but(
        turns=_turns(blocks.part(speakers != ""), speakers[speakers != ""].tolist()),
        voiceprints={voice: unit(blocks.vectors[speakers == voice].sum(0)).tolist() for voice in voices},
    )


def describe_voices(recording: Recording, progress: Progress = silent) -> Blocks:
    return voiceprints.describe(recording, recording.speech, progress)


def two_voices_warning(recording: Recording) -> str | None:
    """From a quick look at four minutes of the speech, in pieces of 10 s from all over the recording."""
    if recording.turns or recording.task == VOWEL or recording.speech_s < _LEAST_SPEECH_S:
        return None
    size = 10 * RATE_HZ
    pieces = [(at, min(at + size, stop)) for start, stop in recording.speech for at in range(start, stop, size)]
    every = int(np.ceil(recording.speech_s / _CHECKED_S))
    proposal = propose(voiceprints.describe(recording, pieces[::every]))
    if len(proposal.voices) == 1:
        return None
    return TWO_VOICES if proposal.distance >= SURELY_DISTINCT else MAYBE_TWO_VOICES
