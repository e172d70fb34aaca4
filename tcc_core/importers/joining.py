"""From a source that was read, and the cohort that is stored, to the cohort that would be."""

from dataclasses import dataclass, replace
from pathlib import Path

from tcc_core.audio import folders
from tcc_core.cohorts import forgetting, relocating, standing, withdrawals
from tcc_core.cohorts.adding import keeping_out
from tcc_core.cohorts.adding.conflicts import Conflict, Conflicts
from tcc_core.cohorts.adding.looking import Disk
from tcc_core.cohorts.adding.merge import merge
from tcc_core.cohorts.adding.offer import Offer, Offered
from tcc_core.cohorts.adding.people import spread_over_visits, with_known_traits
from tcc_core.cohorts.lookup import respelled, with_chosen_spellings
from tcc_core.importers import joined_facts
from tcc_core.importers.draft import Draft, Match
from tcc_core.importers.protocol_visits import named_as_planned
from tcc_core.importers.requests import ImportRequest
from tcc_core.records.cohorts import Cohort, Exclusion
from tcc_core.records.recordings import AudioFile
from tcc_core.records.source import SourceVisit, source_key
from tcc_core.records.visits import CLASS, DATE, Field


@dataclass(frozen=True)
class Joined:
    cohort: Cohort
    conflicts: list[Conflict]
    doubtful: list[Match]
    erased: list[str]
    removed: list[str]


def _from_one_root(request: ImportRequest, new: Cohort, stored: Cohort) -> tuple[Cohort, Cohort]:
    """Adding keeps the cohort's folder, unless that is gone."""
    keeps_root = request.mode == "add" and stored.root and folders.on_disk(Path(stored.root)).is_dir()
    root = stored.root if keeps_root else new.root
    return relocating.rebased(new, root), relocating.rebased(stored, root)


def _offer(request: ImportRequest, draft: Draft, new: Cohort, doubtful: dict[str, Match]) -> Offer:
    """The visits of `new` are the draft's, in its order, and perhaps respelled."""
    key, rows, files = source_key(new.source), [], []
    for read, visit in zip(draft.visits, new.visits, strict=True):
        files += [Offered(file, visit.id) for file in visit.files]
        if read.id not in draft.without_row:
            rows.append(SourceVisit.of(visit, source=key, is_explained=read.id in draft.explained))
    for path, match in doubtful.items():
        is_turned_down = match.is_settled and match.file in request.options.assignments
        files.append(Offered(AudioFile(path=path), None, is_turned_down=is_turned_down))
    fields = draft.fields() | {Field("column", name) for name in new.own_columns}
    fields |= {DATE for row in rows if row.date} | {CLASS for row in rows if row.label is not None}
    return Offer(key, rows, files, fields, draft.names_files, request.mode == "replace")


def _looked_at(offer: Offer, disk: Disk) -> Offer:
    files = [disk.looked_at(each) for each in offer.files]
    return replace(offer, files=files if offer.replaces else files + disk.others(files))


def _spelled_alike(request: ImportRequest, new: Cohort, stored: Cohort, asked: Conflicts) -> tuple[Cohort, Cohort]:
    visits, stored = named_as_planned(new.visits, stored, asked)
    new = new.but(visits=respelled(stored, visits) if request.mode == "add" else visits)
    return new, stored.but(source_said=with_chosen_spellings(stored, stored.source_said))


def join(request: ImportRequest, draft: Draft, new: Cohort, stored: Cohort | None) -> Joined:
    """A first import is an addition to nothing, whose files need not be read yet."""
    source_root, is_first = new.root, stored is None
    about_names = Conflicts(request.prefer)
    if stored:
        new, stored = _spelled_alike(request, *_from_one_root(request, new, stored), about_names)
        stored = keeping_out.readmitting(stored, request.readmit)
    cohort = joined_facts.settings_of_both(request, new, stored)
    doubtful = {folders.rebased(match.file, source_root, cohort.root): match for match in draft.doubtful}
    offer, disk = _offer(request, draft, new, doubtful), Disk(cohort)
    if request.mode == "add":
        offer = with_known_traits(spread_over_visits(offer, cohort), cohort)
    offer, out = keeping_out.keep_out(offer if is_first else _looked_at(offer, disk), cohort, request.readmit)
    merged = merge(cohort.but(withdrawn=cohort.withdrawn + out.new_ids), offer, disk, request.prefer)

    names_in_use = {visit.visit for visit in merged.cohort.visits}
    their_visits = {row.visit for row in out.rows} - names_in_use
    their_files = out.file_names | {folders.rebased(name, cohort.root, source_root) for name in out.file_names}
    scrubber = withdrawals.Scrubber(merged.cohort, their_files, their_visits)
    settled = merged.cohort.file_names | {
        path for path in merged.known_files if not (path in doubtful and doubtful[path].is_settled)
    }
    waiting = [
        match
        for path, match in doubtful.items()
        if path not in settled and not scrubber.hides(match.file, match.participant)
    ]
    left_out = [
        Exclusion(item=match.file, reason=match.doubt or "", participant=match.participant) for match in waiting
    ]
    new = new.but(excluded=left_out + new.excluded + merged.excluded + [withdrawals.ERASED] * len(out.rows))
    cohort = joined_facts.with_remarks(forgetting.without_visit_names(merged.cohort, their_visits), new)
    if offer.replaces:
        cohort = joined_facts.without_unused_scales(cohort, new)
    erased, removed = (sorted({row.participant for row in rows}) for rows in (out.rows, merged.kept_out))
    conflicts = [*about_names.found.values(), *merged.conflicts]
    return Joined(standing.refreshed(scrubber.scrubbed(cohort)), conflicts, waiting, erased, removed)
