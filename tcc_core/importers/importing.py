"""Carrying out an import."""

from dataclasses import replace

from tcc_core import workspace
from tcc_core.audio import sources
from tcc_core.cohorts import door, leftovers, standing, withdrawals
from tcc_core.cohorts.adding.conflicts import ALL, SIDES
from tcc_core.errors import ChangedMeanwhile, TccError
from tcc_core.importers.previews import ImportRequest, Preview, preview
from tcc_core.progress import Progress, silent
from tcc_core.records.cohorts import Cohort, Entry
from tcc_core.storage import cohort_store, erasures


def _nothing_usable(cohort: Cohort, planned: Preview) -> TccError:
    """Files are listed first and visits last, so both ends are shown."""
    examples = dict.fromkeys(cohort.excluded[:2] + cohort.excluded[-2:])
    shown = "; ".join(f"{each.item}: {each.reason.rstrip('.')}" for each in examples) or "nothing was found"
    refusal = f"No visit is usable, so nothing was imported ({shown})."
    if planned.proposals():
        return TccError(
            f"{refusal} Check the proposed matches, and confirm them", option="--dry-run, then --accept-proposals"
        )
    uses = ", ".join(f"“{column}” as {use}" for column, use in list(planned.column_uses.items())[:12])
    return TccError(f"{refusal} The columns were read so: {uses}." if uses else refusal)


def check_answered(planned: Preview) -> None:
    if unknown := planned.request.prefer.keys() - {ALL, *(conflict.key for conflict in planned.conflicts)}:
        raise TccError(f"No disagreement has the key {min(unknown)} now, so nothing was changed.")
    if waiting := planned.open_conflicts:
        raise TccError(
            f"The source and the cohort disagree in {len(waiting)} place(s), so nothing was changed. "
            f"{waiting[0].sentence} Say which is right",
            option=f"--prefer source or --prefer cohort for all, or one at a time as --prefer {waiting[0].key}=source",
        )


def _check_nothing_lost(planned: Cohort, cohort: Cohort, stored: Cohort) -> None:
    """Opening a visit's new recordings opens its old ones too, and one that cannot be found must not be dropped."""
    held, before = ({file.number for visit in each.visits for file in visit.files} for each in (cohort, stored))
    for file in (file for visit in planned.visits for file in visit.files if file.number in before - held):
        if not sources.location(planned, file).exists():
            raise sources.moved_error(planned, file)
        if file.stored:
            raise TccError(
                f"The import would drop the saved recording {file.path}, so nothing was changed: "
                f"{cohort.excluded[-1].reason}"
            )


def _screened(planned: Preview, progress: Progress) -> Cohort:
    from tcc_core.cohorts.screening import screen  # it loads torch, which a page must not wait for

    cohort = screen(planned.cohort, progress, planned.stored)
    cohort = standing.refreshed(withdrawals.Scrubber(cohort).scrubbed(cohort))
    if not planned.may_store(cohort):
        raise _nothing_usable(cohort, planned)
    if planned.stored:
        _check_nothing_lost(planned.cohort, cohort, planned.stored)
    return cohort


def _answers(planned: Preview, cohort: Cohort) -> list[Entry]:
    """How each disagreement was settled, for the history."""
    numbers = {visit.id: visit.number for visit in [*cohort.source_said, *cohort.visits]}
    return [
        Entry(
            participant=conflict.about.participant,
            visit=conflict.about.visit,
            numbers=[conflict.about.number or numbers.get(conflict.about.id, 0)],
            file=conflict.file,
            field="disagreement",
            old=conflict.sentence,
            new=conflict.outcomes[SIDES.index(conflict.answer)],
        )
        for conflict in planned.conflicts
        if conflict.answer
    ]


def _data(cohort: Cohort | None) -> Cohort | None:
    """An export that was entered meanwhile, or a screen that was handed over, changes nothing that it rests on."""
    return cohort and cohort.but(history=[], sittings=[])


def carry_out(planned: Preview, progress: Progress = silent, invented: bool = False) -> Cohort:
    """Open the new recordings of just this preview, and store it. Only those that prove unusable are left out."""
    request, may_exist = planned.request, planned.request.mode != "new"
    cohort_store.check_free(request.name, may_exist)
    check_answered(planned)
    mark = planned.stored.erasure_mark if planned.stored else erasures.mark(request.name)
    cohort = _screened(replace(planned, cohort=planned.cohort.but(name=request.name, erasure_mark=mark)), progress)
    workspace.sweep()
    with door.opened(request.name, "import" if request.mode == "new" else request.mode) as opened:
        erasures.check(cohort)
        cohort_store.check_free(request.name, may_exist)
        if _data(opened.stored) != _data(planned.stored):
            raise ChangedMeanwhile(f"Cohort {request.name} was changed meanwhile, so nothing was imported: try again.")
        cohort = cohort.but(
            invented=invented or cohort.invented, sittings=opened.stored.sittings if opened.stored else []
        )
        cohort = opened.save(cohort, _answers(planned, cohort))
        if planned.stored:
            leftovers.erase_saved_recordings(cohort, leftovers.saved_paths(planned.stored))
    return cohort


def import_cohort(request: ImportRequest, progress: Progress = silent, invented: bool = False) -> Cohort:
    """Read the source afresh, and store the result."""
    cohort_store.check_free(request.name, request.mode != "new")
    return import_previewed(preview(request), progress, invented)[1]


def import_previewed(planned: Preview, progress: Progress = silent, invented: bool = False) -> tuple[Preview, Cohort]:
    """With nobody to look at a preview. What was saved or corrected meanwhile is merged too, and so is not lost."""
    try:
        return planned, carry_out(planned, progress, invented)
    except ChangedMeanwhile:
        planned = preview(planned.request)
        return planned, carry_out(planned, progress, invented)
