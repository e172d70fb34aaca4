"""The Study page's choices, and the answers that follow from them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import streamlit as st

from tcc_core.features.voice.cohorts import MeasuredCohort
from tcc_core.records.cohorts import Cohort
from tcc_core.records.runs import Run, RunInfo
from tcc_core.study.outcomes import Study
from tcc_core.study.questions import AskedRuns, StudyAnswers, StudyOptions, study_of
from tcc_core.study.trial import usual_arm_column
from tcc_ui import stored

SEVERITY_RUN, ATTRIBUTION_RUN = "severity-run", "attribution-run"


def key(cohort: Cohort, name: str) -> dict[str, Any]:
    """A choice belongs to its cohort, and stays while the user is on other views."""
    return {"key": f"study-{name}-{cohort.name}", "persist_state": "session"}


def chosen(cohort: Cohort, name: str) -> Any:
    return st.session_state.get(key(cohort, name)["key"])


@dataclass(frozen=True)
class Desk:
    measured: MeasuredCohort
    beside: Sequence[Run]
    """The runs whose scores stand beside the voice measures."""
    options: StudyOptions
    """Those above the tabs."""

    @property
    def cohort(self) -> Cohort:
        return self.measured.cohort

    def _state(self) -> tuple[object, ...]:
        """What the kept results depend on, besides the cohort's file."""
        ids = [run.info.id for run in self.beside]
        stale = [each.sentence for each in stored.stale_runs(ids).values()]
        return self.measured.unmeasured, self.measured.overwritten, ids, stale

    def study(self) -> Study:
        what = "study", self._state(), repr((self.options.measure, self.options.read))
        return stored.about_cohort(what, self.cohort.name, lambda: study_of(self.measured, self.beside, self.options))

    @cached_property
    def _held_out(self) -> dict[str, RunInfo]:
        return stored.held_out_runs(self.cohort.name)

    def runs_for(self, control: str) -> dict[str, RunInfo]:
        return {name: info for name, info in self._held_out.items() if info.cohort.scale or control != SEVERITY_RUN}

    def shown_run(self, control: str) -> str | None:
        """The one that a tab shows, or would show if it were opened."""
        infos = self.runs_for(control)
        candidates = [chosen(self.cohort, control), *(run.info.id for run in self.beside), *infos]
        return next((name for name in candidates if name in infos), None)

    def _asked_of(self, control: str) -> list[Run]:
        names = dict.fromkeys([self.shown_run(control), *(run.info.id for run in self.beside)])
        return [stored.run(name) for name in names if name in self.runs_for(control)]

    def all_options(self) -> StudyOptions:
        """A tab that is not open may hold a choice that the cohort no longer has."""
        cohort = self.cohort

        def valid(name: str, known: Collection[str | None]) -> str | None:
            return chosen(cohort, name) if chosen(cohort, name) in known else None

        visits = {visit.visit for visit in cohort.visits}
        repeats = [name for name in chosen(cohort, "repeats") or () if name in visits]
        column = valid("arm", cohort.own_columns) or usual_arm_column(cohort)
        return replace(
            self.options,
            repeats=repeats if len(repeats) > 1 else (),
            arm=column,
            control=valid(f"control-{column}", {visit.info.get(column or "") for visit in cohort.visits}),
            baseline=valid("baseline", visits),
        )

    def answers(self) -> StudyAnswers:
        """Under the choices of every tab. A tab asks once its own controls are drawn."""
        options, runs = self.all_options(), AskedRuns(self._asked_of(SEVERITY_RUN), self._asked_of(ATTRIBUTION_RUN))
        ids = [run.info.id for run in (*runs.of_severity, *runs.to_explain)]
        stale = [each.sentence for each in stored.stale_runs(ids).values()]
        what = "answers", self._state(), stale, repr(options), stored.cohort_stamp(self.cohort.name)
        return stored.about_runs(what, ids, lambda: StudyAnswers(self.study(), options, runs))
