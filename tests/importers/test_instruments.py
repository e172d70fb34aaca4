"""Items and totals: which columns they are, and what their answers are worth."""

import pytest

import tcc_core
from tcc_core import TccError
from tcc_core.cohorts.known_scales import KNOWN, TABLE
from tcc_core.errors import Question
from tcc_core.importers.own_instruments import read_instruments
from tcc_core.storage import cohort_store
from tests.importers.tables import numbered, one_row, reasons, scores_of, text
from tests.speech import write
from tests.tools import tcc

PHQ = [0, 1, 2, 1, 2, 1, 2, 1, 1]
HAM = [3, 2, 0, 2, 1, 2, 3, 2, 1, 3, 2, 1, 2, 1, 1, 1, 1]
QIDS = [1, 3, 0, 2, 2, 0, 1, 0, 2, 1, 2, 0, 3, 1, 2, 1]


def test_the_table_gives_each_instruments_published_range():
    ranges = {name: (len(each.items), each.scale.highest, each.scale.cutoff) for name, each in KNOWN.items()}
    assert ranges == {
        "PHQ-9": (9, 27, 10),
        "PHQ-8": (8, 24, 10),
        "MADRS": (10, 60, 20),
        "HAM-D 17": (17, 52, 17),
        "BDI-II": (21, 63, 20),
        "QIDS-SR": (16, 27, 11),
        "CES-D": (20, 60, 16),
        "EPDS": (10, 30, 13),
        "PHQ-2": (2, 6, 3),
        "GAD-7": (7, 21, 10),
        "CES-D 10": (10, 30, 10),
        "QIDS-C": (16, 27, 11),
        "MADRS-S": (9, 54, None),
        "HAM-D 21": (21, 63, None),
        "HAM-D 24": (0, 75, None),
    }
    assert read_instruments(TABLE) == list(KNOWN.values())


@pytest.mark.parametrize(
    ("case", "scores"),
    [
        ("item-as-total", [{"PHQ-9": 20, "HAM-D 17": 34, "QIDS-SR": 18}, {"PHQ-9": 4, "HAM-D 17": 9, "QIDS-SR": 6}]),
        ("ham17-name", [{"HAM-D 17": 22}, {"HAM-D 17": 6}]),
        ("names-of-german", [{"BDI-II": 30}, {"BDI-II": 8}]),
        ("names-of-kobo", [{"PHQ-9": 11}, {"PHQ-9": 2}]),
        ("names-of-limesurvey", [{"PHQ-9": 11}, {"PHQ-9": 2}]),
        ("names-of-openclinica", [{"MADRS": total} for total in (30, 12, 28, 20)]),
        ("cdisc-row-per-item", [{"PHQ-9": 11}]),
    ],
)
def test_the_cases(case, scores, read):
    assert scores_of(read(case)) == scores


