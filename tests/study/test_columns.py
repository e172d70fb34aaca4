"""Any column as a measure, or to adjust for, however it was typed."""

import numpy as np
import pandas as pd
import pytest

import tcc_core
from tcc_core.cohorts.column_reading import ColumnReader
from tcc_core.cohorts.covariates import read_covariate
from tests.study import reference
from tests.study.tables import arms_of, store, studied, words
from tests.tools import tcc

TABLE = reference.table()
TABLE = TABLE[TABLE.participant < "P45"].assign(
    steps=lambda rows: (40 * rows.pitch * (1 + rows.dose / 10) - 4400).round()
)
TABLE["steps"] = TABLE.steps.abs().astype(int).mask(TABLE.index % 9 == 0, 400 + TABLE.age)


def numbers(said):
    """Every estimate and p-value."""
    of_associations = [row[name] for row in said["associations"] for name in ("between", "within", "between_q")]
    return of_associations + [row[name] for row in said["arms"] for name in ("difference", "p")]


def same(first, second):
    return numbers(first) == pytest.approx(numbers(second), rel=1e-5) and len(numbers(first)) > 15


def test_an_own_column_has_the_keys_of_a_voice_measure_and_no_praat_in_its_methods(tmp_path):
    said = studied(TABLE, tmp_path, "--measure", "STEPS", "--measure", "steps", "-o", tmp_path / "r.html")
    assert [(row["measure"], row["task"]) for row in said["associations"]] == [("steps", None)]
    means = TABLE.groupby("participant")[["madrs", "steps"]].mean()
    assert said["associations"][0]["between"] == pytest.approx(means.madrs.corr(means.steps))
    assert len(arms_of(said, "steps")) == 8
    assert tcc_core.study_cohort("trial", measure="steps").to_dict() == said
    methods = (tmp_path / "r.html").read_text("utf-8").rpartition("<h2>Methods")[2]
    assert ("as measures: steps" in methods, "Praat" in methods, "held to 5%" in methods) == (True, False, False)


@pytest.mark.parametrize("mark", [" ", "'", ",", "."])
def test_thousands_are_read_or_asked_about(tmp_path, mark):
    clean = studied(TABLE, tmp_path, "--measure", "steps")
    store(TABLE.assign(steps=TABLE.steps.map(lambda steps: f"{steps:,}".replace(",", mark))), tmp_path)
    options = ["--measure", "steps", "--json"]
    if mark in ",.":
        assert '--read "steps=thousands"' in " ".join(tcc("study", "trial", *options, status=1).err.split())
        options += ["--read", "steps=thousands"]
    assert same(tcc("study", "trial", *options).json, clean)


def test_decimal_commas_and_missing_values_as_people_type_them(tmp_path):
    gaps = TABLE.index % 11 == 3
    clean = studied(TABLE.assign(pitch=TABLE.pitch.mask(gaps)), tmp_path, "--measure", "pitch", "--adjust", "dose")
    for missing in ("NA", "n/a", ".", "not done", "999", "-99"):
        store(
            TABLE.assign(pitch=TABLE.pitch.astype(str).str.replace(".", ",").mask(gaps, missing)),
            tmp_path,
            sep=";",
            decimal=",",
        )
        said = tcc("study", "trial", "--measure", "pitch", "--adjust", "dose", "--json").json
        assert same(said, clean)
        assert any("taken for a missing value" in each for each in said["assumed"]) == missing.endswith("9")
    real = tcc("study", "trial", "--measure", "pitch", "--adjust", "dose", "--read", "pitch=-99-real", "--json").json
    assert (same(real, clean), real["assumed"]) == (False, [])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--measure", "device"], "where a number should be"),
        (["--measure", "slip"], "holds “<5” where"),
        (["--adjust", "slip"], "holds “<5” where"),
        (["--measure", "step"], "no column “step”"),
        (["--adjust", "ward"], "only one value"),
        (["--adjust", "bed"], "too many for 45 people"),
        (["--adjust", "dose", "--read", "dose=words"], "cannot be read as"),
        (["--adjust", "dose", "--read", "groups"], "COLUMN=HOW"),
    ],
)
def test_a_column_that_cannot_serve_is_refused_with_the_cause(tmp_path, options, cause):
    slip = TABLE.dose.astype(str).mask(TABLE.index == 7, "<5")
    store(TABLE.assign(slip=slip, ward="north", bed="b" + TABLE.participant.str[1:]), tmp_path)
    assert cause in " ".join(tcc("study", "trial", *options, status=1).err.split())


