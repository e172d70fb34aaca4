"""From an importer's draft to a cohort: every file is decoded once, and what cannot be used is listed."""

from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

from tcc_core import spans
from tcc_core.audio import sources
from tcc_core.audio.recording import load_recording
from tcc_core.cohorts import withdrawals
from tcc_core.errors import TccError
from tcc_core.features.cache import VisitFeatures
from tcc_core.features.mfcc import Mfcc
from tcc_core.limits import SHORTEST_S
from tcc_core.progress import Progress, silent
from tcc_core.records.cohorts import Cohort, Exclusion
from tcc_core.records.recordings import VOWEL, AudioFile
from tcc_core.records.visits import Visit


class Screening:
    """Opens a cohort's recordings, leaves their features in the cache, and notes what goes wrong."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort = cohort
        self.excluded: list[Exclusion] = []
        self.notes: list[str] = []

    def _exclude(self, visit: Visit, item: str, reason: object) -> None:
        self.excluded.append(Exclusion(item=item, reason=str(reason), participant=visit.participant))

    def _hashed(self, visit: Visit) -> Visit:
        files = []
        for file in visit.files:
            try:
                if not file.stats:
                    file = file.but(
                        sha256=sources.content_hash(self.cohort, file), stamp=sources.stamp(self.cohort, file)
                    )
                files.append(file)
            except TccError as error:
                self._exclude(visit, file.name, error)
        return visit.with_files(files)

    def _decoded(self, visit: Visit) -> VisitFeatures:
        """Of the files that can be decoded."""
        recordings, usable = [], []
        for file in visit.files:
            try:
                recordings.append(load_recording(self.cohort, file))
                usable.append(file)
            except TccError as error:
                self._exclude(visit, file.name, error)
        features = VisitFeatures(self.cohort, visit.with_files(usable), warnings=self.notes)
        features.recordings = recordings
        return features

    def _speech_files(self, speech: Visit) -> list[AudioFile]:
        features = VisitFeatures(self.cohort, speech, warnings=self.notes)
        if not features.is_cut:
            features = self._decoded(speech)
            speech_s = sum(recording.speech_s for recording in features.recordings)
            if speech_s < SHORTEST_S:
                too_little = f"It has {speech_s:.1f} s of speech, and {SHORTEST_S} s are needed."
                self._exclude(speech, speech.name, too_little if features.recordings else "It has no usable recording.")
                return []
        if features.segments:
            Mfcc().of_visit(features)
        pairs = zip(features.visit.files, features.stats, strict=True)
        return [file.but(stats=stats) for file, stats in pairs]

    def _vowel_files(self, vowels: Visit) -> list[AudioFile]:
        features = self._decoded(vowels)
        pairs = zip(features.visit.files, features.recordings, strict=True)
        return [file.but(stats=recording.stats()) for file, recording in pairs]

    def visit(self, visit: Visit) -> Visit | None:
        """With its usable files, which may be none. It is None if it is an erased person's."""
        if all(file.stats or (file.exclusion and file.sha256) for file in visit.files):
            return visit
        visit = self._hashed(visit)
        if withdrawals.has_erased_audio(self.cohort, visit):
            self.excluded.append(Exclusion(item="a visit", reason="Its recording is of a person who was erased."))
            return None
        speech = visit.speech()
        usable = (self._speech_files(speech) if speech.files else []) + self._vowel_files(visit.of_task(VOWEL))
        return visit.with_files(usable + [file for file in visit.files if file.exclusion])


def same_speech(first: AudioFile, second: AudioFile) -> bool:
    """The same sound, unless the turns pick two speakers, or two parts, out of one conversation."""
    if not first.stats or not second.stats or first.stats.identity != second.stats.identity:
        return False
    return first.kept is None or second.kept is None or bool(spans.intersect(first.kept, second.kept))


class _Copy(NamedTuple):
    is_new: bool
    place: tuple[int, int]
    """The numbers of its visit, and of its file there."""
    visit: Visit
    file: AudioFile


def _repeats(visits: list[Visit], established: set[tuple[str, str, str]]) -> dict[tuple[int, int], str]:
    """Why each repeated (visit, file) must go. Nobody can tell whose it is, so every new copy goes."""
    by_sound = defaultdict(list)
    for visit_number, visit in enumerate(visits):
        for file_number, file in enumerate(visit.files):
            if file.stats and not file.exclusion:
                is_new = (*visit.id, file.name) not in established
                by_sound[file.stats.identity].append(_Copy(is_new, (visit_number, file_number), visit, file))
    reasons = {}
    for copies in by_sound.values():
        copies.sort(key=lambda copy: (copy.is_new, copy.place))
        for first, later in combinations(copies, 2):
            if same_speech(first.file, later.file):
                reasons[later.place] = f"Its audio is identical to {first.file.name} ({first.visit.name})."
                if first.is_new and first.visit.id != later.visit.id:
                    reasons[first.place] = f"Its audio is identical to {later.file.name} ({later.visit.name})."
    return reasons


def screen(draft: Cohort, progress: Progress = silent, established: Cohort | None = None) -> Cohort:
    """Where a new file repeats one that is in `established`, only the new one goes."""
    screening, visits = Screening(draft), []
    for done, visit in enumerate(draft.visits):
        progress(done / len(draft.visits), f"Opening the recordings of visit {done + 1} of {len(draft.visits)}")
        if screened := screening.visit(visit):
            visits.append(screened)
    known = {(*visit.id, file.name) for visit in (established.visits if established else []) for file in visit.files}
    reasons = _repeats(visits, known)
    for (visit_number, file_number), reason in sorted(reasons.items(), reverse=True):
        visit = visits[visit_number]
        item = f"{visit.files[file_number].name} ({visit.name})"
        screening.excluded.append(Exclusion(item=item, reason=reason, participant=visit.participant))
        visits[visit_number] = visit.with_files(visit.files[:file_number] + visit.files[file_number + 1 :])
    return draft.but(visits=visits, excluded=draft.excluded + screening.excluded, notes=draft.notes + screening.notes)
