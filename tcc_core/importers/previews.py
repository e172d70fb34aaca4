"""What an import would do. A preview decodes no audio, and stores nothing. The import then stores just this."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from tcc_core.audio import folders
from tcc_core.cohorts.adding.conflicts import Conflict
from tcc_core.cohorts.changes import Change, changes_of_order, list_changes
from tcc_core.cohorts.identifiers import likely_identifiers
from tcc_core.errors import Question, TccError
from tcc_core.importers import formats, joining, left_out_columns
from tcc_core.importers.draft import OWN_COLUMN, Match, UnknownWord
from tcc_core.importers.requests import ImportRequest as ImportRequest
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import Assignment, ImportOptions
from tcc_core.storage import cohort_store


@dataclass(frozen=True)
class Preview:
    request: ImportRequest
    cohort: Cohort
    """As it would be stored, were all its recordings usable."""
    stored: Cohort | None
    source_root: str
    doubtful: list[Match]
    """Their paths are relative to `source_root`, as assignments' are."""
    conflicts: list[Conflict]
    column_uses: dict[str, str]
    erased: list[str]
    """Ids in the source that are kept out, since they were erased from the cohort."""
    removed: list[str]
    """Ids of which a visit is kept out, since it was removed by hand."""
    assumed: list[Question]
    unknown_words: list[UnknownWord]
    is_beginning: bool
    """The source is of a study that has no recordings yet, or no scores."""

    @cached_property
    def changes(self) -> list[Change]:
        return self.changes_to(self.cohort)

    @cached_property
    def identifiers(self) -> dict[str, str]:
        return likely_identifiers(self.cohort)

    def changes_to(self, cohort: Cohort) -> list[Change]:
        return changes_of_order(self.stored, cohort) + list_changes(self.stored, cohort) if self.stored else []

    @property
    def open_conflicts(self) -> list[Conflict]:
        return [conflict for conflict in self.conflicts if conflict.is_open]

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
                file.name if file.stored else folders.rebased(file.name, self.cohort.root, self.source_root),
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


def _source(request: ImportRequest, stored: Cohort | None) -> Path:
    if request.source:
        return request.source.expanduser().resolve()
    if stored is None or stored.source is None:
        raise TccError("Give the table or the folder to import.")
    return folders.on_disk(Path(stored.source))


def _options(request: ImportRequest, source: Path, stored: Cohort | None) -> ImportOptions:
    """Adding takes all the stored options, and replacing only the settled files and the columns to leave out."""
    options = request.options
    if options.audio:
        options = options.but(audio=folders.storable(str(Path(options.audio).expanduser().resolve())))
    if stored is None:
        return options
    earlier = ImportOptions(**stored.options.model_dump(exclude=set(request.forget)) if stored.options else {})
    if request.mode == "add" and not (stored.options or stored.protocol) and stored.labels and stored.labels.scale:
        earlier = ImportOptions(cutoff=stored.labels.cutoff)  # format 1 kept no options
    if request.mode == "replace":
        earlier = ImportOptions(assignments=earlier.assignments, leave_out=earlier.leave_out)
    root = options.audio or earlier.audio or folders.storable(str(source if source.is_dir() else source.parent))
    earlier_root = stored.root or root  # an unpacked cohort has none
    assignments = {folders.rebased(path, earlier_root, root): whose for path, whose in earlier.assignments.items()}
    return earlier.but(assignments=assignments).overruled_by(options)


def _still_unknown(words: list[UnknownWord], doubtful: list[Match]) -> list[UnknownWord]:
    waiting = {match.file for match in doubtful if not match.is_settled}
    own = [word._replace(files=[path for path in word.files if path in waiting]) for word in words]
    return [word for word in own if word.files]


def _stored(request: ImportRequest) -> Cohort | None:
    exists = bool(request.name) and cohort_store.path_of(request.name).exists()
    return cohort_store.load(request.name) if request.mode == "add" or (request.mode == "replace" and exists) else None


def _without_left_out(new: Cohort, stored: Cohort | None, column_uses: dict[str, str]) -> tuple[Cohort, Cohort | None]:
    assert new.options
    if not new.options.leave_out:
        return new, stored
    empty = [column for column, use in column_uses.items() if use == OWN_COLUMN]
    known = dict.fromkeys([*(stored.own_columns if stored else []), *new.own_columns, *empty])
    remembered = stored.options.leave_out if stored and stored.options else []
    columns = left_out_columns.resolved(new.options.leave_out, remembered, known)
    column_uses |= dict.fromkeys(column_uses.keys() & columns, "left out")
    new = left_out_columns.without(new, columns).but(options=new.options.but(leave_out=columns))
    return new, stored and left_out_columns.without(stored, columns)


def _preview(request: ImportRequest, stored: Cohort | None) -> Preview:
    source = _source(request, stored)
    options = _options(request, source, stored)
    draft = formats.read_source(source, options, stored, adds=request.mode == "add")
    options = draft.settled.overruled_by(options).but(visit_order=[], baseline=None)
    new = draft.cohort().but(name=request.name, source=folders.storable(str(source)), options=options)
    new, added_to = _without_left_out(new, draft.added_to or stored, draft.column_uses)
    joined = joining.join(request, draft, new, added_to)
    return Preview(
        request=request,
        cohort=joined.cohort,
        stored=stored,
        source_root=new.root,
        doubtful=joined.doubtful,
        conflicts=joined.conflicts,
        column_uses=draft.column_uses,
        erased=joined.erased,
        removed=joined.removed,
        assumed=[each for each in draft.remarks.assumed if each.sentence in joined.cohort.assumed],
        unknown_words=_still_unknown(draft.unknown_words, joined.doubtful),
        is_beginning=draft.awaits_recordings or (draft.awaits_scores and bool(joined.cohort.file_names)),
    )


def preview(request: ImportRequest) -> Preview:
    stored = _stored(request)
    found = _preview(request, stored)
    if request.accept_proposals and found.proposals():
        accepted = request.options.overruled_by(ImportOptions(assignments=found.proposals()))
        return _preview(replace(request, options=accepted), stored)
    return found
