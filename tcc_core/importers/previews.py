"""What an import would do. A preview opens no audio, and stores nothing."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from tcc_core.audio import folders
from tcc_core.cohorts import corrections, merging, withdrawals
from tcc_core.cohorts.changes import Change, changes_of_order, list_changes
from tcc_core.cohorts.lookup import corrections_respelled, respelled, with_chosen_spellings
from tcc_core.errors import Question, TccError
from tcc_core.importers import formats
from tcc_core.importers.draft import Draft, Match, UnknownWord
from tcc_core.names import name_key
from tcc_core.records.cohorts import Cohort, Exclusion
from tcc_core.records.importing import Assignment, ImportOptions
from tcc_core.records.recordings import AudioFile
from tcc_core.records.visits import SourceVisit
from tcc_core.storage import cohort_store

Mode = Literal["new", "add", "replace"]


def import_mode(add: bool, replace: bool) -> Mode:
    if add and replace:
        raise TccError("An import either adds to a cohort or replaces it, not both.")
    return "add" if add else "replace" if replace else "new"


@dataclass(frozen=True)
class ImportRequest:
    source: Path | None
    """None adds from the cohort's own source again."""
    name: str = ""
    options: ImportOptions = field(default_factory=ImportOptions)
    mode: Mode = "new"
    accept_proposals: bool = False
    readmit: tuple[str, ...] = ()
    """Erased ids that may come back in."""


@dataclass(frozen=True)
class Preview:
    cohort: Cohort
    """As it would be stored, were all its recordings usable."""
    stored: Cohort | None
    source_root: str
    doubtful: list[Match]
    """Their paths are relative to `source_root`, as assignments' are."""
    column_uses: dict[str, str]
    erased: list[str]
    """Ids in the source that are kept out, since they were erased from the cohort."""
    assumed: list[Question]
    unknown_words: list[UnknownWord]
    is_beginning: bool
    """The source is of a study that has no recordings yet, or no scores."""

    @cached_property
    def changes(self) -> list[Change]:
        return (
            changes_of_order(self.stored, self.cohort) + list_changes(self.stored, self.cohort) if self.stored else []
        )

    def may_store(self, cohort: Cohort) -> bool:
        """A study begins without recordings or scores. Having some, of which none can be used, is a fault."""
        if cohort.complete_visits():
            return True
        loses_all = bool(self.stored and self.stored.file_names) and not cohort.file_names
        has_files_or_none_waits = bool(cohort.file_names) or not (self.cohort.file_names or self.proposals())
        return self.is_beginning and bool(cohort.visits) and has_files_or_none_waits and not loses_all

    def matches(self) -> list[Match]:
        """Every file, the doubtful ones first."""
        sure = [
            Match(
                file.name if file.stored else _rebased(file.name, self.cohort.root, self.source_root),
                *visit.id,
                file.task,
            )
            for visit in self.cohort.visits
            for file in visit.files
        ]
        return sorted(self.doubtful, key=lambda match: (match.is_settled, not match.participant)) + sure

    def proposals(self) -> dict[str, Assignment]:
        """Those doubtful files that have a participant and a visit to confirm."""
        return {
            match.file: Assignment(participant=match.participant, visit=match.visit, task=match.task)
            for match in self.doubtful
            if match.participant and match.visit
        }


def _rebased(path: str, old_root: str, new_root: str) -> str:
    return path if old_root == new_root else folders.relative(Path(old_root, path), Path(new_root))


def _rebased_cohort(cohort: Cohort, root: str) -> Cohort:
    def moved(file: AudioFile) -> AudioFile:
        turns = file.turns
        if turns and turns.source:
            turns = turns.but(source=_rebased(turns.source, cohort.root, root))
        return file.but(path=_rebased(file.path, cohort.root, root), turns=turns)

    assert cohort.options
    assignments = {_rebased(path, cohort.root, root): whose for path, whose in cohort.options.assignments.items()}
    visits = [visit.with_files([moved(file) for file in visit.files]) for visit in cohort.visits]
    return cohort.but(root=root, visits=visits, options=cohort.options.but(assignments=assignments))


def _source(request: ImportRequest, stored: Cohort | None) -> Path:
    if request.source:
        return request.source.expanduser().resolve()
    if stored is None or stored.source is None:
        raise TccError("Give the table or the folder to import.")
    return folders.on_disk(Path(stored.source))


def _options(request: ImportRequest, source: Path, stored: Cohort | None) -> ImportOptions:
    """Adding takes all the stored options, and replacing only the files that the user has settled."""
    options = request.options
    if options.audio:
        options = options.but(audio=folders.storable(str(Path(options.audio).expanduser().resolve())))
    if stored is None:
        return options
    earlier = stored.options or ImportOptions()
    if request.mode == "add" and stored.options is None and stored.labels and stored.labels.scale:
        earlier = ImportOptions(cutoff=stored.labels.cutoff)  # format 1 kept no options
    if request.mode == "replace":
        earlier = ImportOptions(assignments=earlier.assignments)
    root = options.audio or earlier.audio or folders.storable(str(source if source.is_dir() else source.parent))
    assignments = {_rebased(path, stored.root, root): whose for path, whose in earlier.assignments.items()}
    return earlier.but(assignments=assignments).overruled_by(options)


