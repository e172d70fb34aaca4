"""What is said and tabled of every run, whatever it predicts."""

import copy
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from tcc_core.evaluation.audits import Rival
from tcc_core.evaluation.evidence import Evidence, Figures, evaluate
from tcc_core.evaluation.metrics import Sample
from tcc_core.evaluation.seeds import run_metrics
from tcc_core.evaluation.subgroups import Subgroups
from tcc_core.evaluation.targets import target_of
from tcc_core.evaluation.words import VoiceAndWords
from tcc_core.models.catalog import is_of_words
from tcc_core.records.runs import Run, RunInfo
from tcc_core.reporting import tables
from tcc_core.reporting.numbers import of_estimate
from tcc_core.training.run_words import NO_WORDS, NOT_EMBEDDED, RunWords

LIKE_MIX = (
    "Centring each site on all its recordings assumes a like mix of cases at every site. Where positives are rarer "
    "than in training, healthy people get called positive, and where they are commoner, cases get missed. On acted "
    "speech with 20% positives, it lowered specificity from 0.91 to 0.71. Reference visits do not depend on the mix."
)


def _adaptation_worries(info: RunInfo) -> list[str]:
    if info.settings.reference:
        return [
            f"Each site was centred on its reference visits ({info.settings.reference}), which were not tested. That "
            "assumes they are alike at every site, and on acted speech it did worse than no adaptation. "
            "Report this apart from results without adaptation."
        ]
    if info.settings.adapt_to_site:
        return [f"{LIKE_MIX} Report this apart from results without adaptation."]
    return []


def _design_worries(info: RunInfo) -> list[str]:
    found = _adaptation_worries(info)
    if info.shared_participants:
        found.append("The model can score well here by recognising voices. This says nothing about new people.")
    elif info.protocol in ("speaker", "official"):
        found.append(
            "Training and test people come from one cohort. Other clinics, microphones or languages may do worse."
        )
    return found


class RunView:
    """Nothing is worked out until it is asked for."""

    template: str
    """Of its report."""

    def __init__(self, run: Run) -> None:
        self.run, self.info, self.target = run, run.info, target_of(run.info.cohort)
        self.words = RunWords(NO_WORDS)

    def with_words(self, words: RunWords) -> Self:
        """A cohort's words may change while its run stays the same. What was worked out so far is shared."""
        view = copy.copy(self)
        view.words = words
        return view

    @property
    def rivals(self) -> list[Rival]:
        return [*self.evidence.rivals, *filter(None, [self.words.interviewer])]

    @property
    def subject(self) -> str:
        """What its model goes by."""
        return "text" if is_of_words(self.info.settings) else "voice"

    @cached_property
    def evidence(self) -> Evidence:
        return evaluate(self.run)

    @cached_property
    def visit(self) -> Figures:
        return run_metrics(self.run)

    @property
    def sample(self) -> Sample:
        return self.visit[self.target.metrics.main].sample

    def finding(self) -> dict[str, str]:
        """By heading: how well it works, how sure that is, and anything more that this target asks."""
        raise NotImplementedError

    def track_record(self) -> str:
        """For a checkpoint with this run's settings."""
        raise NotImplementedError

    def in_brief(self) -> str:
        """How well it did, as a clause."""
        raise NotImplementedError

    def report_values(self, prevalence: float | None) -> dict[str, object]:
        """What only its template needs."""
        raise NotImplementedError

    def _confound(self, rival: Rival) -> str:
        raise NotImplementedError

    def _own_worries(self) -> list[str]:
        raise NotImplementedError

    def worries(self) -> list[str]:
        confounds = [f"Possible confound: {self._confound(each)}" for each in self.rivals if each.confounded]
        if self.words.voice == NOT_EMBEDDED:
            confounds.append(f"{NOT_EMBEDDED} The interviewer's words may be a shortcut.")
        elif isinstance(found := self.words.voice, VoiceAndWords) and found.words.confounded and not found.voice_adds:
            confounds.append("The words alone do better than chance, and the voice is not shown to add to them.")
        return [*self.info.warnings, *confounds, *self._own_worries(), *_design_worries(self.info)]

    def _who_was_tested(self) -> str:
        info, people = self.info, self.sample.people
        if info.shared_participants:
            return f"{people} people, {info.shared_participants} of whom it was also trained on"
        if info.outside:
            return f"{people} people"
        if info.protocol == "official" and len(info.folds) == 1:
            return f"the official {info.folds[0].name} set, {people} people it had never heard"
        return f"{people} people it had never heard"

    def _seeds_and_dev(self) -> list[str]:
        metric, sentences = self.target.metrics.main, []
        if values := [found[metric].value for found in self.evidence.seeds.values()]:
            sentences.append(
                f"The overall figures are means over {len(values)} seeds, whose {metric.upper()} ran from "
                f"{min(values):.2f} to {max(values):.2f} (SD {np.std(values, ddof=1):.2f}). The intervals take that "
                "in. Counts, curves and audits are the first seed's."
            )
        if self.evidence.splits:
            dev = self.evidence.splits["dev"][metric]
            sentences.append(
                f"On the official dev set of {dev.sample.people} people, its {metric.upper()} is {dev}. The dev set "
                "also tuned the model, so that figure flatters it."
            )
        return sentences

    def weak_subgroups(self) -> list[str]:
        metrics, weak = self.target.metrics, []
        overall = self.visit[metrics.main].value
        for name, figures in self.evidence.subgroups.items():
            own = figures[metrics.main]
            is_worse = own.low > overall if metrics.lower_is_better else own.high < overall
            if is_worse:
                weak.append(f"{name} ({own.sample.people} people)")
        return [f"It does clearly worse than overall in: {'; '.join(weak)}."] if weak else []

    def rivals_table(self) -> pd.DataFrame:
        rows = []
        for rival in self.rivals:
            verdict = "yes" if rival.confounded else "not shown"
            rows.append(
                {
                    "A model that sees only": rival.name,
                    **{self.target.metrics.names[name]: of_estimate(found) for name, found in rival.figures.items()},
                    f"The {self.subject}'s gain in {next(iter(rival.figures)).upper()}": of_estimate(rival.gain),
                    "Possible confound": "too few people" if rival.gain.sample.too_few else verdict,
                    "People": rival.gain.sample.people,
                }
            )
        return pd.DataFrame(rows)

    def subgroups_table(self, chosen: Subgroups | None = None) -> pd.DataFrame:
        """The usual subgroups, and then those that the user has chosen."""
        parts = chosen.parts if chosen else {}
        figures = {name: self.target.bootstrap(visits).estimates() for name, visits in parts.items()}
        return tables.parts(
            "Subgroup", self.evidence.subgroups | figures, self.target, self.target.metrics.of_subgroups
        )

    def folds_table(self) -> pd.DataFrame:
        title, folds = "Site" if self.info.protocol == "site" else "Fold", self.info.folds
        table = tables.parts(title, self.evidence.folds, self.target, list(self.target.metrics.brief))
        table["Threshold"] = pd.Series([fold.calibration.threshold for fold in folds], dtype=float).round(4)
        table["Step kept"] = [fold.learning.best_step for fold in folds]
        table["Weight of TCC beside Whisper"] = [fold.learning.tcc_weight for fold in folds]
        return table.dropna(axis=1, how="all")
