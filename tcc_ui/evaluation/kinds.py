"""The parts of the page that belong to a run's kind of target."""

from collections.abc import Mapping
from typing import Protocol

from tcc_core.evaluation.targets import target_of
from tcc_core.records.runs import Run
from tcc_core.reporting.run_views.base import RunView
from tcc_ui.evaluation import classes, totals


class Kind(Protocol):
    SECOND_METRIC: str
    """The start of a sentence on how two runs differ in it."""
    GLOSSARY: str

    def hold_choices(self, view: RunView) -> None: ...

    def figures(self, runs: Mapping[str, Run], level: str, key: str) -> None: ...

    def own_checks(self, view: RunView) -> float | None: ...


_KINDS: dict[str, Kind] = {"classes": classes, "totals": totals}


def kind_of(run: Run) -> Kind:
    return _KINDS[target_of(run.info.cohort).kind]
