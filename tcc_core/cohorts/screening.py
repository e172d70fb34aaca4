"""From an importer's draft to a cohort: every file is decoded once, and what cannot be used is listed."""

from tcc_core.audio import sources
from tcc_core.audio.recording import SOUNDS_LIKE_VOWEL, load_recording
from tcc_core.cohorts import repeats, withdrawals
from tcc_core.errors import TccError
from tcc_core.features.cache import VisitFeatures
from tcc_core.features.mfcc import Mfcc
from tcc_core.limits import SHORTEST_S
from tcc_core.progress import Progress, silent
from tcc_core.records.cohorts import Cohort, Exclusion
from tcc_core.records.recordings import VOWEL, AudioFile
from tcc_core.records.source import SourceFile, source_key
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
                    sha256 = sources.present_hash(self.cohort, file) or sources.content_hash(self.cohort, file)
                    file = file.but(sha256=sha256, stamp=sources.stamp(self.cohort, file))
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
                if any(SOUNDS_LIKE_VOWEL in recording.warnings for recording in features.recordings):
                    too_little += f" {SOUNDS_LIKE_VOWEL}"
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
        opened = {file.name: file for file in usable}
        kept = [file for file in visit.files if file.exclusion or file.name in opened]
        return visit.with_files([opened.get(file.name, file) for file in kept])


def _with_outcome(said: SourceFile, planned: Cohort, file: AudioFile | None, reason: str | None) -> SourceFile:
    """What was just opened, with its hash. A refusal is remembered if it was of the content, and so would recur."""
    if not said.sha256:
        lying = AudioFile(path=said.path, member=said.member)
        if sha256 := sources.present_hash(planned, lying):
            said = said.but(sha256=sha256, stamp=sources.full_stamp(planned, lying))
    return said if file else said.but(is_refused=True, fault=reason if said.sha256 else None)


def screen(planned: Cohort, progress: Progress = silent, stored: Cohort | None = None) -> Cohort:
    """Where a new file repeats one that is in the `stored` cohort, only the new one goes."""
    screening, visits, reasons = Screening(planned), [], dict[int, str | None]()
    for done, visit in enumerate(planned.visits):
        progress(done / len(planned.visits), f"Opening the recordings of visit {done + 1} of {len(planned.visits)}")
        listed = len(screening.excluded)
        visits.append(screening.visit(visit) or visit.with_files([]))
        found = {each.item: each.reason for each in screening.excluded[listed:]}
        reasons |= {file.number: found.get(file.name) or found.get(visit.name) for file in visit.files}
    held = {file.number: file for visit in visits for file in visit.files}
    said = [
        _with_outcome(each, planned, held.get(each.number), reasons[each.number]) if each.number in reasons else each
        for each in planned.source_files
    ]
    cohort, repeated = repeats.without_repeats(planned.but(visits=visits, source_files=said), stored)
    key = source_key(planned.source)
    excluded = [each.but(source=key) for each in screening.excluded + repeated]
    return cohort.but(excluded=cohort.excluded + excluded, notes=cohort.notes + screening.notes)