def test_codes_are_groups_and_spellings_are_one_group(tmp_path):
    options = "--measure", "pitch", "--adjust", "device"
    clean = studied(TABLE, tmp_path, *options)
    assert same(
        studied(
            TABLE.assign(device=TABLE.device.mask(TABLE.index % 2 == 0, TABLE.device.str.lower())), tmp_path, *options
        ),
        clean,
    )
    coded = studied(TABLE.assign(device=TABLE.device.map({"A": 1, "B": 2, "C": 3})), tmp_path, *options)
    assert (same(coded, clean), '--read "device=amounts"' in coded["assumed"][0]) == (True, True)
    assert not same(tcc("study", "trial", *options, "--read", "Device=amounts", "--json").json, clean)


def test_a_column_may_be_written_once_or_only_where_it_applies(tmp_path):
    smoker, sedative = TABLE.age.map(lambda age: "yes" if age % 2 else "no"), np.where(TABLE.dose > 12, "yes", "no")
    options = "--measure", "pitch", "--adjust", "smoker", "--adjust", "sedative"
    clean = studied(TABLE.assign(smoker=smoker, sedative=sedative), tmp_path, *options)
    store(
        TABLE.assign(smoker=smoker.where(TABLE.visit == "week0"), sedative=np.where(TABLE.dose > 12, "yes", "")),
        tmp_path,
    )
    assert "“sedative” is empty at" in " ".join(tcc("study", "trial", *options, status=1).err.split())
    assert same(tcc("study", "trial", *options, "--read", "sedative=empty-none", "--json").json, clean)


def test_visits_without_the_covariate_are_left_out_and_counted(tmp_path):
    gaps, options = (TABLE.index % 7 == 2) & (TABLE.visit != "week0"), ("--measure", "pitch", "--adjust", "dose")
    said = studied(TABLE.assign(dose=TABLE.dose.mask(gaps)), tmp_path, *options)
    assert same(said, studied(TABLE[~gaps], tmp_path, *options))
    assert f"“dose” is not known at {gaps.sum()} visit(s)" in words(said, "Did the arms differ?")


def test_a_plus_and_a_dash_are_groups():
    found = read_covariate("drug", pd.Series(["+", "-", "NA", "+"]), pd.Series(list("abcd")))
    assert found.values.fillna("unknown").tolist() == ["+", "-", "unknown", "+"]


def test_an_item_goes_by_its_name_in_the_table_or_in_the_export(tmp_path):
    items = np.random.default_rng(0).integers(0, 4, (len(TABLE), 9))
    table = TABLE[["participant", "visit", "arm"]].assign(**{f"phq9_{n + 1}": items[:, n] for n in range(9)})
    said = studied(table, tmp_path, "--measure", "phq9_3")
    means = pd.DataFrame({"item": items[:, 2], "total": items.sum(1)}).groupby(table.participant.to_numpy()).mean()
    assert (said["associations"][0]["measure"], len(arms_of(said, "phq9_3"))) == ("phq9_3", 8)
    assert said["associations"][0]["between"] == pytest.approx(means["item"].corr(means.total))
    assert "An item is part of its total" in words(said, "What goes with severity?")
    assert same(tcc("study", "trial", "--measure", "PHQ-9_item_3", "--json").json, said)


