"""A run in words and tables. Each kind of target has a view of its own."""

from tcc_core.evaluation.targets import target_of
from tcc_core.records.runs import Run
from tcc_core.reporting.run_views.base import RunView
from tcc_core.reporting.run_views.classes import ClassView
from tcc_core.reporting.run_views.totals import TotalView
from tcc_core.training.run_words import of_stored_run

_VIEWS: dict[str, type[RunView]] = {"classes": ClassView, "totals": TotalView}


def view_of(run: Run) -> RunView:
    return _VIEWS[target_of(run.info.cohort).kind](run)


def view_with_words(run: Run) -> RunView:
    """Also set against its cohort's words, as far as those have been embedded."""
    return view_of(run).with_words(of_stored_run(run))
