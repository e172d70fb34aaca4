"""Two values at each visit, between people or within them, less what is adjusted for."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from tcc_core.errors import Unanswerable
from tcc_core.evaluation.effects import check_people, varies


@dataclass(frozen=True)
class Adjustment:
    """Each part has a row for every visit. A column of numbers is an amount, and any other names groups."""

    fixed: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The same at all of a person's visits."""
    changing: pd.DataFrame = field(default_factory=pd.DataFrame)
    occasions: pd.Series | None = None
    """Which visit each is, if what everyone shares at a visit is to be taken away."""

    def columns(self, rows: pd.Index) -> pd.DataFrame:
        parts = [part.loc[rows] for part in (self.fixed, self.changing) if not part.empty]
        return pd.concat(parts, axis=1) if parts else pd.DataFrame(index=rows)


UNADJUSTED = Adjustment()


def design(covariates: pd.DataFrame) -> np.ndarray:
    """An intercept, each amount as a standard score, and a column for each group."""
    columns = [np.ones(len(covariates))]
    for _, values in covariates.items():
        if pd.api.types.is_numeric_dtype(values):
            centred = (values - values.mean()).to_numpy(float)
            columns.append(centred / centred.std() if values.nunique() > 1 else 0 * centred)
        else:
            codes, groups = pd.factorize(values)
            columns.append(codes[:, None] == np.arange(len(groups)))
    return np.column_stack(columns)


def basis(columns: np.ndarray) -> np.ndarray:
    """Orthonormal columns that span these, as many as their rank."""
    directions, strengths, _ = np.linalg.svd(columns, full_matrices=False)
    return directions[:, strengths > 1e-8]


def left_over(values: np.ndarray, adjusted_for: np.ndarray) -> np.ndarray:
    """The residuals of a regression on these orthonormal columns."""
    return values - adjusted_for @ (adjusted_for.T @ values)


def ranks(columns: np.ndarray) -> np.ndarray:
    """Means that differ only by rounding error are ties."""
    sizes = np.maximum(np.abs(columns).max(0), 1e-300)
    return pd.DataFrame(np.round(columns / sizes, 10)).rank().to_numpy()


def by_person(people: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each person's sum of the rows. `people` numbers them from 0."""
    sums = np.zeros((people.max() + 1, rows.shape[1]))
    np.add.at(sums, people, rows)
    return sums


def _means(people: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return by_person(people, rows) / np.bincount(people)[:, None]


def _centred(people: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return rows - _means(people, rows)[people]


def _complete(pairs: pd.DataFrame, covariates: pd.DataFrame) -> pd.DataFrame:
    return pairs[pairs.notna().to_numpy(bool).all(1) & covariates.notna().to_numpy(bool).all(1)]


def repeated(pairs: pd.DataFrame) -> pd.DataFrame:
    """The complete pairs of people who have several."""
    complete = pairs.dropna()
    return complete[complete.participant.duplicated(keep=False)]


@dataclass(frozen=True)
class PeoplesMeans:
    values: np.ndarray
    """People × 2: their means of x and y."""
    adjustments: np.ndarray
    """Their means of the design."""

    def residuals(self) -> np.ndarray:
        return left_over(self.values, basis(self.adjustments))


def _less_shared_course(people: np.ndarray, values: np.ndarray, occasions: pd.Series) -> np.ndarray:
    """The course is estimated within people, so that who stayed in the study is no part of it."""
    indicators = design(occasions.to_frame())
    course = np.linalg.lstsq(_centred(people, indicators), _centred(people, values), rcond=1e-8)[0]
    shared = indicators @ course
    return values - (shared - shared.mean(0))


def peoples_means(pairs: pd.DataFrame, adjustment: Adjustment) -> PeoplesMeans:
    """`pairs` has participant, x and y. Only the visits that have everything count."""
    covariates = adjustment.columns(pairs.index)
    rows = _complete(pairs, covariates)
    people, names = pd.factorize(rows.participant)
    check_people(len(names), "with all the values")
    values = rows[["x", "y"]].to_numpy(float)
    if adjustment.occasions is not None:
        values = _less_shared_course(people, values, adjustment.occasions[rows.index])
    return PeoplesMeans(_means(people, values), _means(people, design(covariates.loc[rows.index])))


@dataclass(frozen=True)
class Changes:
    values: np.ndarray
    """Visits × 2: how far x and y are from the person's own means, and from what is adjusted for."""
    ranks: np.ndarray
    """The same of their ranks among all visits."""
    people: np.ndarray
    """Whose each visit is, numbered from 0."""
    adjustments: int
    """The degrees of freedom that adjusting took."""


def changes(pairs: pd.DataFrame, adjustment: Adjustment) -> Changes:
    """What is fixed in a person goes with their own mean, and so need not be known."""
    covariates = adjustment.changing.reindex(pairs.index)
    rows = repeated(_complete(pairs, covariates))
    people, names = pd.factorize(rows.participant)
    check_people(len(names), "with all the values at two visits or more")
    columns = design(covariates.loc[rows.index])
    if adjustment.occasions is not None:
        columns = np.column_stack([columns, design(adjustment.occasions[rows.index].to_frame())])
    values, adjusted_for = rows[["x", "y"]].to_numpy(float), basis(_centred(people, columns))
    centred = _centred(people, np.column_stack([values, ranks(values)]))
    residuals = left_over(centred, adjusted_for)
    if not all(map(varies, centred.T[:2], values.T)):
        raise Unanswerable("One of the two never changes within a person.")
    if not all(map(varies, residuals.T[:2], values.T)):
        raise Unanswerable("One of the two changes only with what is adjusted for.")
    return Changes(residuals[:, :2], residuals[:, 2:], people, adjusted_for.shape[1])
