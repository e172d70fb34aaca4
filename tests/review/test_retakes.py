"""The search for a repeated opening, against a search of every path."""

import itertools

import numpy as np
import pytest
from hypothesis import given, strategies as st

from tcc_core.review import retakes


@given(st.integers(0, 10**6))
def test_the_best_match_is_the_best_of_all_paths(seed):
    rng = np.random.default_rng(seed)
    distances, may_start = rng.random((5, 9)), np.r_[True, rng.random(8) < 0.4]
    paths = []
    for start, steps in itertools.product(np.flatnonzero(may_start), itertools.product((0, 1, 2), repeat=4)):
        places = start + np.cumsum([0, *steps])
        if places[-1] < 9 and steps[-1] and (0, 0) not in itertools.pairwise(steps):
            paths.append((distances[range(5), places].mean(), start))
    assert retakes._best_match(distances, may_start) == pytest.approx(min(paths))
