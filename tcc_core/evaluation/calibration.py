"""Turning a model's scores into probabilities and a threshold, from validation participants alone."""

import numpy as np
from scipy.special import expit, log_expit, logit

from tcc_core.workspace import Record


def log_odds(score: np.ndarray | float) -> np.ndarray:
    return logit(np.clip(score, 1e-6, 1 - 1e-6))


class Calibration(Record):
    threshold: float
    """The score at which the two classes are equally likely, were they equally common. That maximises UA."""
    slope: float
    prevalence: float
    """Among the training visits. Probabilities hold for a population with this share of positives."""

    def probability(self, score: np.ndarray | float) -> np.ndarray:
        return expit(self.slope * (log_odds(score) - log_odds(self.threshold)) + log_odds(self.prevalence))


def calibrate(score: np.ndarray, label: np.ndarray, prevalence: float) -> Calibration:
    """Platt scaling of visit scores, with the classes weighted equally.

    A validation set may hold ten visits, so normal priors pull the fit towards leaving the scores as they are.
    """
    from scipy.optimize import minimize

    z, sign = log_odds(score), 2 * label - 1
    weight = len(label) / (2 * np.bincount(label)[label])
    spread = max(0.25 * float(z.std()), 1e-3)

    def cost(guess: np.ndarray) -> float:
        slope, centre = guess
        prior = (slope - 1) ** 2 / 2 + (centre / spread) ** 2 / 2
        return float(prior - weight @ log_expit(sign * slope * (z - centre)))

    slope, centre = minimize(cost, [1.0, 0.0], bounds=[(0.01, 10), (-13, 13)]).x
    return Calibration(threshold=float(expit(centre)), slope=float(slope), prevalence=prevalence)