def _added_labels(stored: Cohort, new: Cohort, request: ImportRequest) -> Cohort:
    """New rows keep the cohort's label, unless the request asks for another."""
    options = request.options
    asks_for_label = options.cutoff is not None or options.main_scale or {"label", "score"} & options.columns.keys()
    if stored.labels is None or (asks_for_label and new.labels):
        return new
    if new.labels and new.labels.scale is None and stored.labels.scale is None:
        used = {visit.label for visit in new.visits if visit.label is not None}
        if clash := [label for label in used if name_key(new.labels[label]) != name_key(stored.labels[label])]:
            raise TccError(
                f"The new rows have the class “{new.labels[clash[0]]}” where cohort {stored.name} has "
                f"“{stored.labels[clash[0]]}”: spell them alike."
            )
    return new.but(labels=stored.labels)


def _with_source_values(new: Cohort) -> Cohort:
    said = [
        SourceVisit(**visit.model_dump(exclude={"files"}), files={file.name: file.task for file in visit.files})
        for visit in new.visits
    ]
    return new.but(source_said=said)


def _joined(request: ImportRequest, new: Cohort, stored: Cohort) -> tuple[Cohort, list[str]]:
    new = new.but(visits=with_chosen_spellings(stored, new.visits))
    if request.mode == "add":
        new = _added_labels(stored, _rebased_cohort(new, stored.root or new.root), request)
        new = new.but(visits=respelled(stored, new.visits))
    stored = stored.but(corrections=corrections_respelled(stored, new))
    new, erased = withdrawals.keep_out(new, stored, request.readmit)
    new = corrections.apply(_with_source_values(new), stored.corrections)
    if request.mode == "replace":
        return merging.replaced(stored, new), erased
    if request.options.main_scale and new.scales:
        stored = stored.but(scales=sorted(stored.scales, key=lambda scale: scale.name != new.scales[0].name))
    return merging.added(stored, new).but(root=new.root, withdrawn=new.withdrawn), erased


def _still_doubtful(draft: Draft, root: str, stored: Cohort | None) -> list[Match]:
    """A file that the cohort has, or that was removed from it by hand, raises no question again."""
    if stored is None:
        return draft.doubtful
    names = [file.name for visit in stored.visits for file in visit.files]
    names += [correction.file for correction in stored.corrections if correction.file]
    known = {_rebased(name, stored.root, root) for name in names}
    return [match for match in draft.doubtful if match.file not in known]


def _still_unknown(words: list[UnknownWord], doubtful: list[Match]) -> list[UnknownWord]:
    waiting = {match.file for match in doubtful if not match.is_settled}
    own = [word._replace(files=[path for path in word.files if path in waiting]) for word in words]
    return [word for word in own if word.files]


def preview(request: ImportRequest) -> Preview:
    exists = bool(request.name) and cohort_store.path_of(request.name).exists()
    stored = (
        cohort_store.load(request.name) if request.mode == "add" or (request.mode == "replace" and exists) else None
    )
    source = _source(request, stored)
    options = _options(request, source, stored)
    adding_to = stored if request.mode == "add" else None
    draft = formats.read_source(source, options, stored, adds=adding_to is not None)
    options = draft.settled.overruled_by(options).but(visit_order=[], baseline=None)
    cohort = draft.cohort()
    root, doubtful = cohort.root, _still_doubtful(draft, cohort.root, adding_to)
    left_out = [
        Exclusion(item=match.file, reason=match.doubt or "", participant=match.participant) for match in doubtful
    ]
    cohort = cohort.but(
        name=request.name, source=folders.storable(str(source)), options=options, excluded=left_out + cohort.excluded
    )
    cohort, erased = _joined(request, cohort, draft.added_to or stored) if stored else (_with_source_values(cohort), [])
    doubtful = [match for match in doubtful if match.participant not in erased]
    is_beginning = draft.awaits_recordings or (draft.awaits_scores and bool(cohort.file_names))
    words = _still_unknown(draft.unknown_words, doubtful)
    found = Preview(
        cohort, stored, root, doubtful, draft.column_uses, erased, draft.remarks.assumed, words, is_beginning
    )
    if request.accept_proposals and found.proposals():
        accepted = request.options.overruled_by(ImportOptions(assignments=found.proposals()))
        return preview(ImportRequest(request.source, request.name, accepted, request.mode, readmit=request.readmit))
    return found
