"""Looking for a second voice in each of a cohort's recordings. Each is cached as it is done, so the work resumes."""

import contextlib
import dataclasses
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tcc_core import spans, workspace
from tcc_core.audio import speakers, voiceprints
from tcc_core.audio.decode import DECODING_REVISION
from tcc_core.audio.recording import load_recording
from tcc_core.audio.speakers import Proposal
from tcc_core.audio.voiceprints import Blocks
from tcc_core.cohorts import door
from tcc_core.errors import TccError
from tcc_core.progress import Progress, silent
from tcc_core.records.base import Document, parse
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import INTERVIEW, AudioFile, Turns
from tcc_core.records.visits import Visit
from tcc_core.storage import erasures, tensorfile

_MOST_GUIDES = 24
"""Of the recordings with turns, so many show the search who the interviewers are."""
_LEAST_GUIDE_S = 2


def _path(file: AudioFile) -> Path:
    """An interview is always split, so its proposal is another."""
    kind = "interview" if file.task == INTERVIEW else "voices"
    return workspace.folder("cache") / f"{file.sound_key}.{kind}.{DECODING_REVISION}-{voiceprints.REVISION}.json"


def blocks_of(cohort: Cohort, file: AudioFile) -> Blocks:
    """Of everybody's speech in it, through the cache."""
    name = f"{file.sound_key}.blocks.{DECODING_REVISION}-{voiceprints.REVISION}.safetensors"
    path = workspace.folder("cache") / name
    with contextlib.suppress(TccError):  # it is missing or damaged
        return Blocks(**tensorfile.read(path, Document, "A cache entry")[1])
    blocks = speakers.describe_voices(load_recording(cohort, file.but(turns=None)))
    with erasures.writing(cohort):
        workspace.write(path, tensorfile.encode(Document(), dataclasses.asdict(blocks)))
    return blocks


def cached_proposal(file: AudioFile) -> Proposal | None:
    with contextlib.suppress(TccError, FileNotFoundError):
        return parse(Proposal, workspace.read(_path(file)), "A cache entry")
    return None


def proposed_turns(proposal: Proposal | None) -> Turns | None:
    """They remove nothing, and name no participant yet."""
    is_several = proposal is not None and len(proposal.voices) > 1
    return Turns(turns=proposal.turns, participant="", origin="proposed") if proposal and is_several else None


def undecided(cohort: Cohort) -> list[tuple[Visit, AudioFile]]:
    every = [(visit, file) for visit in cohort.visits for file in visit.speech().files]
    return [(visit, file) for visit, file in every if not file.turns_in_use and not file.needs_no_turns]


def guides(cohort: Cohort) -> list[AudioFile]:
    """The recordings in which the interviewer's turns are known."""
    files = [file for visit in cohort.visits for file in visit.speech().files]
    return [file for file in files if file.turns_in_use and file.turns_in_use.of_others and not file.channel]


def interviewers(cohort: Cohort) -> list[np.ndarray]:
    """The vectors of the other speaker in some of the `guides`."""
    found, every = [], guides(cohort)
    for file in every[:: math.ceil(len(every) / _MOST_GUIDES) or 1]:
        assert file.turns
        with contextlib.suppress(TccError):  # its file has moved, which the cohort's page says
            blocks = blocks_of(cohort, file)
            is_theirs = blocks.within(spans.subtract(file.turns.of_others, file.turns.kept)) & ~blocks.is_quiet
            if np.count_nonzero(is_theirs) * voiceprints.BLOCK_S >= _LEAST_GUIDE_S:
                found.append(blocks.vectors[is_theirs])
    return found


def could_be_guided(proposal: Proposal, confirmed: int) -> bool:
    """Whether recordings that were confirmed after its search might split it better."""
    return proposal.interviewer is None and proposal.confirmed_before < confirmed


def search(blocks: Blocks, task: str, known: Sequence[np.ndarray] = ()) -> Proposal:
    """An interview is split in two. Another recording is if there may be a second voice in it."""
    proposal = speakers.propose(blocks, 2 if task == INTERVIEW else None, interviewers=known)
    if len(proposal.voices) == 1 and proposal.distance >= speakers.PERHAPS_DISTINCT:
        return speakers.propose(blocks, voices=2)
    return proposal


def _store_proposed_turns(name: str) -> None:
    with door.opened(name, "propose turns") as opened:
        cohort = opened.cohort
        waiting = {file.number for _, file in undecided(cohort)}  # two people may share a file, and so its name

        def with_proposal(file: AudioFile) -> AudioFile:
            turns = proposed_turns(cached_proposal(file)) if file.number in waiting else file.turns
            return file.but(turns=turns)

        visits = [visit.with_files([with_proposal(file) for file in visit.files]) for visit in cohort.visits]
        opened.save(cohort.but(visits=visits))


def search_cohort(cohort: Cohort, progress: Progress = silent) -> list[str]:
    """Gives proposed turns to the recordings that seem to hold two voices. Returns warnings."""
    confirmed, warnings = len(guides(cohort)), []
    cached = [(file, cached_proposal(file)) for _, file in undecided(cohort)]
    waiting = [file for file, proposal in cached if not proposal or could_be_guided(proposal, confirmed)]
    progress(0, "Listening to the interviewers that are known")
    known = interviewers(cohort) if waiting else []
    for done, file in enumerate(waiting):
        progress(done / len(waiting), f"Searching recording {done + 1} of {len(waiting)}")
        try:
            proposal = search(blocks_of(cohort, file), file.task, known).but(confirmed_before=confirmed)
            with erasures.writing(cohort):
                workspace.write(_path(file), proposal.encode())
        except TccError as error:
            erasures.check(cohort)
            warnings.append(str(error))
    _store_proposed_turns(cohort.name)
    return warnings
