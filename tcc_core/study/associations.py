"""What goes with severity, or with the class where a cohort has no scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tcc_core.errors import TccError, Unanswerable
from tcc_core.evaluation import correlations
from tcc_core.evaluation.correlations import Effect
from tcc_core.records.scales import Labels, Scale
from tcc_core.study.answers import Findings, corrected, for_each
from tcc_core.study.mixed import t_effect
from tcc_core.study.outcomes import Outcome, Study

COVARIATES = ("age", "sex", "site")
_FEWEST_IN_A_CLASS = 4


@dataclass(frozen=True)
class Associations:
    scale: Scale
    adjusted_for: list[str]
    between: Findings
    within: Findings


@dataclass(frozen=True)
class GroupDifferences:
    labels: Labels
    adjusted_for: list[str]
    differences: Findings
    """The positive class minus the negative, in standard deviations between people."""


def available_covariates(study: Study) -> list[str]:
    return [name for name in COVARIATES if study.own_column(name).nunique() > 1]


def _covariates(study: Study, names: Sequence[str]) -> pd.DataFrame:
    """Each person's first known value."""
    if unknown := [name for name in names if name not in available_covariates(study)]:
        raise TccError(
            f"It cannot adjust for “{unknown[0]}”. Of age, sex and site, this cohort varies in: "
            f"{', '.join(available_covariates(study)) or 'none'}."
        )
    table = pd.DataFrame({name: study.own_column(name) for name in names}, index=study.visits.index)
    if "age" in table:
        table["age"] = pd.to_numeric(table.age, errors="coerce")
    return table.groupby(study.visits.participant).first()


def _with_folds(study: Study, outcome: Outcome, covariates: pd.DataFrame) -> pd.DataFrame:
    """Each fold's model has a level of its own, which leans away from the people whom it tests."""
    if outcome.folds is None:
        return covariates
    return covariates.assign(fold=outcome.folds.groupby(study.visits.participant).first())


def associations(study: Study, scale: Scale, adjust: Sequence[str] = ()) -> Associations:
    totals, covariates = study.totals(scale).values, _covariates(study, adjust)

    def between(outcome: Outcome) -> Effect:
        pairs = study.pairs(totals, outcome.values)
        return correlations.between_people(pairs, _with_folds(study, outcome, covariates), outcome.widening)

    def within(outcome: Outcome) -> Effect:
        return correlations.within_people(study.pairs(totals, outcome.values), outcome.widening)

    return Associations(
        scale, list(adjust), corrected(*for_each(study.measures, between)), corrected(*for_each(study.measures, within))
    )


def class_means(study: Study, outcome: Outcome) -> pd.DataFrame:
    """x is the class and y the mean. A person who changes class counts once, with the visits of their first."""
    pairs = study.pairs(study.visits.label, outcome.values).dropna()
    return pairs[pairs.x == pairs.groupby("participant").x.transform("first")].groupby("participant").mean()


def _group_difference(means: pd.DataFrame, covariates: pd.DataFrame, widening: float) -> Effect:
    """A regression with HC3 errors, which allow the classes unequal spreads."""
    from statsmodels.regression.linear_model import OLS

    known = covariates.reindex(means.index).dropna()
    is_positive, values = means.x[known.index].to_numpy(), means.y[known.index].to_numpy()
    if (fewest := int(min(is_positive.sum(), (1 - is_positive).sum()))) < _FEWEST_IN_A_CLASS:
        raise Unanswerable(f"It needs at least {_FEWEST_IN_A_CLASS} people in each class, and one has {fewest}.")
    adjustments = correlations.design(known)
    if not correlations.varies(OLS(is_positive, adjustments).fit().resid, is_positive):
        raise Unanswerable("The class follows from what is adjusted for.")
    design = np.column_stack([is_positive, adjustments])
    fitted = OLS(values, design).fit()
    if not correlations.varies(fitted.resid, values):
        raise Unanswerable("It does not vary within the classes.")
    # Someone alone at their site fits exactly, and has no say in the difference.
    leverage = np.minimum(fitted.get_influence().hat_matrix_diag, 1 - 1e-6)
    error = np.linalg.norm(np.linalg.pinv(design)[0] * fitted.resid / (1 - leverage))
    spread = np.sqrt(fitted.scale)
    degrees = min(fitted.df_resid, 2 * fewest - 2)
    return t_effect(fitted.params[0] / spread, widening * error / spread, degrees, len(values))


def group_differences(study: Study, labels: Labels, adjust: Sequence[str] = ()) -> GroupDifferences:
    covariates = _covariates(study, adjust)

    def difference(outcome: Outcome) -> Effect:
        return _group_difference(class_means(study, outcome), _with_folds(study, outcome, covariates), outcome.widening)

    return GroupDifferences(labels, list(adjust), corrected(*for_each(study.measures, difference)))


def what_goes_with(study: Study, scale: Scale | None, adjust: Sequence[str] = ()) -> Associations | GroupDifferences:
    if scale:
        return associations(study, scale, adjust)
    if study.cohort.labels:
        return group_differences(study, study.cohort.labels, adjust)
    raise Unanswerable("The cohort has no scale and no classes, so there is nothing to set the voice against.")
