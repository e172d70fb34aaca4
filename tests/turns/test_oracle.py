from collections import Counter

from tests.turns.oracle import outcome


def test_a_conversation_in_any_format_is_read_as_it_was_or_asked_about():
    outcomes = {seed: outcome(seed) for seed in range(400)}
    assert {seed: name for seed, name in outcomes.items() if name not in ("right", "asked")} == {}
    assert Counter(outcomes.values())["right"] > 300
