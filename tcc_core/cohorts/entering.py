"""A cohort or a visit that is entered here, and comes from no table."""

from tcc_core.cohorts import merging
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort
from tcc_core.records.scales import Scale
from tcc_core.records.visits import Visit
from tcc_core.storage import cohort_store, erasures

SAME_AT_EVERY_VISIT = ("sex", "site", "split", "fold")
WHERE_TO_CORRECT = "on the Cohorts page, under Visits"


def new_cohort(name: str, scales: list[Scale]) -> Cohort:
    cohort_store.check_free(name)
    labels = scales[0].labels() if scales and scales[0].cutoff is not None else None
    return Cohort(
        name=name, source_format="table", root="", scales=scales, labels=labels, erasure_mark=erasures.mark(name)
    )


def traits_of(visits: list[Visit]) -> dict[str, str]:
    """What one person's new visit takes over from these."""
    return {name: value for each in visits for name, value in each.info.items() if name in SAME_AT_EVERY_VISIT}


def with_visit(cohort: Cohort, visit: Visit) -> Cohort:
    """The date and the scores of a visit that the cohort has may not be contradicted."""
    earlier = [each for each in cohort.visits if each.participant == visit.participant]
    if same := merging.same_visit(visit, earlier):
        if same.date and visit.date and same.date != visit.date:
            raise TccError(
                f"The cohort has the date {same.date} for {same.name}, and you gave {visit.date}: leave the date "
                f"empty, name another visit, or correct that date {WHERE_TO_CORRECT}."
            )
        for name, total in visit.scores.items():
            if same.scores.get(name, total) != total:
                raise TccError(
                    f"The cohort has a {name} of {same.scores[name]:g} for {same.name}: "
                    f"leave the total empty, name another visit, or correct that total {WHERE_TO_CORRECT}."
                )
        return merging.add_visits(cohort, [visit.but(date=same.date or visit.date)])
    counted = cohort.but(rows_found=cohort.rows_found + 1, visits_found=cohort.visits_found + 1)
    return merging.add_visits(counted, [visit.but(info=traits_of(earlier))])
