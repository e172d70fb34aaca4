"""What the public calls share."""

import warnings
from collections.abc import Iterable, Sequence

from tcc_core.api.results import Cohort, Run
from tcc_core.records import cohorts, runs
from tcc_core.storage import cohort_store, run_store


def stored_cohort(cohort: Cohort | str) -> "cohorts.Cohort":
    """As it is now, so that nobody who has been erased since is used."""
    return cohort_store.load(cohort.name if isinstance(cohort, Cohort) else cohort)


def stored_run(run: Run | str) -> "runs.Run":
    return run_store.load(run.id if isinstance(run, Run) else run)


def warn(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        warnings.warn(sentence, stacklevel=3)


def column_names(columns: Sequence[str]) -> tuple[str, ...]:
    """One name may be given without a list around it."""
    return (columns,) if isinstance(columns, str) else tuple(columns)
