"""A run in words and tables. Each kind of target has a view of its own."""

from tcc_core.evaluation.targets import target_of
from tcc_core.records.runs import Run
from tcc_core.reporting.run_views.base import RunView
from tcc_core.reporting.run_views.classes import ClassView
from tcc_core.reporting.run_views.totals import TotalView

_VIEWS: dict[str, type[RunView]] = {"classes": ClassView, "totals": TotalView}


def view_of(run: Run) -> RunView:
    return _VIEWS[target_of(run.info.cohort).kind](run)
