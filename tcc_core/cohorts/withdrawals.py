"""Taking a person out of a cohort's record, and keeping them out of later imports."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from tcc_core import workspace
from tcc_core.cohorts import forgetting, history, identity
from tcc_core.cohorts.forgetting import Traces
from tcc_core.names import id_key, look_alike
from tcc_core.records.cohorts import Cohort, Exclusion, Withdrawn
from tcc_core.records.visits import Visit

ERASED = Exclusion(item="an erased participant", reason="This person was erased from the cohort.")


def _entry(cohort: Cohort, participant: str, traces: Traces) -> Withdrawn:
    """A file that was cut to turns or a channel may hold another participant too, so it is not barred."""
    files: list[tuple[str, tuple[int, ...], bool]] = [
        (file.sha256, file.stamp[:1], bool(file.turns_in_use or file.channel))
        for visit in cohort.visits
        for file in visit.files
        if file.number in traces.recordings
    ]
    # What was refused or removed may be a copy of another person's recording, so it is only hidden.
    files += [(said.sha256, said.stamp[:1], True) for said in cohort.source_files if said.number in traces.recordings]
    hashes = [(identity.short_hash(sha256), is_shared) for sha256, _, is_shared in files if sha256]
    whole = {value for value, is_shared in hashes if not is_shared}
    return Withdrawn(
        exact_id=identity.exact_hash(participant),
        loose_id=identity.person_hash(participant),
        files=sorted(whole),
        shared_files=sorted({value for value, _ in hashes} - whole),
        paths=sorted(map(identity.exact_hash, traces.file_names)),
        sizes=sorted({size for _, sizes, _ in files for size in sizes}),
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
        self.people = {entry.loose_id for entry in cohort.withdrawn}
        self.present, self.file_names = set(cohort.participants), set(file_names)
        in_use = {PurePosixPath(name).name for name in cohort.file_names}
        short = {PurePosixPath(name).name for name in file_names} - in_use
        texts = {*file_names, *short, *(name for name in visit_names if not name.isdigit())}
        self._pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, texts))})(?!\w)") if texts else None

    def names_them(self, text: str) -> bool:
        return bool(self._pattern and self._pattern.search(text)) or identity.mentions(text, self.people)

    def hides(self, path: str, participant: str) -> bool:
        """A file that is proposed for someone who stays is theirs to settle, whatever its name is like."""
        return path in self.file_names or (participant not in self.present and self.names_them(f"{path} {participant}"))

    def scrubbed(self, cohort: Cohort) -> Cohort:
        if not self.people:
            return cohort
        excluded = [
            ERASED.but(source=each.source)
            if self.names_them(f"{each.item}: {each.reason}") or identity.person_hash(each.participant) in self.people
            else each
            for each in cohort.excluded
        ]
        notes = [note for note in cohort.notes if not self.names_them(note)]
        options = cohort.options
        if options:
            assignments = {
                path: whose for path, whose in options.assignments.items() if not self.hides(path, whose.participant)
            }
            words = {word: meaning for word, meaning in options.words.items() if not self.names_them(word)}
            options = options.but(assignments=assignments, words=words)
        return cohort.but(excluded=excluded, options=options).with_notes(notes)


def withdraw(cohort: Cohort, participant: str) -> Cohort:
    traces = forgetting.traces_of(cohort, participant)
    kept = forgetting.without(cohort, traces)
    if traces.visits or not is_barred(cohort, participant):  # otherwise an interrupted erasure is being finished
        barred = [_entry(cohort, name, traces) for name in sorted(traces.source_ids)]
        note = f"One participant was erased on {workspace.now()[:10]}."
        kept = kept.but(withdrawn=kept.withdrawn + barred, notes=[*kept.notes, note])
    scrubber = Scrubber(kept, traces.file_names, traces.visit_names)
    scrubber.people |= set(map(identity.person_hash, traces.ids))
    return scrubber.scrubbed(kept)


def has_erased_audio(cohort: Cohort, visit: Visit) -> bool:
    """An erased person's recordings stay out under any id. The files must have been hashed."""
    barred = {value for entry in cohort.withdrawn for value in entry.files}
    return any(identity.short_hash(file.sha256) in barred for file in visit.files)
