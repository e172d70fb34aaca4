"""Everything that is measured about one run, and what it comes to in plain sentences."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tcc_core.evaluation import audits, clinical, metrics
from tcc_core.evaluation.metrics import Draws, Estimate
from tcc_core.evaluation.runs import Run

FEW_PEOPLE = 30
"""In a class. With fewer, the interval of a recall near 0.75 is wider than about ±0.15."""
FEWEST_IN_SUBGROUP = 8
"""In each class. Resampling fewer people can give an interval of no width at all."""


@dataclass(frozen=True)
class Evidence:
    run: Run
    draws: Draws
    visit: dict[str, Estimate]
    segment: dict[str, Estimate]
    rivals: list[audits.Rival]
    subgroups: dict[str, tuple[int, dict[str, Estimate]]]
    """The number of participants, and their metrics."""
    permutation_p: float
    slope: float

    def decision_curve(self, prevalence: float) -> pd.DataFrame:
        own = np.array([fold.calibration.prevalence for fold in self.run.info.folds])[self.run.by_visit.fold]
        return clinical.decision_curve(self.run.by_visit, own, prevalence)

    def finding(self) -> list[str]:
        """How well it works, and how sure that is."""
        info, m, tested = self.run.info, self.visit, self.run.by_visit
        people, labels = tested.participant.nunique(), info.cohort.labels
        whom, scope = f"{people} people it had never heard", "With other people like these"
        if info.shared_participants:
            scope = "For people that it was trained on, and only for them"
            whom = f"{people} people, {info.shared_participants} of whom it was also trained on"
        doubt = f"{scope}, the average could well lie between {m['ua'].low:.0%} and {m['ua'].high:.0%}."
        if m["ua"].low == m["ua"].high:
            # The exact one-sided 95% bound for something that was not seen once.
            doubt = (
                "Everyone came out alike, so resampling them gives no interval. With this many people, "
                f"up to {1 - 0.05 ** (1 / people):.0%} of others could still come out differently."
            )
        chance = (
            "That is better than chance"
            if self.permutation_p < 0.05 and m["auc"].low > 0.5
            else "That cannot be told from chance"
        )
        return [
            f"On {whom}, {info.model_title} recognised {m['recall'].value:.0%} of the “{labels.positive}” visits and "
            f"{m['specificity'].value:.0%} of the “{labels.negative}” visits: {m['ua'].value:.0%} on average (UA), "
            "where a coin gets 50%.",
            f"{doubt} {chance} (AUC {m['auc'].value:.2f}, permutation p {p_text(self.permutation_p)}).",
        ]

    def worries(self) -> list[str]:
        info, tested = self.run.info, self.run.by_visit
        found = list(info.warnings)
        if info.shared_participants:
            found.append("The model can score well here by recognising voices. This says nothing about new people.")
        for rival in self.rivals:
            if rival.confounded:
                beyond = "does better than that" if rival.gain.low > 0 else "is not shown to add anything to that"
                found.append(
                    f"Possible confound: {rival.name} alone predicts the label (AUC {rival.auc.value:.2f}). "
                    f"The voice model {beyond}: its gain in AUC is {rival.gain}."
                )
        if (fewest := _smaller_class(tested)) < FEW_PEOPLE:
            found.append(
                f"The smaller class has only {fewest} of the people tested, so every figure is rough, and "
                "so is its interval."
            )
        judged = {
            name: self.subgroups[name][1]["ua"]
            for name, table in audits.subgroups(self.run).items()
            if _smaller_class(table) >= FEWEST_IN_SUBGROUP
        }
        if weak := [name for name, ua in judged.items() if ua.high < self.visit["ua"].value]:
            found.append(f"It does clearly worse than overall in: {'; '.join(weak)}.")
        if self.visit["auc"].low > 0.5 and not 0.6 <= self.slope <= 1.6:
            fault = "too extreme" if self.slope < 1 else "too cautious"
            found.append(f"Its probabilities are {fault} (calibration slope {self.slope:.2f}, where 1 is right).")
        if info.protocol in ("speaker", "official"):
            found.append(
                "Training and test people come from one cohort. Other clinics, microphones or languages may do worse."
            )
        return found


def _smaller_class(visits: pd.DataFrame) -> int:
    return min(visits.participant[visits.label == label].nunique() for label in (0, 1))


def p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"= {p:.3f}"


def weigh(run: Run) -> Evidence:
    draws = metrics.bootstrap(run.by_visit)
    return Evidence(
        run=run,
        draws=draws,
        visit={name: metrics.estimate(values) for name, values in draws.items()},
        segment=metrics.measure(run.by_segment),
        rivals=audits.rivals(run),
        subgroups={name: (t.participant.nunique(), metrics.measure(t)) for name, t in audits.subgroups(run).items()},
        permutation_p=audits.permutation_p(run.by_visit),
        slope=clinical.calibration_slope(run.by_visit),
    )