@pytest.mark.parametrize(
    ("cells", "scores"),
    [
        (numbered("hamd_{}", [*HAM, 2, 3, 1, 0]), {"HAM-D 17": 28}),
        (numbered("hamd_{}", [*HAM, 2, 3, 1, 0]) | {"hamd_total": 34}, {"HAM-D 17": 28, "HAM-D 21": 34}),
        (numbered("hamd21_{}", [*HAM, 2, 3, 1, 0]), {"HAM-D 17": 28, "HAM-D 21": 34}),
        (numbered("HAMD1{:02}", [*HAM, 28]), {"HAM-D 17": 28}),
        (numbered("hamd_{}", HAM[:15]) | {"hamd_16a": "", "hamd_16b": 1, "hamd_17": 1}, {"HAM-D 17": 28}),
        (numbered("hamd_{}", [*HAM[:15], 3, 1]), {"HAM-D 17": 27}),
        (numbered("hamd_{}", [*HAM[:15], 3, 1]) | {"hamd_total": 30}, {"HAM-D 17": 27}),
        (numbered("hamd_{}", [*HAM[:3], 4, *HAM[4:]]), {}),
        ({"hamd_3": 1, "hamd_17": 22}, {"HAM-D 17": 22}),
        ({"hamd17": 22, "hamd21": 25, "hama_total": 30}, {"HAM-D 17": 22, "HAM-D 21": 25}),
        (numbered("qids_{}", QIDS), {"QIDS-SR": 16}),
        (numbered("qids_c16_{}", [*QIDS[:5], "", 1, "", *QIDS[8:]]), {"QIDS-C": 16}),
        (numbered("phq8_{}", [*PHQ[:8], 3]), {"PHQ-8": 10}),
        (numbered("phq8_{}", [*PHQ[:8], "Very difficult"]), {"PHQ-8": 10}),
        (numbered("phq_{}", PHQ) | {"phq8_total": 10}, {"PHQ-9": 11, "PHQ-8": 10}),
        (numbered("phq2_{}", PHQ[:2]) | numbered("phq9_{}", PHQ[2:], first=3), {"PHQ-9": 11, "PHQ-2": 1}),
        (numbered("hamd_{}", [*HAM, 2, 3, 1, 0, 1, 1, 1]) | {"hamd_total": 37}, {"HAM-D 17": 28, "HAM-D 24": 37}),
        ({f"epds_{n}{'r' * (n not in (1, 2, 4))}": int(n > 1) for n in range(1, 11)}, {"EPDS": 9}),
        ({"phq9_severity": 2, "phq9_total": 11}, {"PHQ-9": 11}),
        (numbered("phq9_{}", PHQ, first=0), {"PHQ-9": 11}),
        (numbered("phq9_{}", ["", *PHQ], first=0), {"PHQ-9": 11}),
        (numbered("phq9{}", [*PHQ, 3]), {"PHQ-9": 11}),
        (numbered("PHQ{:02}", PHQ) | {"PHQ9": 11}, {"PHQ-9": 11}),
        (numbered("q{}_phq9", PHQ), {"PHQ-9": 11}),
        (numbered("phq{}_score", PHQ), {"PHQ-9": 11}),
        (numbered("PHQ9_{}", PHQ) | numbered("PHQ9_DO_{}", range(1, 10)), {"PHQ-9": 11}),
        ({f"phq_1{letter}": value for letter, value in zip("abcdefghi", PHQ, strict=True)}, {"PHQ-9": 11}),
        (numbered("phq9_{}", [*PHQ[:8], "ASKU"]), {"PHQ-9": 11.25}),
        (numbered("phq9_{}", [*PHQ[:8], "Not asked (NASK)"]), {"PHQ-9": 11.25}),
        ({"phq9_total": 12, "phq9_severity": "moderate", "phq_9": 1, "phq15": 20}, {"PHQ-9": 12}),
        ({"phq2": 5, "phq9": 12}, {"PHQ-9": 12, "PHQ-2": 5}),
        ({"phq9_9": 2, "madrs_10": 3, "bdi_total": 30, "bdi_somatic": 12}, {"BDI-II": 30}),
        (numbered("bdi_{}", [0, *[1] * 14, "2b", 1, "1a", 1, 1, 1]), {"BDI-II": 21}),
        (numbered("epds_{}", ["Not at all (3)", 0, 2, 2, 1, 1, 1, 1, 1, 1]), {"EPDS": 13}),
        (
            numbered("epds_{}", ["Not at all", 0, "Yes, some of the time", 2, 1, 1, 1, 1, 1, "Hardly ever"]),
            {"EPDS": 13},
        ),
        (numbered("phq9_{}", ["1 - Not at all", *["2 - Several days"] * 8]), {"PHQ-9": 8}),
        (numbered("phq9_{}", [value + 1 for value in PHQ]) | {"phq9_total": 11}, {"PHQ-9": 11}),
        (numbered("cesd_{}", [0] * 20) | {"cesd_total": 12}, {"CES-D": 12}),
    ],
    ids=lambda value: "-".join(list(value)[:1] + list(value)[-1:]),
)
def test_what_its_structure_settles_needs_no_question(cells, scores, read):
    assert scores_of(read(one_row(**cells))) == [scores]


