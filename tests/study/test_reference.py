"""The study's statistics against R, whose figures reference.R wrote to reference.json."""

import json
from pathlib import Path

import pandas as pd
import pytest

from tests.study import reference
from tests.study.tables import arms_of, studied, words

IN_R = json.loads(Path(__file__).with_name("reference.json").read_text())
TABLE = reference.table()
ARMS = "Did the arms differ?"


def assert_as_in_r(rows, in_r, model):
    assert (len(rows), set(rows.model)) == (len(in_r), {model})
    for cell, (difference, error, degrees, p) in in_r.items():
        row = rows.loc[tuple(cell.split(":"))]
        assert row.difference == pytest.approx(difference, abs=1e-3)
        assert (row.standard_error, row.degrees_of_freedom) == pytest.approx((error, degrees), rel=1e-3)
        assert row.p == pytest.approx(p, rel=0.01)


@pytest.mark.parametrize(
    ("which", "options"),
    [("unstructured", []), ("adjusted", ["--adjust", "sex", "--adjust", "device", "--adjust", "dose"])],
)
def test_the_arms_match_mmrm(tmp_path, which, options):
    said = studied(TABLE, tmp_path, "--measure", "pitch", *options)
    assert_as_in_r(arms_of(said, "MADRS"), IN_R[which]["madrs"], "unstructured")
    assert_as_in_r(arms_of(said, "pitch"), IN_R[which]["pitch"], "unstructured")
    assert "This used an unstructured covariance" in words(said, ARMS)
    assert ("“device” changes between visits" in words(said, ARMS)) == bool(options)


def test_with_fewer_people_it_steps_down_and_says_so(tmp_path):
    said = studied(TABLE[TABLE.participant < "P30"], tmp_path)
    assert_as_in_r(arms_of(said, "MADRS"), IN_R["ante_dependence"], "ante-dependence")
    assert "first-order ante-dependence" in words(said, ARMS)

    said = studied(TABLE[TABLE.participant < "P15"], tmp_path)
    row = arms_of(said, "MADRS").loc["week4", "high"]
    assert [row.difference, row.standard_error, row.p] == pytest.approx(IN_R["one_visit"])
    assert (row.model, "each visit by itself" in words(said, ARMS)) == ("one visit", True)


def test_a_visit_that_few_have_reached_leaves_the_others_as_they_were(tmp_path):
    early = TABLE[(TABLE.visit == "week4") & (TABLE.participant < "P15")].assign(visit="week9")
    said = studied(pd.concat([TABLE, early.assign(madrs=early.madrs + early.age % 7)]), tmp_path)
    rows = arms_of(said, "MADRS")
    assert_as_in_r(rows.drop("week9"), IN_R["unstructured"]["madrs"], "unstructured")
    assert set(rows.loc["week9"].model) == {"one visit"}
    assert "each visit by itself for 1 outcome(s) at week9" in words(said, ARMS)


def test_a_row_counts_the_people_who_were_seen(tmp_path):
    row = arms_of(studied(TABLE, tmp_path), "MADRS").loc["week4", "high"]
    seen = TABLE[TABLE.visit == "week4"].arm.value_counts()
    assert (row.participants_in_arm, row.participants_in_control) == (seen["high"], seen["placebo"])
    assert row.participants == seen["high"] + seen["placebo"]
    assert row.participants_in_model == TABLE[TABLE.visit != "week0"].participant.nunique()


def test_the_correlations_between_people_match(tmp_path):
    women = TABLE[TABLE.sex == "f"]
    (row,) = studied(women, tmp_path, "--measure", "pitch")["associations"]
    assert [row["between"], *row["between_ci"], row["between_p"]] == pytest.approx(IN_R["between"])
    assert [row["between_rank"], row["between_rank_p"]] == pytest.approx(IN_R["rank"])

    (row,) = studied(women, tmp_path, "--measure", "pitch", "--adjust", "age", "--adjust", "dose")["associations"]
    assert [row["between"], row["between_p"]] == pytest.approx(IN_R["partial"])
    assert row["between_without_one"] == pytest.approx(IN_R["partial_without_each"][row["between"] < 0])


def test_the_correlation_within_people_matches_a_t_test_of_the_people(tmp_path):
    (row,) = studied(TABLE, tmp_path, "--measure", "pitch", "--adjust", "sex")["associations"]
    assert [row["within"], *row["within_ci"], row["within_p"]] == pytest.approx(IN_R["within"], rel=1e-6, abs=0)
    assert row["within"] ** 2 == pytest.approx(IN_R["rmcorr_squared"])

    options = [word for name in ("visit", "device", "dose") for word in ("--adjust", name)]
    (row,) = studied(TABLE, tmp_path, "--measure", "pitch", *options)["associations"]
    assert row["within"] == pytest.approx(IN_R["within_adjusted"])


def test_the_icc_is_that_of_the_logarithms_with_people_nested_in_sex(tmp_path):
    options = "--measure", "pitch", "--repeat", "week0", "--repeat", "week1"
    (row,) = studied(TABLE, tmp_path, *options)["reliability"]
    assert [row["icc"], *row["icc_ci"], row["mdc_percent"]] == pytest.approx([*IN_R["icc"], IN_R["mdc_percent"]])

    said = studied(TABLE.drop(columns="sex"), tmp_path, *options)
    assert (said["reliability"][0]["within_sex"], said["reliability"][0]["icc"] > row["icc"] + 0.1) == (False, True)
    assert "is too high" in words(said, "How large must a change be to count?")
