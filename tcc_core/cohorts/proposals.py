"""Looking for a second voice in each of a cohort's recordings. Each is cached as it is done, so the work resumes."""

import contextlib
from pathlib import Path

from tcc_core import workspace
from tcc_core.audio import speakers, voiceprints
from tcc_core.audio.decode import DECODING_REVISION
from tcc_core.audio.recording import load_recording
from tcc_core.audio.speakers import Proposal
from tcc_core.cohorts import door
from tcc_core.errors import TccError
from tcc_core.progress import Progress, silent
from tcc_core.records.base import parse
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import AudioFile, Turns
from tcc_core.records.visits import Visit
from tcc_core.storage import erasures


def _path(file: AudioFile) -> Path:
    return workspace.folder("cache") / f"{file.sound_key}.voices.{DECODING_REVISION}-{voiceprints.REVISION}.json"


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


def _propose(cohort: Cohort, file: AudioFile) -> None:
    blocks = speakers.describe_voices(load_recording(cohort, file))
    proposal = speakers.propose(blocks)
    if len(proposal.voices) == 1 and proposal.distance >= speakers.PERHAPS_DISTINCT:
        proposal = speakers.propose(blocks, voices=2)
    with erasures.writing(cohort):
        workspace.write(_path(file), proposal.encode())


def _store_proposed_turns(name: str) -> None:
    with door.opened(name, "propose turns") as opened:
        cohort = opened.cohort
        waiting = {file.name for _, file in undecided(cohort)}

        def with_proposal(file: AudioFile) -> AudioFile:
            turns = proposed_turns(cached_proposal(file)) if file.name in waiting else file.turns
            return file.but(turns=turns)

        visits = [visit.with_files([with_proposal(file) for file in visit.files]) for visit in cohort.visits]
        opened.save(cohort.but(visits=visits))


def search_cohort(cohort: Cohort, progress: Progress = silent) -> list[str]:
    """Gives proposed turns to the recordings that seem to hold two voices. Returns warnings."""
    waiting, warnings = [file for _, file in undecided(cohort) if not cached_proposal(file)], []
    for done, file in enumerate(waiting):
        progress(done / len(waiting), f"Searching recording {done + 1} of {len(waiting)}")
        try:
            _propose(cohort, file)
        except TccError as error:
            erasures.check(cohort)
            warnings.append(str(error))
    _store_proposed_turns(cohort.name)
    return warnings
