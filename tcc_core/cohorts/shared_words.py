"""Two participants may share one conversation. The one who stays must not keep the words of one who was erased."""

import json

from tcc_core import workspace
from tcc_core.cohorts import identity, leftovers
from tcc_core.features.words.transcripts import participant_of, transcript_of
from tcc_core.records.cohorts import Cohort, Entry
from tcc_core.records.recordings import AudioFile
from tcc_core.records.source import SourceFile


def _was_shared(cohort: Cohort, sha256: str) -> bool:
    return bool(sha256) and any(identity.short_hash(sha256) in entry.other_files for entry in cohort.withdrawn)


def _only_own_words(file: AudioFile) -> AudioFile:
    participant, turns, made = participant_of(file), file.turns, file.recognised
    if turns:
        turns = turns.but(
            turns=[each if each.speaker == participant else each._replace(words=None) for each in turns.turns]
        )
    if made:
        made = made.but(phrases=[each for each in made.phrases if each.speaker == participant])
    file = file.but(turns=turns, recognised=made if made and made.heard == file.speakers_key else None)
    own = {line.key for line in transcript.own} if (transcript := transcript_of(file)) else set()
    return file.but(corrected_words={key: text for key, text in file.corrected_words.items() if key in own})


def without_words_of_erased(cohort: Cohort) -> Cohort:
    """Of such a conversation, only each remaining participant's own words stay, whatever is added later."""
    if not cohort.withdrawn:
        return cohort

    def of_file(file: AudioFile) -> AudioFile:
        return _only_own_words(file) if file.has_words and _was_shared(cohort, file.sha256) else file

    return cohort.but(visits=[visit.with_files(list(map(of_file, visit.files))) for visit in cohort.visits])


def history_without_words_of_erased(cohort: Cohort) -> list[Entry]:
    """A correction that would bring words of such a conversation back can no longer be undone."""
    files: list[SourceFile | AudioFile] = [
        *cohort.source_files,
        *(file for each in cohort.visits for file in each.files),
    ]
    shared = {file.number: file.sha256 for file in files if _was_shared(cohort, file.sha256)}

    def keeps_words(entry: Entry) -> bool:
        kept = json.dumps(entry.reversal.old) if entry.reversal else ""
        is_of_shared = entry.recording in shared or any(sha256 in kept for sha256 in shared.values())
        return is_of_shared and ('"words": [' in kept or entry.field == "corrected words")

    torn = {entry.change for entry in cohort.history if keeps_words(entry)} if shared else set()
    return [entry.but(reversal=None) if entry.change in torn else entry for entry in cohort.history]


def erase_embeddings(cohort: Cohort) -> None:
    """Of the visits that hold such a conversation, since they have those of the other speakers' words too."""
    visits = [visit for visit in cohort.visits if any(_was_shared(cohort, file.sha256) for file in visit.files)]
    for key in leftovers.cache_keys(visits):
        for path in workspace.folder("cache").glob(f"{key}.sentences.*"):
            path.unlink(missing_ok=True)
