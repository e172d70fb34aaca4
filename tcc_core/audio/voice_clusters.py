"""Sorting blocks of speech into voices: a first guess by clustering, refined in turns by a hidden Markov model."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.ndimage import convolve1d

from tcc_core.audio.voiceprints import Blocks

UNMARKED = -1
SWITCH, SWITCH_AT_PAUSE = 7.0, 2.0
"""The cost of a change of speaker, as a log-probability."""
EVIDENCE = 0.3
"""Neighbouring blocks say much the same, so each counts only for this much."""
SHRINKAGE = 0.3
"""How far a recording's own covariance is pulled towards a sphere, since a short one has few blocks."""
_WINDOW_BLOCKS, _ROUNDS, _SEEDS, _SEARCHED_BLOCKS = 7, 4, 6, 3000
_SMALLEST_SHARE = 0.03
_OTHER_SHARES = (0.4, 0.6, 0.8)
"""First guesses at how much of a recording is not the known voice."""


@dataclass(frozen=True)
class Clusters:
    probabilities: np.ndarray
    """(blocks, voices)"""
    voiceprints: np.ndarray
    """(voices, size), each of length 1."""

    @property
    def distance(self) -> float:
        """One minus the cosine between the two voices that are most alike."""
        cosines = self.voiceprints @ self.voiceprints.T
        return float(1 - cosines[np.triu_indices(len(cosines), 1)].max())


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def _switch_probabilities(blocks: Blocks, voices: int) -> np.ndarray:
    at_pause = blocks.follows_a_gap | blocks.is_quiet | np.roll(blocks.is_quiet, 1)
    return np.exp(-np.where(at_pause, SWITCH_AT_PAUSE, SWITCH)) / (voices - 1)


def _smoothed(log_likelihood: np.ndarray, switch: np.ndarray) -> np.ndarray:
    """Each voice's probability, by the forward-backward algorithm on (blocks, guesses, voices)."""
    top = log_likelihood.max(2, keepdims=True)
    likelihood, stay = np.exp(log_likelihood - top) + 1e-12, 1 - log_likelihood.shape[2] * switch
    forward, backward, scales = np.empty_like(likelihood), np.ones_like(likelihood), np.empty_like(top)
    belief = np.full_like(likelihood[0], 1 / likelihood.shape[2])
    for step in range(len(likelihood)):
        belief = (stay[step] * belief + switch[step]) * likelihood[step]
        scales[step] = belief.sum(1, keepdims=True)
        forward[step] = belief = belief / scales[step]
    for step in range(len(likelihood) - 1, 0, -1):
        later = backward[step] * likelihood[step] / scales[step]
        backward[step - 1] = stay[step] * later + switch[step] * later.sum(1, keepdims=True)
    return forward * backward


