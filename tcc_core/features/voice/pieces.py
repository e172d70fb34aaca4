"""Cutting stretches of a recording into pieces for Praat, and sampling them."""

import itertools
from collections.abc import Sequence

import numpy as np

from tcc_core.features.voice.envelope import Span
from tcc_core.features.voice.praat import SHORTEST_S


def pieces(stretches: Sequence[Span], longest_s: float) -> list[Span]:
    """Each stretch in equal parts no longer than this. Those too short for Praat are dropped."""
    edges = [np.linspace(a, b, int((b - a) // longest_s) + 2) for a, b in stretches if b - a >= SHORTEST_S]
    return [(float(a), float(b)) for own in edges for a, b in itertools.pairwise(own)]


def sample(stretches: Sequence[Sequence[Span]], longest_s: float, most_s: float) -> list[tuple[int, Span]]:
    """Pieces at even steps that add up to about `most_s` or less, each with the number of its recording."""
    every = [(number, piece) for number, own in enumerate(stretches) for piece in pieces(own, longest_s)]
    total_s = sum(end - start for _, (start, end) in every)
    count = min(len(every), int(np.ceil(len(every) * most_s / max(total_s, most_s, 1e-9))))
    return [every[place] for place in np.unique(np.linspace(0, len(every) - 1, count).round().astype(int))]
