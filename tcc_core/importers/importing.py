"""Carrying out an import."""

from tcc_core import workspace
from tcc_core.cohorts import door, leftovers, withdrawals
from tcc_core.cohorts.corrections import without_lost_visits
from tcc_core.errors import TccError
from tcc_core.importers.previews import ImportRequest, Preview, preview
from tcc_core.progress import Progress, silent
from tcc_core.records.cohorts import Cohort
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


def _screened(planned: Preview, mark: str, progress: Progress) -> Cohort:
    from tcc_core.cohorts.screening import screen  # it loads torch, which a page must not wait for

    draft = planned.cohort.but(erasure_mark=mark)
    cohort = without_lost_visits(withdrawals.scrub(screen(draft, progress, planned.stored)))
    if not planned.may_store(cohort):
        raise _nothing_usable(cohort, planned)
    if planned.stored and (lost := leftovers.saved_paths(planned.stored) - leftovers.saved_paths(cohort)):
        raise TccError(
            f"The import would drop the saved recording {min(lost)}, so nothing was changed: "
            f"{cohort.excluded[-1].reason}"
        )
    return cohort


def import_cohort(request: ImportRequest, progress: Progress = silent, invented: bool = False) -> Cohort:
    """Read the source afresh, open its new recordings, and store the result."""
    may_exist = request.mode != "new"
    cohort_store.check_free(request.name, may_exist)
    mark = erasures.mark(request.name)
    planned = preview(request)
    cohort = _screened(planned, mark, progress)
    workspace.sweep()
    with door.opened(request.name, "import" if request.mode == "new" else request.mode) as opened:
        erasures.check(cohort)
        cohort_store.check_free(request.name, may_exist)
        if opened.stored != planned.stored:  # something was saved or corrected meanwhile, and must not be lost
            cohort = _screened(preview(request), mark, progress)
        return opened.save(cohort.but(invented=invented or cohort.invented))
