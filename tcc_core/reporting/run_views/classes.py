"""A run that tells two classes apart."""

import numpy as np
import pandas as pd

from tcc_core.errors import TccError
from tcc_core.evaluation import clinical
from tcc_core.evaluation.audits import Rival
from tcc_core.evaluation.metrics import FEW_PEOPLE
from tcc_core.evaluation.seeds import run_metrics
from tcc_core.records.models import Calibration
from tcc_core.reporting import tripod
from tcc_core.reporting.numbers import p_text
from tcc_core.reporting.run_views.base import RunView

_NOTABLE_AUC_GAP = 0.05


class ClassView(RunView):
    template = "classes.html"

    @property
    def share_positive(self) -> float:
        return float(self.run.by_visit.label.mean())

    @property
    def permutation_p(self) -> float:
        return self.evidence.checks.permutation_p or 1

    def decision_curve(self, prevalence: float) -> pd.DataFrame:
        own = [fold.calibration.prevalence for fold in self.info.folds if isinstance(fold.calibration, Calibration)]
        return clinical.decision_curve(self.run.by_visit, np.array(own)[self.run.by_visit.fold], prevalence)

    def _certainty(self) -> str:
        ua, sample = self.visit["ua"], self.sample
        if sample.too_few:
            return f"There are too few people to say whether that is better than chance. {sample.shortfall()}"
        if ua.low == ua.high:
            # The exact one-sided 95% bound for something that was not seen once.
            doubt = (
                "Everyone came out alike, so resampling them gives no interval. With this many people, "
                f"up to {1 - 0.05 ** (1 / sample.people):.0%} of others could still come out differently."
            )
        else:
            scope = "With other people like these"
            if self.info.shared_participants:
                scope = "For people that it was trained on, and only for them"
            doubt = f"{scope}, the average could well lie between {ua.low:.0%} and {ua.high:.0%}."
        chance = (
            "That is better than chance" if self.evidence.checks.beats_chance else "That cannot be told from chance"
        )
        return f"{doubt} {chance} (AUC {self.visit['auc'].value:.2f}, permutation p {p_text(self.permutation_p)})."

    def finding(self) -> dict[str, str]:
        found, labels = self.visit, self.target.labels
        works = (
            f"On {self._who_was_tested()}, {self.info.model_title} recognised {found['recall'].value:.0%} of the "
            f"“{labels.positive}” visits and {found['specificity'].value:.0%} of the “{labels.negative}” visits: "
            f"{found['ua'].value:.0%} on average (balanced accuracy, or UA), where a coin gets 50%."
        )
        return {"How well it works": works, "How sure that is": " ".join([self._certainty(), *self._seeds_and_dev()])}

    def track_record(self) -> str:
        ua = self.visit["ua"]
        doubt = f"{ua.low:.0%} to {ua.high:.0%}" if ua.low < ua.high else "with no interval"
        return (
            f"Models trained the same way were right {ua.value:.0%} of the time ({doubt}, averaged "
            f"over the two classes) on {self.run.by_visit.participant.nunique()} people that they had never heard."
        )

    def in_brief(self) -> str:
        return f"it was right {self.visit['ua'].value:.0%} of the time"

    def _confound(self, rival: Rival) -> str:
        beyond = "does better than that" if rival.gain.low > 0 else "is not shown to add anything to that"
        return (
            f"{rival.name} alone {rival.verb} the label (AUC {rival.figures['auc'].value:.2f}, from "
            f"{rival.gain.sample.people} people). The {self.subject} model {beyond}: its gain in AUC is {rival.gain}."
        )

    def _pooling_worry(self) -> list[str]:
        """Each fold has its own model, and one that scores everyone higher changes the pooled ranking."""
        within = [found["auc"] for found in self.evidence.folds.values() if not found["auc"].sample.too_few]
        pooled = next(iter(self.evidence.seeds.values()), self.visit)["auc"].value  # the folds are the first seed's
        if (
            len(within) < len(self.evidence.folds)
            or abs(np.mean([auc.value for auc in within]) - pooled) < _NOTABLE_AUC_GAP
        ):
            return []
        part = "site" if self.info.protocol == "site" else "fold"
        each = ", ".join(f"{auc.value:.2f} ({auc.sample.people} people)" for auc in within)
        return [
            f"The AUC of {pooled:.2f} pools {part}s whose scores lie at different levels. "
            f"Within each {part} it is {each}."
        ]

    def _own_worries(self) -> list[str]:
        sample, slope, found = self.sample, self.evidence.checks.calibration_slope, []
        if sample.too_few:
            found.append("There are too few people for any interval, or to look for confounds.")
        elif sample.smaller_class < FEW_PEOPLE:
            found.append(
                f"The smaller class has only {sample.smaller_class} of the people tested, so every figure is rough, "
                "and so is its interval."
            )
        found += self._pooling_worry() + self.weak_subgroups()
        if self.evidence.checks.beats_chance and slope is not None and not 0.6 <= slope <= 1.6:
            found.append(
                f"On these {sample.people} people its probabilities were too {'extreme' if slope < 1 else 'cautious'} "
                f"(calibration slope {slope:.2f}, where 1 is right)."
            )
        return found

    def report_values(self, prevalence: float | None) -> dict[str, object]:
        prevalence = self.share_positive if prevalence is None else prevalence
        if not 0 < prevalence < 1:
            raise TccError("The prevalence must lie between 0 and 1, such as 0.15.")
        return {
            "prevalence": prevalence,
            "predictive": clinical.predictive_values(self.evidence.draws, prevalence),
            "segment": run_metrics(self.run, "segment"),
            "tripod": tripod.checklist({}),
        }
