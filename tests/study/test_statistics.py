"""The study's statistics against R 4.2 (nlme and lmerTest, by reference.R), and on data with no effect."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tcc_core.errors import Unanswerable
from tcc_core.evaluation import correlations
from tcc_core.features.voice.cohorts import MeasuredCohort
from tcc_core.reporting.study_report import render_study_report
from tcc_core.study.arms import compare_arms, lay_out_trial
from tcc_core.study.associations import associations, group_differences
from tcc_core.study.outcomes import Column, Outcome, Study, open_study
from tcc_core.study.questions import StudyOptions, answer_all
from tcc_core.study.reliability import intraclass, reliabilities
from tcc_core.study.table import analysis_table
from tests.study import simulated

TABLE = simulated.trial_table()


def study_of(table):
    cohort = simulated.measured(1).cohort
    visits = [
        cohort.visits[0].but(participant=row.participant, visit=row.visit, info={"arm": row.arm})
        for row in table.itertuples()
    ]
    table = table.reset_index(drop=True)
    outcome = Outcome("measure", "y", None, "Y", "units", table.y)
    return Study(cohort.but(visits=visits), table[["participant", "visit"]], [outcome], [])


def arms_of(table):
    study = study_of(table)
    return compare_arms(study, lay_out_trial(study, None))


def test_the_correlation_between_people_matches_r():
    found = correlations.between_people(TABLE)
    assert (found.value, found.low, found.high, found.p) == pytest.approx(
        (0.378929, -0.076403, 0.703487, 0.09943), abs=1e-5
    )
    adjusted = correlations.between_people(TABLE, TABLE.groupby("participant")[["age"]].first())
    assert adjusted.p == pytest.approx(0.11837034)


def test_the_repeated_measures_correlation_matches_rs_analysis_of_covariance():
    found = correlations.within_people(TABLE)
    assert (found.value**2, found.p, found.people) == pytest.approx(
        (22.5713 / (22.5713 + 35.9173), 8.7814e-06, 17), rel=1e-4
    )


def test_the_icc_matches_rs_analysis_of_variance_with_unequal_visits():
    rows = correlations.repeated(TABLE)
    typical_size = (59 - (11 * 16 + 3 * 9 + 3 * 4) / 59) / 16
    found = intraclass(rows, "repeats")
    assert found.icc == pytest.approx((8.83137 - 1) / (8.83137 + typical_size - 1), rel=1e-5)
    lowest_ratio = 8.83137 / stats.f.ppf(0.975, 16, 42)
    assert found.low == pytest.approx((lowest_ratio - 1) / (lowest_ratio + typical_size - 1), rel=1e-5)
    assert (found.sem**2, found.mdc) == pytest.approx((1.39259, 2.018082 * np.sqrt(2 * 1.39259)), rel=1e-5)


def test_the_mixed_model_matches_nlme_and_its_intervals_lmertest():
    in_r = [(-1.31940054, 0.63609868, 22.067), (-1.38348963, 0.68012952, 25.362), (-2.64118167, 0.73036682, 29.001)]
    for found, (difference, error, degrees) in zip(arms_of(TABLE).differences, in_r, strict=True):
        assert (found.effect.value, found.effect.people) == pytest.approx((difference, 17), rel=1e-6)
        # lmerTest takes the observed information, and we the expected.
        assert found.effect.high - difference == pytest.approx(stats.t.ppf(0.975, degrees) * error, rel=0.005)


def test_with_one_follow_up_it_is_an_analysis_of_covariance():
    (found,) = arms_of(TABLE[TABLE.visit <= "v1"]).differences
    assert (found.effect.value, found.effect.p) == pytest.approx((-1.31212419, 2.0062477e-02), rel=1e-5)


def test_an_arm_may_be_written_once_and_in_any_case():
    written = TABLE.arm.where(TABLE.visit == "v0", "").mask(TABLE.index == 1, "CONTROL ")
    effects = [[each.effect for each in arms_of(table).differences] for table in (TABLE, TABLE.assign(arm=written))]
    assert effects[0] == effects[1]


@pytest.mark.parametrize(
    ("spoiled", "cause"),
    [
        (TABLE[TABLE.visit == "v0"], "no visit after"),
        (TABLE.assign(y=1.0), "cannot be fitted"),
        (TABLE.assign(arm="drug"), "has 1"),
        (TABLE[(TABLE.arm == "drug") | (TABLE.visit == "v0")], "No follow-up has at least 3"),
        (TABLE[TABLE.participant < "P05"], "at least 8 people"),
        (TABLE.assign(arm=TABLE.visit), "changes between the visits"),
    ],
)
def test_a_trial_that_cannot_be_analysed_is_explained(spoiled, cause):
    try:
        found = arms_of(spoiled)
        differences, reason = found.differences, " ".join(found.left_out)
    except Unanswerable as error:
        differences, reason = [], str(error)
    assert (differences, cause in reason) == ([], True)


def test_with_no_effect_findings_are_rare_and_intervals_cover():
    with_finding, covering = [], []
    for seed in range(12):
        study = simulated.study(simulated.measured(seed=seed))
        related = associations(study, simulated.SCALE, ["age", "sex"])
        classes = group_differences(study, study.cohort.labels).differences.found
        for found in (
            related.between.found,
            related.within.found,
            classes,
            compare_arms(study, lay_out_trial(study, None)).differences,
        ):
            assert [each.q for each in found] == pytest.approx(
                stats.false_discovery_control([each.effect.p for each in found])
            )
            with_finding.append(any(each.stands_out for each in found))
            covering += [each.effect.low <= 0 <= each.effect.high for each in found]
    assert np.mean(with_finding) < 0.1
    assert 0.93 < np.mean(covering) < 0.98


def test_a_group_difference_is_cohens_d():
    study = simulated.study(simulated.measured(visits=1))
    found = group_differences(study, study.cohort.labels).differences.found[0]
    cases, controls = (found.outcome.values[study.visits.label == label] for label in (1, 0))
    assert found.effect.value == pytest.approx(stats.ttest_ind(cases, controls).statistic * np.sqrt(2 / 12))
    assert found.effect.p == pytest.approx(stats.ttest_ind(cases, controls).pvalue, abs=0.03)


@pytest.mark.parametrize(
    ("visits", "repeats", "source"), [(3, ["Week0", "week4"], "repeats"), (3, [], "stable pairs"), (1, [], "halves")]
)
def test_each_source_of_reliability_finds_the_true_error(visits, repeats, source):
    study = simulated.study(simulated.measured(200, visits))
    found = pd.DataFrame(reliabilities(study, simulated.SCALE, repeats).found.values())
    assert set(found.source) == {source}
    assert (found.icc.mean(), found["sem"].mean()) == pytest.approx((simulated.TRUE_ICC, 0.6), abs=0.04)


def test_a_constant_measure_is_left_out_by_name():
    made = simulated.measured()
    flat = {place: each.but(values=each.values | {"hnr_db": 0.1}) for place, each in made.measurements.items()}
    found = associations(simulated.study(MeasuredCohort(made.cohort, flat, 0, [])), simulated.SCALE)
    for findings in (found.between, found.within):
        assert len(findings.found) == len(simulated.NAMES) - 1
        assert findings.left_out[0].startswith("Left out: Harmonics to noise.")


def test_a_study_takes_measures_from_any_source():
    cohort = simulated.measured(40).cohort
    totals = pd.Series([visit.scores[simulated.SCALE.name] for visit in cohort.visits])
    steps = -100 * totals + np.random.default_rng(0).normal(0, 300, len(totals))

    class Actigraphy:
        def outcomes(self):
            return [Outcome("measure", "steps", None, "Steps", "a day", steps)]

        def columns(self, places):
            return {"steps": Column(steps, "a day", "From a wristband.")}

        def warnings(self):
            return ["Some bands were not worn."]

        def methods(self):
            return ["Steps were counted at the wrist."]

    answers = answer_all(open_study(cohort, [Actigraphy()]), StudyOptions())
    means = pd.DataFrame({"x": totals, "y": steps}).groupby([visit.participant for visit in cohort.visits]).mean()
    assert answers.associations.between.found[0].effect.value == pytest.approx(means.x.corr(means.y))
    assert "steps" in {each.outcome.name for each in answers.arms.differences}
    report = render_study_report(answers)
    assert ("counted at the wrist" in report, "not worn" in report, "Praat" in report) == (True, True, False)
    table = analysis_table(cohort, [Actigraphy()])
    assert table.rows.steps.tolist() == steps.tolist()
    assert table.dictionary.set_index("column").meaning["steps"] == "From a wristband."
