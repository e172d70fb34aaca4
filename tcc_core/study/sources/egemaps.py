"""openSMILE's eGeMAPS features of each task."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from tcc_core import names
from tcc_core.cohorts.columns import ratings
from tcc_core.features.voice import egemaps
from tcc_core.features.voice.cohorts import MeasuredCohort
from tcc_core.records.cohorts import Cohort
from tcc_core.study.outcomes import Column, Outcome, Place


def _features_named(typed: str) -> list[str]:
    """All of them, one by its column or by openSMILE's own name, or none."""
    folded = typed.strip().casefold()
    if folded == egemaps.ALL:
        return egemaps.columns()
    if not (folded.startswith(egemaps.PREFIX) or egemaps.is_installed()):
        return []
    known = {name.casefold(): name for name in egemaps.columns()}
    if found := known.get(folded) or known.get(egemaps.PREFIX + folded):
        return [found]
    return [names.resolve(typed, egemaps.columns(), "eGeMAPS feature")] if folded.startswith(egemaps.PREFIX) else []


def split_measures(cohort: Cohort, typed: Sequence[str]) -> tuple[list[str], list[str]]:
    """The eGeMAPS features that these names ask for, and the other names. The user's own columns come first."""
    own = {names.column_key(name) for name in [*cohort.own_columns, *ratings(cohort)]}
    asked = {name: [] if names.column_key(name) in own else _features_named(name) for name in typed}
    features = list(dict.fromkeys(feature for found in asked.values() for feature in found))
    return features, [name for name, found in asked.items() if not found]


@dataclass(frozen=True)
class Egemaps:
    measured: MeasuredCohort
    features: Sequence[str]

    def _table(self, places: Sequence[Place]) -> pd.DataFrame:
        rows = [self.measured.egemaps.get((*visit.id, task), {}) for visit, task in places]
        return pd.DataFrame(rows, index=range(len(rows)), columns=self.features, dtype=float)

    def outcomes(self) -> list[Outcome]:
        cohort, outcomes = self.measured.cohort, []
        for task in cohort.tasks if self.features else ():
            ending = f", {task}" if task and len(cohort.tasks) > 1 else ""
            for name, values in self._table([(visit, task) for visit in cohort.visits]).items():
                if values.nunique() > 1:
                    title = f"eGeMAPS {name.removeprefix(egemaps.PREFIX)}{ending}"
                    outcomes.append(Outcome("egemaps", name, task or None, title, "", values))
        return outcomes

    def columns(self, places: Sequence[Place]) -> dict[str, Column]:
        meaning = "eGeMAPS v02, from openSMILE. No quality flag empties it, and those of loudness depend on gain."
        return {name: Column(values, "", meaning) for name, values in self._table(places).items()}

    def warnings(self) -> list[str]:
        if not self.features:
            return []
        return [
            "eGeMAPS features are as openSMILE gives them: hum is not taken out, and no quality flag empties them. "
            "Those of loudness depend on gain.",
            egemaps.LICENCE,
        ]

    def methods(self) -> list[str]:
        if not self.features:
            return []
        return [
            f"{len(self.features)} of the 88 eGeMAPS v02 functionals (Eyben et al., 2016) were taken with openSMILE "
            f"(opensmile {egemaps.version()}), at 16 kHz and within the participant's turns."
        ]
