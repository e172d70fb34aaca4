"""Saving a recording from the Analyze page into a cohort."""

import datetime
import hashlib

from tcc_core import names, spans, workspace
from tcc_core.audio.decode import suffix
from tcc_core.cohorts import door, leftovers, merging
from tcc_core.cohorts.entering import WHERE_TO_CORRECT, new_cohort, with_visit
from tcc_core.cohorts.lookup import respelled, scale_named, typed_visit
from tcc_core.cohorts.repeats import same_speech
from tcc_core.cohorts.screening import Screening
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import AudioFile
from tcc_core.records.scales import Scale
from tcc_core.records.visits import Visit

EARLIEST_DATE = datetime.date(1900, 1, 1)


def _checked(cohort: Cohort, visit: Visit) -> Visit:
    """With its names as the cohort spells them."""
    latest = datetime.date.today() + datetime.timedelta(1)
    if visit.date and not EARLIEST_DATE <= datetime.date.fromisoformat(visit.date) <= latest:
        raise TccError(
            f"{visit.date} cannot be the date of a recording: give one from {EARLIEST_DATE.year} up to today."
        )
    scores = {scale_named(cohort, name).name: total for name, total in visit.scores.items()}
    known = dict.fromkeys(each.visit for each in cohort.visits)
    name = visit.visit if names.find(visit.visit, known) else typed_visit(known, visit.visit)
    return respelled(cohort, [visit.but(visit=name, scores=scores)])[0]


def _holding(cohort: Cohort, file: AudioFile) -> Visit:
    return next(visit for visit in cohort.visits if file.name in [own.name for own in visit.files])


def _there_already(holder: Visit) -> TccError:
    return TccError(
        f"This recording is in the cohort already, as {holder.name}. If anything about that is wrong, such as the id "
        f"or the visit, correct it {WHERE_TO_CORRECT}."
    )


def _is_corrected_by(old: AudioFile, new: AudioFile, sha256: str) -> bool:
    """Of two saves for one visit. Separate stretches of a recording may each be saved as a task of their own."""
    if not old.stored or old.sha256 != sha256:
        return False
    are_separate = old.kept is not None and new.kept is not None and not spans.intersect(old.kept, new.kept)
    return old.task == new.task or not are_separate


def _without_earlier_save(cohort: Cohort, visit: Visit, sha256: str) -> tuple[Cohort, Visit]:
    """The cohort without the save that this one corrects, and the visit, whose file takes over any exclusion."""
    same = merging.same_visit(visit, [each for each in cohort.visits if each.participant == visit.participant])
    (file,) = visit.files
    if same is None or not (earlier := [old for old in same.files if _is_corrected_by(old, file, sha256)]):
        return cohort, visit
    rest = same.with_files([old for old in same.files if old not in earlier])
    file = file.but(exclusion=earlier[0].exclusion, device=file.device or earlier[0].device)
    if not file.has_words:  # it may have been transcribed in the cohort since
        file = file.but(recognised=earlier[0].recognised, corrected_words=earlier[0].corrected_words)
    return cohort.but(visits=[rest if each is same else each for each in cohort.visits]), visit.with_files([file])


def _screened(cohort: Cohort, file: AudioFile) -> Cohort:
    screening, visit = Screening(cohort), _holding(cohort, file)
    screened = screening.visit(visit)
    if screened is None or screening.excluded:
        raise TccError(f"The recording was not saved: {screening.excluded[0].reason}")
    (new,) = (own for own in screened.files if own.name == file.name)
    for other in cohort.visits:
        if any(same_speech(new, theirs) for theirs in other.files):
            raise _there_already(other)
    return cohort.but(visits=[screened if each is visit else each for each in cohort.visits])


def save_recording(
    name: str, audio: bytes, visit: Visit, file: AudioFile, new_scales: list[Scale] | None = None
) -> Visit:
    """Store the audio, byte for byte, in `visit`, which is made if the cohort lacks it.

    `file` gives the task, turns, channel and track. With `new_scales`, even none, the cohort is made first.
    It replaces an earlier save of the same audio for the same visit.
    """
    with door.opened(name, "save") as opened:
        before = opened.cohort if new_scales is None else new_cohort(name, new_scales)
        # One conversation may be saved for each of its speakers, so what is kept of it is part of the name.
        sha256 = hashlib.sha256(audio).hexdigest()
        content = workspace.digest(sha256, file.kept, file.channel, file.track)[:20]
        file = file.but(path=f"{content}.{suffix(audio, 'The recording')}", stored=True)
        cohort, visit = _without_earlier_save(before, _checked(before, visit.with_files([file])), sha256)
        if file.path in leftovers.saved_paths(cohort):
            raise _there_already(_holding(cohort, file))
        cohort = with_visit(cohort, visit)
        opened.check(cohort)
        # The audio goes first: a crash may leave a file that no cohort lists, never the reverse.
        workspace.write(workspace.folder("recordings", name) / file.path, audio)
        try:
            cohort = opened.save(_screened(cohort, file))
        except TccError:
            leftovers.erase_saved_recordings(before, [file.path])
            raise
        leftovers.erase_saved_recordings(cohort, leftovers.saved_paths(before))
    return _holding(cohort, file)