WITHOUT_9 = {name: value for name, value in numbered("bdi_{}", [0, *[2] * 20]).items() if name != "bdi_9"}


@pytest.mark.parametrize(
    ("cells", "flag", "scores"),
    [
        (WITHOUT_9, "--omitted-items", {"BDI-II": 39.9}),
        (numbered("phq9_{}", PHQ[:8]), "--omitted-items", {"PHQ-9": 11.25}),
        (numbered("madrs_{}", PHQ), "--omitted-items", {"MADRS": 12.22}),
        (numbered("phq9_{}", [*PHQ, 3], first=0), "--items", {"PHQ-9": 11}),
        (numbered("cesd_{}", [0] * 10), "--reverse", {"CES-D 10": 6}),
        (numbered("cesd_r_{}", [0] * 20), "--items", None),
        (numbered("hamd_{}", HAM[:7]), "--items", {}),
        ({"phq9_severity": 3}, "--scale", {}),
        (numbered("phq8_{}", ["0 to 1 days", *["2 to 6 days"] * 7]), "--answer", None),
        (numbered("epds_{}", [3, 3, 0, 3, 0, 0, 0, 0, 0, 0]), "--reverse", {"EPDS": 30}),
        (numbered("bdi_{}", [0, *[1] * 14, 6, *[1] * 5]) | {"bdi_total": 25}, "--answer", None),
        ({"BDI Punktzahl": 30}, "--scale", {"BDI-II": 30}),
        ({f"madrs_sign_{letter * 2}": int(letter > "a") for letter in "abcdefghjk"}, "--scale", {"MADRS": 9}),
    ],
)
def test_what_it_leaves_open_is_asked_with_a_proposal(cells, flag, scores, read):
    with pytest.raises(Question, match=flag) as asked:
        read(one_row(**cells))
    if scores is not None:
        assert scores_of(read(one_row(**cells), **asked.value.choices[0].options)) == [scores]


def test_a_run_that_fits_nothing_is_pointed_out_beside_a_scale_that_does(read):
    cohort = read(one_row(phq9=12, **WITHOUT_9))
    assert scores_of(cohort) == [{"PHQ-9": 12}]
    assert "lack item 9 of the BDI-II" in cohort.summary()["assumed"][0]


def test_a_total_that_most_rows_items_contradict_is_asked_about(read):
    table = text([["id", *numbered("phq9_{}", PHQ), "phq9_total"], *([name, *PHQ, 13] for name in "abc")])
    with pytest.raises(Question, match="not what the PHQ-9 items add up to") as asked:
        read(table)
    assert [read(table, **choice.options).visits[0].scores["PHQ-9"] for choice in asked.value.choices] == [11, 13]


def test_codes_from_1_are_each_scales_own_and_are_remembered(tmp_path):
    def table(visit, phq, madrs):
        return write(
            tmp_path / "t.csv", one_row(visit=visit, **numbered("phq9_{}", phq), **numbered("madrs_{}", madrs))
        )

    tcc("import", table("pre", [value + 1 for value in PHQ], [0, *[3] * 9]), "--name", "c", "--items-from", 1)
    tcc("import", table("post", [1] * 9, [1] * 10), "--name", "c", "--add")
    assert scores_of(cohort_store.load("c")) == [{"PHQ-9": 11, "MADRS": 27}, {"PHQ-9": 0, "MADRS": 10}]


def test_a_short_ces_d_has_its_own_cut_off(read):
    cohort = read(one_row(**numbered("cesd_{}", [0, 0, 0, 0, 0, 3, 3, 0, 3, 3]), cesd_total=12))
    assert (cohort.labels.positive, cohort.label_of(cohort.visits[0])) == ("CES-D 10 ≥ 10", 1)