def _discriminant(known: Blocks, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each voice's mean and its direction, from blocks that belong to the voices by `shares`."""
    x, strength = unit(known.vectors), _strength(known)
    weights = shares * strength[:, None] + 1e-9
    means = weights.T @ x / weights.sum(0)[:, None]
    within = (x.T * strength) @ x - (means.T * weights.sum(0)) @ means
    within /= strength.sum()
    covariance = (1 - SHRINKAGE) * within + (SHRINKAGE * np.trace(within) / len(within) + 1e-9) * np.eye(len(within))
    return means, np.linalg.solve(covariance, means.T)


def _log_likelihood(blocks: Blocks, known: Blocks, shares: np.ndarray) -> np.ndarray:
    """(blocks, voices), by a linear discriminant of the `known` blocks."""
    means, directions = _discriminant(known, shares)
    scores = unit(blocks.vectors) @ directions - np.einsum("ij,ji->i", means, directions) / 2
    return EVIDENCE * _strength(blocks)[:, None] * scores


def _strength(blocks: Blocks) -> np.ndarray:
    """The network gives short vectors to breaths and pauses, which say little about the speaker."""
    length = np.linalg.norm(blocks.vectors, axis=1)
    return np.minimum(length / (np.median(length) + 1e-9), 1.5)


def _refined(blocks: Blocks, guesses: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """From and to (blocks, guesses, voices)."""
    voices = guesses.shape[2]
    ruled_out = (marks[:, None] != UNMARKED) & (marks[:, None] != np.arange(voices))
    switch = _switch_probabilities(blocks, voices)
    for _ in range(_ROUNDS):
        scores = np.stack([_log_likelihood(blocks, blocks, guess) for guess in guesses.swapaxes(0, 1)], axis=1)
        guesses = _smoothed(np.where(ruled_out[:, None], -1e6, scores), switch)
    return guesses


def _windows(blocks: Blocks) -> np.ndarray:
    return unit(convolve1d(blocks.vectors, np.hanning(_WINDOW_BLOCKS + 2), axis=0))


def _first_guesses(blocks: Blocks, voices: int, marks: np.ndarray) -> np.ndarray:
    """(blocks, guesses, voices). One voice often says little, so each small cluster is also tried against the rest."""
    windows = _windows(blocks)
    tree = linkage(windows[::2], "ward")

    def clustered(count: int) -> np.ndarray:
        return (fcluster(tree, count, "maxclust") - 1).repeat(2)[: len(windows)]

    guesses, marked = [clustered(voices)], set(marks.tolist()) - {UNMARKED}
    if voices == 2:
        small = clustered(_SEEDS)
        guesses += [(small == cluster).astype(int) for cluster in np.unique(small)]
    if marked:  # each guess is numbered in the way that agrees best with the marks
        renumbered = ([(guess + shift) % voices for shift in range(voices)] for guess in guesses)
        guesses = [max(ways, key=lambda way: np.count_nonzero(way == marks)) for ways in renumbered]
    if len(marked) == voices:
        centres = unit(np.stack([blocks.vectors[marks == voice].sum(0) for voice in range(voices)]))
        guesses.append((windows @ centres.T).argmax(1))
    return np.eye(voices)[np.stack(guesses, axis=1)]


def _clusters(blocks: Blocks, probabilities: np.ndarray) -> Clusters:
    return Clusters(probabilities, unit(probabilities.T @ blocks.vectors))


def _merit(blocks: Blocks, probabilities: np.ndarray) -> float:
    """How far apart the voices lie, with less credit where one of them says little."""
    share = float(probabilities.mean(0).min())
    return _clusters(blocks, probabilities).distance * min(share, 0.25) if share >= _SMALLEST_SHARE else 0.0


def _searched(blocks: Blocks) -> np.ndarray:
    """A long recording is searched on a sample of its stretches."""
    return np.arange(len(blocks)) // 50 % -(-len(blocks) // _SEARCHED_BLOCKS) == 0


def _extended(blocks: Blocks, marks: np.ndarray, sample: Blocks, shares: np.ndarray) -> np.ndarray:
    """From the voices of a sample to those of all blocks."""
    if len(sample) == len(blocks):
        return shares
    likeliest = _log_likelihood(blocks, sample, shares).argmax(1)
    return _refined(blocks, np.eye(shares.shape[1])[likeliest][:, None], marks)[:, 0]


def sort_into_voices(blocks: Blocks, voices: int, marks: np.ndarray | None = None) -> Clusters:
    """`marks` gives each block's voice, or `UNMARKED`."""
    marks = np.full(len(blocks), UNMARKED) if marks is None else marks
    searched = _searched(blocks) | (marks != UNMARKED)
    sample = blocks.part(searched)
    guesses = _refined(sample, _first_guesses(sample, voices, marks[searched]), marks[searched])
    best = max(guesses.swapaxes(0, 1), key=lambda guess: _merit(sample, guess))
    return _clusters(blocks, _extended(blocks, marks, sample, best))


def _separation(blocks: Blocks, shares: np.ndarray) -> float:
    """Fisher's ratio of the variance between two voices to that within them."""
    means, directions = _discriminant(blocks, shares)
    weights = _strength(blocks) @ shares
    return float((means[0] - means[1]) @ (directions[:, 0] - directions[:, 1]) * np.prod(weights / weights.sum()))


def sort_beside(blocks: Blocks, known: np.ndarray) -> Clusters:
    """Into two voices, of which the first is that of the `known` vectors, from other recordings."""
    sample, voiceprint = blocks.part(_searched(blocks)), unit(known.sum(0))
    unaided = _first_guesses(sample, 2, np.full(len(sample), UNMARKED)).swapaxes(0, 1)
    guesses = [guess[:, np.argsort(-_clusters(sample, guess).voiceprints @ voiceprint)] for guess in unaided]
    likeness = _windows(sample) @ voiceprint
    guesses += [np.eye(2)[(likeness < least).astype(int)] for least in np.quantile(likeness, _OTHER_SHARES)]

    def with_known(own: Blocks) -> tuple[Blocks, np.ndarray]:
        return own.followed_by(known), np.r_[np.full(len(own), UNMARKED), np.zeros(len(known), int)]

    joined, marks = with_known(sample)
    of_known = np.eye(2)[np.zeros(len(known), int)]
    refined = _refined(joined, np.stack([np.r_[guess, of_known] for guess in guesses], axis=1), marks)
    best = max(refined.swapaxes(0, 1), key=lambda guess: _separation(joined, guess))
    return _clusters(blocks, _extended(*with_known(blocks), joined, best)[: len(blocks)])
