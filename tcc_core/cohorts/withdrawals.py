"""Taking a person out of a cohort's record, and keeping them out of later imports."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import Any

from tcc_core import workspace
from tcc_core.audio.folders import AUDIO_SUFFIXES
from tcc_core.cohorts import forgetting, history, identity, shared_words
from tcc_core.cohorts.forgetting import Traces
from tcc_core.names import id_key, look_alike
from tcc_core.records.cohorts import Cohort, Entry, Exclusion, Withdrawn
from tcc_core.records.recordings import AudioFile
from tcc_core.records.visits import Visit

_ERASED_REASON = "The reason named somebody who was erased."
ERASED = Exclusion(item="an erased participant", reason="This person was erased from the cohort.")


def _entries(cohort: Cohort, participant: str, traces: Traces) -> list[Withdrawn]:
    """A file that was cut to turns or a channel may hold another participant too, so only that part is barred."""
    files = [file for visit in cohort.visits for file in visit.files if file.number in traces.recordings]
    said = [each for each in cohort.source_files if each.number in traces.recordings]
    cut = [file for file in files if file.turns_in_use or file.channel]
    uncut = [file.but(turns=None, channel=None) for file in cut]
    others = {file.sha256 for file in cut} | {each.sha256 for each in said}
    whole = {file.sha256 for file in files if file not in cut}
    removed = {each.sha256 for each in said if not each.is_refused} - {file.sha256 for file in files}
    whole |= removed - {each.sha256 for each in cohort.source_files if each.number not in traces.recordings}
    hashes = {
        "files": sorted(map(identity.short_hash, whole - {""})),
        "parts": sorted({identity.part_hash(file) for file in cut + uncut}),
        "other_files": sorted(set(map(identity.short_hash, others - {""}))),
        "person": identity.exact_hash(participant),
        "paths": sorted(map(identity.exact_hash, traces.file_names)),
        "sizes": sorted({file.stamp[0] for file in files} | {each.stamp[0] for each in said if each.stamp}),
    }
    # An older table may have them under an earlier id. Letting that id in for its rightful owner lifts nothing else.
    earlier = [for_id(name, files=[], sizes=[]) for name in sorted(traces.ids - traces.source_ids)]
    return [for_id(name, **hashes) for name in sorted(traces.source_ids)] + earlier


def for_id(participant: str, **hashes: object) -> Withdrawn:
    return Withdrawn.model_validate(
        {"exact_id": identity.exact_hash(participant), "loose_id": identity.person_hash(participant)} | hashes
    )


def holds_audio(entry: Withdrawn, file: AudioFile) -> bool:
    """An erased person's recordings stay out under any id. The file must have been hashed."""
    return bool(file.sha256) and (
        identity.short_hash(file.sha256) in entry.files or identity.part_hash(file) in entry.parts
    )


def bars(entry: Withdrawn, participant: str) -> bool:
    """Erasing 007 does not bar 7. An erasure in format 1 cannot tell the two apart."""
    if entry.exact_id is None:
        return entry.loose_id == identity.person_hash(participant)
    return entry.exact_id == identity.exact_hash(participant)


def is_barred(cohort: Cohort, participant: str) -> bool:
    return any(bars(entry, participant) for entry in cohort.withdrawn)


def erasable(cohort: Cohort) -> list[str]:
    """Those who have visits, and then those whom it only remembers, or has left out."""
    remembered = set(history.people(cohort)) | set(cohort.excluded_participants)
    return cohort.participants + sorted(remembered - set(cohort.participants))


def is_named(cohort: Cohort, participant: str) -> bool:
    """In a visit, or only in the history, the notes or the exclusions."""
    people = {each.participant for each in [*cohort.visits, *cohort.source_said]}
    people |= {sitting.participant for sitting in cohort.sittings}
    people |= {entry.participant for entry in cohort.history if entry.participant}
    if id_key(participant) in map(id_key, people):
        return True
    texts = [*cohort.notes, *(f"{each.item}: {each.reason}" for each in cohort.excluded)]
    return any(identity.mentions(text, {identity.person_hash(participant)}) for text in texts)


def is_known(cohort: Cohort, participant: str) -> bool:
    """Whether erasing this id makes sense. Another spelling of someone who is in the cohort is a slip."""
    if participant in erasable(cohort):
        return True
    if any(look_alike(name) == look_alike(participant) for name in cohort.participants):
        return False
    return is_named(cohort, participant) or is_barred(cohort, participant)