def test_another_scale_is_a_measure_and_is_compared_only_once(tmp_path):
    said = studied(
        TABLE.assign(phq9=TABLE.madrs // 3 + TABLE.age % 5), tmp_path, "--scale", "MADRS", "--measure", "phq9"
    )
    assert (said["associations"][0]["between"] > 0.5, len(arms_of(said, "PHQ-9"))) == (True, 8)


def test_a_table_with_a_row_for_each_task_gives_a_measure_for_each(tmp_path):
    by_task = {"reading": TABLE, "vowel": TABLE.assign(pitch=TABLE.steps)}
    both = pd.concat([rows.assign(task=task) for task, rows in by_task.items()]).sample(frac=1, random_state=0)
    said = studied(both, tmp_path, "--measure", "pitch")
    assert "has a value for each task" in " ".join(tcc("study", "trial", "--adjust", "pitch", status=1).err.split())
    for row, (task, rows) in zip(
        sorted(said["associations"], key=lambda row: row["task"]), by_task.items(), strict=True
    ):
        (alone,) = studied(rows, tmp_path, "--measure", "pitch")["associations"]
        assert (row["measure"], row["task"], row["within"]) == ("pitch", task, pytest.approx(alone["within"]))

    store(both.drop(columns="task"), tmp_path)
    assert "only the first was kept" in " ".join(tcc("study", "trial", "--measure", "pitch", status=1).err.split())


@pytest.mark.parametrize("typed", ["yes or empty", "an unticked box", "before the baseline too", "when it changes"])
def test_what_is_asked_at_the_start_adjusts_the_arms(tmp_path, typed):
    takes, is_first = TABLE.age % 2, TABLE.visit == "week0"
    clean, table, read = studied(TABLE.assign(drug=takes), tmp_path, "--adjust", "drug"), TABLE, []
    if typed == "yes or empty":
        table, read = TABLE.assign(drug=np.where(takes & is_first, "yes", "")), ["--read", "drug=empty-none"]
    elif typed == "an unticked box":
        table = TABLE.assign(drug=takes * is_first)
    elif typed == "before the baseline too":
        screening = TABLE[is_first].assign(visit="screening", drug=lambda rows: rows.age % 3 // 2)
        table = pd.concat([screening, TABLE.assign(drug=takes.where(is_first))])
    else:
        is_written = is_first | (TABLE.index % 5 == 0)
        takes = takes.mask(TABLE.index % 5 == 0, 1).where(is_written).groupby(TABLE.participant).ffill()
        clean = studied(TABLE.assign(drug=takes), tmp_path, "--adjust", "drug")
        table, read = TABLE.assign(drug=takes.where(is_written)), ["--read", "drug=empty-unchanged"]
    assert same(studied(table, tmp_path, "--adjust", "drug", *read), clean)
    assert not same(tcc("study", "trial", "--json").json, clean)


@pytest.mark.parametrize(
    ("option", "values", "code"),
    [
        ("--measure", 700 + TABLE.pitch, 999),
        ("--measure", TABLE.steps, 999),
        ("--adjust", TABLE.age % 2, 9),
        ("--adjust", TABLE.device, -99),
        ("--adjust", TABLE.device, "Not asked"),
        ("--measure", TABLE.pitch, "--undefined--"),
    ],
)
def test_a_code_is_missing_however_near_the_real_values_it_lies(tmp_path, option, values, code):
    gaps, options = TABLE.index % 8 == 1, [option, "own"]
    clean = studied(TABLE.assign(own=values.mask(gaps)), tmp_path, *options)
    assert same(studied(TABLE.assign(own=values.astype(object).mask(gaps, code)), tmp_path, *options), clean)


def test_a_stated_reading_is_followed_or_said_to_change_nothing(tmp_path):
    is_one = TABLE.index == 4
    clean = studied(TABLE.assign(steps=TABLE.steps.mask(is_one)), tmp_path, "--measure", "steps")
    store(TABLE.assign(steps=TABLE.steps.mask(is_one, 999)), tmp_path)
    said = tcc(
        "study", "trial", "--measure", "steps", "--read", "steps=999-missing", "--read", "steps=groups", "--json"
    )
    assert (same(said.json, clean), "as groups changed nothing" in said.err) == (True, True)


def test_a_unit_that_every_cell_has_is_no_word(tmp_path):
    options = "--measure", "pitch", "--adjust", "dose"
    typed = TABLE.assign(pitch=TABLE.pitch.map("{} Hz".format), dose=TABLE.dose.map("{}%".format))
    assert same(studied(typed, tmp_path, *options), studied(TABLE, tmp_path, *options))


def test_tasks_that_came_in_separate_tables_are_not_pooled_in_silence(tmp_path):
    def add(rows):
        rows.to_csv(tmp_path / "more.csv", index=False)
        tcc("import", tmp_path / "more.csv", "--name", "trial", "--add", "--prefer", "source")
        return " ".join(tcc("study", "trial", "--measure", "pitch", "--json").json["warnings"])

    first, later = TABLE[TABLE.visit == "week0"].assign(task="reading"), TABLE[TABLE.visit != "week0"]
    assert studied(first, tmp_path, "--measure", "pitch")["warnings"] == []
    assert "different tasks (reading, vowel)" in add(later.assign(task="vowel"))
    both = pd.concat([later.assign(task="reading", pitch=later.steps), later.assign(task="vowel")])
    assert "At 45 visit(s), “pitch” has a value from a table that did not tell the tasks apart" in add(both)


def test_people_and_visits_that_are_not_compared_are_accounted_for(tmp_path):
    wide = TABLE.assign(arm=TABLE.arm.mask(TABLE.participant == "P01", "-99"))
    wide = wide.pivot(index=["participant", "arm"], columns="visit", values="madrs").add_prefix("madrs_").reset_index()
    said = studied(wide, tmp_path, "-o", tmp_path / "r.html")
    assert f"45 participants and {len(TABLE)} visits" in (tmp_path / "r.html").read_text("utf-8")
    stayed = TABLE[(TABLE.visit != "week0") & (TABLE.participant != "P01")].participant.nunique()
    assert f"not compared: 1 with no arm, {44 - stayed} with no follow-up" in words(said, "Did the arms differ?")

    days = pd.to_timedelta(7 * TABLE.visit.str[-1].astype(int) + TABLE.participant.str[1].astype(int), "D")
    dated = TABLE.drop(columns="visit").assign(date=pd.Timestamp("2024-01-01") + days)
    said = studied(dated, tmp_path)
    assert (said["arms"], "named by their dates" in words(said, "Did the arms differ?")) == ([], True)


def read(values, *stated):
    """As a measure: the values that are left, and the doubts that stop a command."""
    reader = ColumnReader("x", pd.Series(values).astype(str), stated)
    left = sorted(reader.amounts().dropna().unique())
    return left, [doubt.about for doubt in reader.doubts if doubt.needs_answer and not doubt.is_stated]


@pytest.mark.parametrize("real", [[97, 98, 99], [3, 6, 9], list(range(11)), list(range(60, 101)), [-3, -2, -1, 0, 1]])
def test_a_number_that_goes_on_with_the_others_is_no_code(real):
    assert read(real * 5) == (real, [])


def test_each_code_is_settled_by_itself():
    rating, wide = list(range(1, 8)), list(range(64))
    assert read([*rating, 9] * 5)[1] == ["9"]
    assert read([*rating, 9] * 5, "9-missing") == (rating, [])
    assert read([*wide, 88, 99] * 5, "88-missing") == (wide, [])
    assert read([-1, 0, 1, 2, 999] * 5)[1] == ["-1"]
    assert read([-1, 0, 1, 2, 999] * 5, "-1-real") == ([-1, 0, 1, 2], [])
    assert read([0, *rating], "0-missing") == (rating, [])
    assert read(["10 mg", "20 mg", "0", "999"]) == ([0, 10, 20], [])


def test_codes_for_sex_and_arm(tmp_path):
    options, is_unknown = ("--measure", "pitch", "--repeat", "week0", "--repeat", "week1"), TABLE.participant < "P04"
    clean = studied(TABLE.assign(sex=TABLE.sex.mask(is_unknown)), tmp_path, *options)
    sex, arm = TABLE.sex.map({"f": 1, "m": 2}).mask(is_unknown, 9), TABLE.arm.map({"placebo": 0, "high": -1, "low": 1})
    coded = studied(TABLE.assign(sex=sex, arm=arm), tmp_path, *options, "--control", "0")
    assert (same(coded, clean), coded["reliability"]) == (True, clean["reliability"])
    assert coded["assumed"][0].startswith("In “sex”, 9 is taken for a missing value")


def test_a_drug_that_is_written_only_where_it_was_taken_is_asked_about(tmp_path):
    drug = (TABLE.age % 2).map({0: "lorazepam", 1: "zolpidem"}).where(TABLE.dose > 12)
    options = "--measure", "pitch", "--adjust", "drug"
    clean = studied(TABLE.assign(drug=drug.fillna("none")), tmp_path, *options)
    store(TABLE.assign(drug=drug), tmp_path)
    assert "What does that mean?" in " ".join(tcc("study", "trial", *options, status=1).err.split())
    assert same(tcc("study", "trial", *options, "--read", "drug=empty-none", "--json").json, clean)
    unknown = tcc("study", "trial", *options, "--read", "drug=empty-unknown", "--json").json
    assert f"not known at {drug.isna().sum()} visit(s)" in words(unknown, "What goes with severity?")


def test_a_drug_that_was_washed_out_counts_as_it_was_at_screening(tmp_path):
    screening = TABLE[TABLE.visit == "week0"].assign(visit="screening", drug=lambda rows: rows.age % 2)
    said = studied(pd.concat([screening, TABLE.assign(drug=0)]), tmp_path, "--adjust", "drug")
    assert "adjusted for drug at screening" in words(said, "Did the arms differ?")
    assert same(said, studied(TABLE.assign(drug=TABLE.age % 2), tmp_path, "--adjust", "drug"))


def test_numbers_in_any_style_are_read_rightly_or_asked_about():
    rng, asked = np.random.default_rng(0), 0
    for _ in range(400):
        thousands, decimal = [("", "."), ("", ","), (",", "."), (".", ","), (" ", ","), ("'", ".")][rng.integers(6)]
        digits, middle = rng.integers(5), 10 ** rng.uniform(0, 3.1)
        values = np.round(middle * rng.lognormal(0, 1, 60), digits)
        marks = str.maketrans({",": thousands, ".": decimal})
        texts = pd.Series([f"{value:,.{digits}f}".translate(marks) for value in values])
        real = [f"{value:g}-real" for value in values]
        reader = ColumnReader("x", texts, real)
        found = reader.amounts()
        if any(doubt.about == "marks" for doubt in reader.doubts):
            asked += 1
            found = ColumnReader("x", texts, [*real, "decimals" if digits else "thousands"]).amounts()
        assert found.tolist() == pytest.approx(values), texts.tolist()
    assert 0 < asked < 80
