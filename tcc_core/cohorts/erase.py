"""Erasing a participant or a cohort, so that nothing of them is left but what the user is told about."""

import contextlib
import shutil
from dataclasses import dataclass

from tcc_core import workspace
from tcc_core.cohorts import door, identity, leftovers, shared_words, withdrawals
from tcc_core.errors import NewerFormatError, TccError
from tcc_core.names import id_key
from tcc_core.records import cards
from tcc_core.records.cohorts import Cohort
from tcc_core.records.visits import Visit
from tcc_core.storage import (
    checkpoint_store,
    code_secrets,
    cohort_store,
    erasures,
    job_store,
    run_store,
    staff_pins,
    tensorfile,
)


@dataclass(frozen=True)
class Copy:
    """A run, checkpoint or other cohort that holds something of what is being erased."""

    kind: str
    name: str
    by_id_alone: bool = False
    """It is of another cohort and shares no recording, so this may be a different person."""

    def __str__(self) -> str:
        doubt = " (the same id, which may be another person)" if self.by_id_alone else ""
        return f"{self.kind} {self.name}{doubt}"

    def action(self) -> str:
        return f"Erase them from {self}" if self.kind == "cohort" else f"Delete {self}"


@dataclass(frozen=True)
class Erasure:
    """What erasing would do. Making one changes nothing."""

    cohort: str
    participant: str | None
    saved_recordings: int
    """Those that were collected or saved here, and may exist nowhere else."""
    copies: list[Copy]

    @property
    def subject(self) -> str:
        return f"participant {self.participant}" if self.participant is not None else f"cohort {self.cohort}"

    def warning(self) -> str | None:
        if not self.saved_recordings:
            return None
        return (
            f"This deletes {self.saved_recordings} recording(s) that were saved, collected or unpacked into the "
            "workspace. Unless you have downloaded them or have a pack, they exist nowhere else."
        )


def _open(name: str, participant: str | None) -> Cohort:
    """A damaged cohort, or what a killed import left, can be erased whole. A newer release's cannot."""
    try:
        cohort = cohort_store.load(name)
    except NewerFormatError:
        raise
    except TccError:
        has_remains = cohort_store.path_of(name).exists() or (workspace.home() / "recordings" / name).exists()
        if participant is not None or not (has_remains or leftovers.stray_features()):
            raise
        return Cohort(name=name, source_format="", root="", erasure_mark=erasures.mark(name))
    if participant is not None and not withdrawals.is_known(cohort, participant):
        raise TccError(f"Cohort {name} has no participant “{participant}”.")
    return cohort


def _visits_of(cohort: Cohort, participant: str | None) -> list[Visit]:
    return [visit for visit in cohort.visits if participant in (None, visit.participant)]


def _copies(cohort: Cohort, participant: str | None) -> list[Copy]:
    visits = _visits_of(cohort, participant)
    recorded = [visit.speech() for visit in visits if visit.speech().files]
    keys = {visit.key for visit in recorded} | {visit.audio_key for visit in recorded}
    sounds = {value for visit in visits for value in identity.audio_hashes(visit)}
    found = []

    def consider(kind: str, name: str, source: str | None, has_id: bool, has_audio: bool) -> None:
        own = source == cohort.name
        if has_audio or has_id or (own and participant is None):
            found.append(Copy(kind, name, by_id_alone=not own and not has_audio))

    for run in workspace.open_each(run_store.own_paths(), run_store.read)[0]:
        has_id = participant is not None and id_key(participant) in set(map(id_key, run.visits.participant))
        consider("run", run.info.id, run.info.cohort.name, has_id, bool(keys & run.sound_keys()))
    for path in sorted(workspace.folder("checkpoints").glob(f"*{checkpoint_store.SUFFIX}")):
        with contextlib.suppress(TccError):
            card, arrays = tensorfile.read(path, cards.Card, path.name)
            has_id = (
                participant is not None and identity.person_hash(participant) in arrays[f"{cards.SUMMARY_PREFIX}people"]
            )
            has_audio = bool(sounds & set(arrays[f"{cards.SUMMARY_PREFIX}audio"].tolist()))
            consider("checkpoint", path.stem, card.cohort.name, has_id, has_audio)
    for other in cohort_store.listing()[0]:
        if other.name != cohort.name:
            has_id = participant is not None and withdrawals.is_named(other, participant)
            has_audio = any(identity.audio_hashes(visit) & sounds for visit in other.visits)
            consider("cohort", other.name, None, has_id, has_audio)
    return found


def plan(name: str, participant: str | None = None) -> Erasure:
    cohort = _open(name, participant)
    if participant is None:
        saved = len(list((workspace.home() / "recordings" / name).glob("*")))
    else:
        saved = sum(file.stored for visit in _visits_of(cohort, participant) for file in visit.files)
    return Erasure(name, participant, saved, _copies(cohort, participant))


def _erase_from(name: str, participant: str | None) -> None:
    """Repeating this finishes an erasure that was interrupted."""
    with door.opened(name, "erase") as opened:
        cohort = _open(name, participant)
        kept = None if participant is None else withdrawals.withdraw(cohort, participant)
        recordings = workspace.folder("recordings", name)  # until it goes, the erasure can be repeated
        if kept:
            opened.save_without(kept)
        else:
            opened.delete()
        erasures.stop_writers(name)
        leftovers.erase_stray_features()
        shutil.rmtree(workspace.folder("fits", name))
        job_store.forget_details(name)
        if kept:
            shared_words.erase_embeddings(kept)
            leftovers.erase_saved_recordings(kept, [path.name for path in recordings.iterdir()])
        else:
            code_secrets.delete(name)
            staff_pins.delete(name)
            shutil.rmtree(recordings)


def _erase_copy(copy: Copy, participant: str | None, sounds: set[int]) -> None:
    if copy.kind == "run":
        run_store.delete(copy.name)
    elif copy.kind == "checkpoint":
        (workspace.folder("checkpoints") / f"{copy.name}{checkpoint_store.SUFFIX}").unlink(missing_ok=True)
    else:
        other = cohort_store.load(copy.name)
        people = {visit.participant for visit in other.visits if identity.audio_hashes(visit) & sounds}
        if participant is not None and withdrawals.is_named(other, participant):
            spellings = {name for name in withdrawals.erasable(other) if id_key(name) == id_key(participant)}
            people |= spellings or {participant}
        for person in sorted(people):
            _erase_from(copy.name, person)


def erase(name: str, participant: str | None = None, also: list[Copy] | None = None) -> list[Copy]:
    """Erase them with their saved recordings, features and fits, and the copies in `also`. Returns those that stay.

    Of another cohort in `also`, only the people concerned are erased. Source files are never touched.
    """
    cohort = _open(name, participant)
    sounds = {value for visit in _visits_of(cohort, participant) for value in identity.audio_hashes(visit)}
    _erase_from(name, participant)
    for copy in also or []:
        _erase_copy(copy, participant, sounds)
    return _copies(cohort, participant)
