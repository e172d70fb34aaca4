"""A run that estimates a scale's total."""

from tcc_core.errors import TccError
from tcc_core.evaluation.audits import Rival
from tcc_core.evaluation.metrics import FEW_PEOPLE
from tcc_core.records.models import INTERVAL_LEVEL, Margin
from tcc_core.reporting import tripod
from tcc_core.reporting.run_views.base import RunView

_TRIPOD_ITEMS = {
    "8": "The scale, under Methods",
    "13": "There are no classes",
    "15": "Estimates and their intervals, under Methods",
    "23": "Results and Subgroups",
}


class TotalView(RunView):
    template = "totals.html"

    def _certainty(self) -> list[str]:
        found = self.visit
        if self.sample.too_few:
            return [f"There are too few people to say whether that is better. {self.sample.shortfall()}"]
        verdict = "That is better than" if self.evidence.checks.beats_chance else "That is not shown to be better than"
        sentences = [
            f"{verdict} the guess: the gain is {found['mae_gain'].text(1)} points, and the concordance (CCC) is "
            f"{found['ccc']}."
        ]
        if not self.info.outside:
            sentences.append(
                f"Its {INTERVAL_LEVEL:.0%} intervals held the true total at {found['coverage'].value:.0%} of visits."
            )
        return sentences

    def _change(self) -> str:
        """Whether it follows change within people, or only tells people apart."""
        between, within = self.evidence.checks.between, self.evidence.checks.within
        apart = "It is not shown to tell people apart."
        if between:
            verb = "tells" if between.low > 0 else "is not shown to tell"
            apart = f"It {verb} people apart: r = {between}, from {between.people} people."
        if not within:
            return f"{apart} Too few people changed between visits to say whether it follows change."
        verb = "follows" if within.low > 0 else "is not shown to follow"
        return f"{apart} It {verb} change within a person: r = {within}, from {within.people} people."

    def finding(self) -> dict[str, str]:
        works = (
            f"On {self._who_was_tested()}, {self.info.model_title} missed {self.target.words.outcome} by "
            f"{self.visit['mae'].value:.1f} points on average. Always guessing the training mean misses it by "
            f"{self.visit['baseline_mae'].value:.1f}."
        )
        sure = self._certainty() + self._seeds_and_dev()
        if self.info.outside:
            sure.append("Its training mean is not known here, so the guess is this cohort's own mean.")
        return {
            "How well it works": works,
            "How sure that is": " ".join(sure),
            "Whether it follows change": self._change(),
        }

    def track_record(self) -> str:
        found = self.visit
        return (
            f"On {self.sample.people} people that they had never heard, models trained the same way missed by "
            f"{found['mae'].text(1)} points on average, and guessing the mean by {found['baseline_mae'].value:.1f}. "
            f"Their intervals held the true total {found['coverage'].value:.0%} of the time."
        )

    def in_brief(self) -> str:
        return f"it missed by {self.visit['mae'].value:.1f} points"

    def _confound(self, rival: Rival) -> str:
        beyond = "does better than that" if rival.gain.low > 0 else "is not shown to do better than that"
        return (
            f"{rival.name} alone {rival.verb} the total (MAE {rival.figures['mae'].value:.1f}, from "
            f"{rival.gain.sample.people} people). The {self.subject} model {beyond}: "
            f"its gain is {rival.gain.text(1)} points."
        )

    def _own_worries(self) -> list[str]:
        coverage, found = self.visit["coverage"], []
        if self.sample.people < 2 * FEW_PEOPLE:
            found.append(f"Only {self.sample.people} people were tested, so every figure is rough.")
        found += self.weak_subgroups()
        if coverage.high < INTERVAL_LEVEL:
            found.append(f"Its intervals are too narrow: they held {coverage.text(0, 100)}% of the true totals.")
        if any(isinstance(fold.calibration, Margin) and fold.calibration.is_unbounded for fold in self.info.folds):
            found.append("Some folds had too few validation people for an interval, and give the whole scale.")
        return found

    def report_values(self, prevalence: float | None) -> dict[str, object]:
        if prevalence is not None:
            raise TccError("This run estimates a total, and a prevalence applies only to classes.")
        return {"tripod": tripod.checklist(_TRIPOD_ITEMS)}