def test_the_bdis_seven_answers_stored_as_0_to_6_are_never_added_as_they_stand(read):
    rows = [["id", *numbered("bdi_{}", range(21))], *([name, *[0] * 15, code, *[0] * 5] for name, code in ("a2", "b5"))]
    with pytest.raises(Question, match="“bdi_16” runs to 3"):
        read(text(rows))
    assert scores_of(read(text(rows), answers={"bdi_16:2": 1, "bdi_16:5": 3})) == [{"BDI-II": 1}, {"BDI-II": 3}]


@pytest.mark.parametrize(
    ("case", "answers"),
    [
        ("answers-in-codes", "A1|A2|A3"),
        ("answers-in-spanish", "ningún día|PHQ-9:Varios días|Más de la mitad de los días"),
    ],
)
def test_answers_are_mapped_once_and_remembered(case, answers, tmp_path):
    rows = [
        line.rpartition(",")[0]
        for line in (TABLE.parents[2] / f"tests/cases/{case}.csv").read_text("utf-8").splitlines()
    ]
    table = write(tmp_path / "t.csv", "\n".join(rows[:2]))
    assert "--answer" in tcc("import", table, "--name", "c", status=1).err
    tcc("import", table, "--name", "c", *(f"--answer={each}={value}" for value, each in enumerate(answers.split("|"))))
    write(table, "\n".join(rows))
    tcc("import", "--name", "c", "--add")
    assert scores_of(cohort_store.load("c")) == [{"PHQ-9": 11}, {"PHQ-9": 2}]


OWN = """Instrument;Cutoff;Items;Lowest;Highest;Rule;Answers;Missing
GDS-5;2;2 to 5;0;1;;No=0|Yes=1;9
;;1;0;1;reversed;Yes=0|No=1;9
"""


def test_a_user_defines_an_instrument_in_a_table_like_ours(tmp_path):
    table = write(tmp_path / "t.csv", one_row(**numbered("gds5_{}", ["no", "Yes", "Yes", "No", 9])))
    cohort = tcc_core.import_cohort(table, name="c", instruments=write(tmp_path / "own/i.csv", OWN))
    assert (list(cohort.visits["GDS-5"]), cohort.to_dict()["positive_label"]) == ([3.75], "GDS-5 ≥ 2")
    assert tcc("import", table, "--name", "c", "--add", "--json").json["changes"] == []


@pytest.mark.parametrize(
    ("wrong", "right", "cause"),
    [
        ("2 to 5", "3 to 5", "no gap"),
        ("reversed", "backwards", "not a rule"),
        ("Yes=1", "Yes", "Never=0"),
        (";2;", ";9;", "cut-off"),
        ("Rule", "Reverse", "none of"),
    ],
)
def test_a_faulty_definition_is_refused_with_its_cause(wrong, right, cause):
    with pytest.raises(TccError, match=cause):
        read_instruments(("i.csv", OWN.replace(wrong, right).encode()))


def test_the_user_says_which_is_the_main_scale(read):
    table = "id,visit,phq9,madrs,gad7\n1,pre,12,30,4\n1,post,3,12,2\n"
    assert read(table).assumed == {
        "The PHQ-9 is taken for the study's main scale, and not the MADRS.": "--main-scale NAME"
    }
    chosen = read(table, main_scale="madrs")
    assert (chosen.labels.positive, chosen.assumed) == ("MADRS ≥ 20", {})
    with pytest.raises(Question, match="far more of the MADRS"):
        read("id,visit,phq9,madrs\n1,v1,12,30\n1,v2,,12\n1,v3,,11\n")


def test_the_phqs_words_belong_to_no_other_instrument(read):
    cohort = read(one_row(**numbered("madrs_{}", ["Not at all", *[0] * 9])))
    assert (scores_of(cohort), "“Not at all”" in reasons(cohort)) == ([{}], True)