class Scrubber:
    """Whatever may name an erased person, their files or their visits goes whole, since it may also give a score."""

    def __init__(self, cohort: Cohort, file_names: Collection[str] = (), visit_names: Collection[str] = ()) -> None:
        self.cohort, self.present, self.file_names = cohort, set(cohort.participants), set(file_names)
        self.people = {entry.loose_id for entry in cohort.withdrawn}
        self.people -= set(map(identity.person_hash, self.present)) if self.people else set()
        in_use = {PurePosixPath(name).name for name in cohort.file_names} if file_names else set()
        short = {PurePosixPath(name).name for name in file_names} - in_use
        texts = {*file_names, *short, *(name for name in visit_names if not name.isdigit())}
        self._pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, texts))})(?!\w)") if texts else None

    def _is_erased(self, participant: str) -> bool:
        return identity.person_hash(participant) in self.people or is_barred(self.cohort, participant)

    def names_them(self, text: str) -> bool:
        return bool(self._pattern and self._pattern.search(text)) or identity.mentions(text, self.people)

    def hides(self, path: str, participant: str) -> bool:
        """A file that is proposed for someone who stays is theirs to settle, whatever its name is like."""
        if path in self.file_names or participant in self.present or not self.cohort.withdrawn:
            return path in self.file_names
        first_numbers = [found[0] for part in path.split("/") if (found := re.findall(r"\d+", part))]
        return self.names_them(path) or any(map(self._is_erased, [participant, *first_numbers]))

    def _is_about_them(self, exclusion: Exclusion) -> bool:
        is_file = PurePosixPath(exclusion.item).suffix.lower() in AUDIO_SUFFIXES
        if self._is_erased(exclusion.participant) or (is_file and self.hides(exclusion.item, exclusion.participant)):
            return True
        return self.names_them(exclusion.reason if is_file else f"{exclusion.item}: {exclusion.reason}")

    def _reason(self, value: Any) -> Any:
        """One that was typed, several by their kinds, or none."""
        if isinstance(value, dict):
            return {kind: self._reason(text) for kind, text in value.items()}
        return _ERASED_REASON if value and self.names_them(value) else value

    def _entry(self, entry: Entry) -> Entry:
        if not entry.file or entry.field not in ("exclusion", "review"):
            return entry
        reasons = {"old": self._reason(entry.old), "new": self._reason(entry.new)}
        return entry.but(**reasons, reversal=entry.reversal and entry.reversal.but(**reasons))

    def without_reasons(self, cohort: Cohort) -> Cohort:
        """Why somebody else's recording was excluded, kept or moved may name them. The decision stays."""

        def of_file(file: AudioFile) -> AudioFile:
            return file.but(exclusion=self._reason(file.exclusion), review=self._reason(file.review))

        visits = [visit.with_files(list(map(of_file, visit.files))) for visit in cohort.visits]
        return cohort.but(visits=visits, history=list(map(self._entry, cohort.history)))

    def scrubbed(self, cohort: Cohort) -> Cohort:
        if not cohort.withdrawn:
            return cohort
        excluded = [ERASED.but(source=each.source) if self._is_about_them(each) else each for each in cohort.excluded]
        notes = [note for note in cohort.notes if not self.names_them(note)]
        options = cohort.options
        if options:
            assignments = {
                path: whose for path, whose in options.assignments.items() if not self.hides(path, whose.participant)
            }
            words = {word: meaning for word, meaning in options.words.items() if not self.names_them(word)}
            options = options.but(assignments=assignments, words=words)
        return shared_words.without_words_of_erased(cohort.but(excluded=excluded, options=options).with_notes(notes))


def withdraw(cohort: Cohort, participant: str) -> Cohort:
    traces = forgetting.traces_of(cohort, participant)
    kept = forgetting.without(cohort, traces)
    if traces.visits or not is_barred(cohort, participant):  # otherwise an interrupted erasure is being finished
        note = f"One participant was erased on {workspace.now()[:10]}."
        kept = kept.but(withdrawn=kept.withdrawn + _entries(cohort, participant, traces), notes=[*kept.notes, note])
    kept = kept.but(history=shared_words.history_without_words_of_erased(kept))
    scrubber = Scrubber(kept, traces.file_names, traces.visit_names)
    return scrubber.without_reasons(scrubber.scrubbed(kept))


def has_erased_audio(cohort: Cohort, visit: Visit) -> bool:
    """Among the recordings that are new to it, or newly cut."""
    return any(holds_audio(entry, file) for entry in cohort.withdrawn for file in visit.files if not file.stats)
