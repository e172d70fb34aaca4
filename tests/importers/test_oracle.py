"""`python -m benchmarks oracle` runs many more."""

from collections import Counter

from tests.importers.oracle.judging import judge
from tests.importers.oracle.writing import SHAPES


def test_an_import_equals_the_truth_or_asks(tmp_path):
    outcomes = {seed: judge(seed, tmp_path / str(seed)) for seed in range(120)}
    assert {seed: each for seed, each in outcomes.items() if each.verdict not in ("right", "asked")} == {}
    assert {each.shape for each in outcomes.values()} == set(SHAPES)
    questions = Counter(len(each.asked) for each in outcomes.values())
    assert questions[0] > 50
    assert questions[0] + questions[1] + questions[2] > 110
