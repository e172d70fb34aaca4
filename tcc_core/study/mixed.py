"""A mixed model for repeated measures (MMRM), by REML, with Satterthwaite's degrees of freedom.

statsmodels has no such model. This one gives what R's mmrm gives with `us()` and `adh()`.

The parameters are the entries of the inverse of the covariance between visits. If all are free, the covariance is
unstructured. If only those of neighbouring visits are, it has first-order ante-dependence.

In the comments, V is the covariance of all the values, X the design, and P = V⁻¹ − V⁻¹X(X'V⁻¹X)⁻¹X'V⁻¹. A, B are the
derivatives of V by two parameters. All of these fall apart by person, so no array here is larger than the design.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from tcc_core.errors import Unanswerable
from tcc_core.evaluation.effects import varies

_MOST_STEPS, _MOST_HALVINGS = 60, 25
_CONVERGED = 1e-9
"""The fall in deviance that one more step promises."""
_ROUNDING = 1e-10


class NotFitted(Unanswerable):
    """These data do not determine this covariance. A simpler one may do."""


@dataclass(frozen=True)
class Contrast:
    value: float
    error: float
    degrees: float


class _Data:
    """Arrays by person and visit, which hold 0 where a value is missing."""

    def __init__(self, design: np.ndarray, values: np.ndarray, reach: int) -> None:
        self.is_seen = np.isfinite(values)
        self.design, self.values = design, np.nan_to_num(values)
        patterns, self.pattern_of, self.pattern_sizes = np.unique(
            self.is_seen, axis=0, return_inverse=True, return_counts=True
        )
        self.are_both_seen = patterns[:, :, None] & patterns[:, None, :]
        visits = values.shape[1]
        free = [(first, second) for second in range(visits) for first in range(max(second - reach, 0), second + 1)]
        self.entries = np.zeros((len(free), visits, visits))
        """For each parameter, where it stands in the inverse covariance."""
        for number, (first, second) in enumerate(free):
            self.entries[number, first, second] = self.entries[number, second, first] = 1


def _paired_traces(left: np.ndarray, right: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """The sum over people of tr(left A right B), for every two parameters. All the matrices are symmetric."""
    people, visits, _ = left.shape
    products = (left.reshape(people, -1).T @ right.reshape(people, -1)).reshape([visits] * 4)
    flat = slopes.reshape(len(slopes), -1)
    return flat @ products.transpose(0, 2, 1, 3).reshape(visits**2, -1) @ flat.T


class _Point:
    """Generalised least squares at one covariance, and the derivatives of REML's deviance there."""

    def __init__(self, data: _Data, precision: np.ndarray) -> None:
        """Raises LinAlgError unless `precision` is positive definite."""
        self.data, self.precision = data, precision
        identity = np.eye(len(precision))
        self.covariance = cho_solve(cho_factor(precision), identity)
        padded = np.where(data.are_both_seen, self.covariance, identity)
        self.weights = (np.linalg.inv(padded) * data.are_both_seen)[data.pattern_of]
        weighted = self.weights @ data.design
        columns = data.design.shape[2]
        factor = np.linalg.cholesky(data.design.reshape(-1, columns).T @ weighted.reshape(-1, columns))
        self.root = np.linalg.inv(factor).T
        """The coefficients' covariance is root × root'."""
        self.whitened = (weighted.reshape(-1, columns) @ self.root).reshape(weighted.shape)
        self.coefficients = self.root @ np.tensordot(data.values, self.whitened, 2)
        residuals = data.values - data.design @ self.coefficients
        self.weighted_residuals = np.einsum("pab,pb->pa", self.weights, residuals)
        self.deviance = float(
            data.pattern_sizes @ np.linalg.slogdet(padded)[1]
            + 2 * np.log(np.diag(factor)).sum()
            + (residuals * self.weighted_residuals).sum()
        )

    @cached_property
    def slopes(self) -> np.ndarray:
        """Of the covariance between visits, by each parameter."""
        return -self.covariance @ self.data.entries @ self.covariance

    @cached_property
    def coefficient_slopes(self) -> np.ndarray:
        """Of the coefficients' covariance, by each parameter, with `root` taken off both sides."""
        people, visits, columns = self.whitened.shape
        flat = self.whitened.reshape(people, -1)
        products = (flat.T @ flat).reshape(visits, columns, visits, columns)
        return np.tensordot(self.slopes, products, ((1, 2), (0, 2)))

    @cached_property
    def derivatives(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The deviance's gradient, its expected second derivatives, and the observed ones."""
        slopes, entries, residuals = self.slopes, self.data.entries, self.weighted_residuals
        leverages = self.whitened @ self.whitened.transpose(0, 2, 1)
        squares = residuals[:, :, None] * residuals[:, None, :]
        by_covariance = (self.weights - leverages - squares).sum(0)
        gradient = np.tensordot(slopes, by_covariance, 2)
        # tr(PAPB)
        flat = self.coefficient_slopes.reshape(len(slopes), -1)
        expected = _paired_traces(self.weights, self.weights - 2 * leverages, slopes) + flat @ flat.T
        # y'PAPBPy
        moved = np.tensordot(slopes, np.tensordot(residuals, self.whitened, (0, 0)), 2)
        of_residuals = _paired_traces(self.weights, squares, slopes) - moved @ moved.T
        # The covariance is not linear in the parameters.
        outer = self.covariance @ by_covariance @ self.covariance
        bending = _paired_traces(outer[None], self.covariance[None], entries)
        return gradient, expected, 2 * of_residuals - expected + 2 * bending


def _first_guess(residuals: np.ndarray, is_seen: np.ndarray, reach: int) -> np.ndarray:
    """An inverse covariance, from regressing each visit on the `reach` visits before it."""
    own_means = residuals.sum(1, keepdims=True) / is_seen.sum(1, keepdims=True)
    filled, visits = np.where(is_seen, residuals, own_means), residuals.shape[1]
    rows = np.eye(visits)
    for visit in range(visits):
        before, seen = slice(max(visit - reach, 0), visit), filled[is_seen[:, visit]]
        rows[visit, before] = -np.linalg.lstsq(seen[:, before], seen[:, visit], rcond=None)[0]
        rows[visit] /= np.sqrt(np.mean((seen @ rows[visit]) ** 2) + _ROUNDING)
    return rows.T @ rows


def _improved(point: _Point, step: np.ndarray) -> _Point:
    change = np.tensordot(step, point.data.entries, 1)
    for halvings in range(_MOST_HALVINGS):
        try:
            candidate = _Point(point.data, point.precision - change / 2**halvings)
        except LinAlgError:
            continue
        if candidate.deviance < point.deviance + _ROUNDING:
            return candidate
    raise LinAlgError


def _minimum(point: _Point) -> _Point:
    """By Newton's method, and by Fisher's scoring wherever the deviance does not curve upwards."""
    for _ in range(_MOST_STEPS):
        gradient, expected, observed = point.derivatives
        try:
            step = cho_solve(cho_factor(observed), gradient)
            if gradient @ step < _CONVERGED:
                return point
        except LinAlgError:
            step = cho_solve(cho_factor(expected), gradient)
        point = _improved(point, step)
    raise LinAlgError


class RepeatedMeasures:
    """A fitted model. With one visit, it is ordinary regression."""

    def __init__(self, design: np.ndarray, values: np.ndarray, reach: int) -> None:
        """`values` is people × visits, with NaN where one is missing, and `design` people × visits × columns.

        Each visit depends on the `reach` visits before it. Columns of the design may follow from one another.
        """
        is_seen = np.isfinite(values)
        sizes = np.maximum(np.linalg.norm(design[is_seen], axis=0), _ROUNDING)
        rows = design[is_seen] / sizes
        strengths, directions = np.linalg.eigh(rows.T @ rows)
        is_kept = strengths > _ROUNDING
        self._undetermined = directions[:, ~is_kept] / sizes[:, None]
        self._basis = directions[:, is_kept] / np.sqrt(strengths[is_kept]) / sizes[:, None]
        self._sizes = sizes
        orthonormal = np.where(is_seen[:, :, None], design, 0) @ self._basis

        # Fitting what ordinary regression leaves, in units of its spread, makes the tolerances hold in any unit.
        self._ordinary = values[is_seen] @ orthonormal[is_seen]
        residuals = values - orthonormal @ self._ordinary
        if not varies(residuals[is_seen], values[is_seen]):
            raise Unanswerable("It follows from the baseline, the arm, or what is adjusted for.")
        self._unit = float(residuals[is_seen].std())
        data = _Data(orthonormal, residuals / self._unit, reach)
        try:
            self._point = _minimum(_Point(data, _first_guess(data.values, is_seen, reach)))
        except LinAlgError:
            raise NotFitted("The model's fit did not converge.") from None
        _, _, observed = self._point.derivatives
        self._parameter_covariance = 2 * np.linalg.inv(observed)

    def contrast(self, weights: np.ndarray) -> Contrast | None:
        """A weighted sum of the coefficients, or None if the design does not determine it."""
        if np.linalg.norm(weights @ self._undetermined) > 1e-6 * np.linalg.norm(weights / self._sizes):
            return None
        point, own = self._point, weights @ self._basis
        whitened = own @ point.root
        variance = whitened @ whitened
        gradient = point.coefficient_slopes @ whitened @ whitened
        return Contrast(
            value=float(own @ (self._ordinary + self._unit * point.coefficients)),
            error=float(self._unit * np.sqrt(variance)),
            degrees=float(2 * variance**2 / (gradient @ self._parameter_covariance @ gradient)),
        )
