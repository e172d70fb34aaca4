"""The page, the report and the command give one list of answers, and what they hand out says what it is."""

import io

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from streamlit.testing.v1 import AppTest

from tcc_core.reporting import exports, style
from tcc_core.reporting.study import arms, associations, section, sections
from tcc_core.reporting.study.report import study_methods
from tcc_core.study.questions import StudyAnswers, StudyOptions
from tcc_ui.text import plain
from tests.study import hostile, reference, simulated
from tests.study.hostile import Trouble
from tests.tools import ROOT, tcc

TABS = {section.REPEATABLE: section.CHANGE}


def methods_of(answers):
    return study_methods(answers, sections.all_sections(answers).values())


@pytest.mark.parametrize("named", [[], ["--run", "made"]])
def test_page_report_and_command_agree(tmp_path, named):
    simulated.keep(simulated.measured(30))
    options = ["--adjust", "sex", "--adjust", "visit", "--measure", "age", *named]
    said = tcc("study", "made", *options, "--json", "-o", tmp_path / "r.html").json["answers"]
    questions = [section.SEVERITY, section.REPEATABLE, section.ARMS, section.HOW_SEVERE, section.ATTRIBUTION]
    assert list(said) == [*questions[:4], f"{section.ATTRIBUTION} (made)"]
    assert not any("cannot be answered" in sentence for own in said.values() for sentence in own)

    report = BeautifulSoup((tmp_path / "r.html").read_text("utf-8").partition("<body>")[2], "html.parser")
    assert [heading.text for heading in report("h2")] == [*questions, "Methods"]
    printed = " ".join(tcc("study", "made", *options).out.split())
    for question, sentences in zip(questions, said.values(), strict=True):
        assert [each.text for each in report.find("h2", string=question).find_next_siblings("p")][
            : len(sentences)
        ] == sentences
        assert " ".join([question, *sentences]) in printed
        page = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120).switch_page("pages/Study.py")
        choices = {"adjust": ["sex", "visit"], "measure": ["age"], "runs": named[1:]}
        for name, value in {
            "question": TABS.get(question, question),
            **{f"study-{name}-made": each for name, each in choices.items()},
        }.items():
            page.session_state[name] = value
        shown = "\n\n".join(each.value for each in [*page.run().markdown, *page.caption])
        assert [sentence for sentence in sentences if plain(sentence) not in shown] == []


def test_the_methods_describe_only_what_was_run():
    table = hostile.table(Trouble(), 40, 0)
    claims = [
        "Pearson",
        "repeated-measures correlation",
        "intraclass",
        "mixed model",
        "Analysis of cov",
        "Hochberg",
        "ridge",
    ]

    def claimed(rows):
        methods = methods_of(StudyAnswers(hostile.study(rows), StudyOptions()))
        return [claim for claim in claims if claim in methods]

    assert claimed(table) == [*claims[:4], "Hochberg"]
    assert claimed(table[table.visit == "week0"]) == ["Pearson", "Hochberg"]
    assert claimed(table[table.visit < "week2"].drop(columns=["MADRS", "Second", "Third"]))[0] == "Analysis of cov"
    assert claimed(table[table.participant < "P0005"]) == []


def test_tables_and_figures_name_the_scale_and_the_adjustment():
    answers = StudyAnswers(hostile.study(hostile.table(Trouble(), 30, 0)), StudyOptions("Second", ["sex", "visit"]))
    found = sections.of_associations(answers)
    saved = pd.read_csv(io.BytesIO(exports.to_csv(found.table, found.subject.about())))
    assert (set(saved.scale), set(saved.adjusted_for)) == ({"Second"}, {"sex, visit"})
    assert found.subject.file_name() == "made-associations-Second-adjusted-for-sex-visit"

    figures = [picture.figure for each in sections.all_sections(answers).values() for picture in each.pictures()]
    names = [style.config(figure)["toImageButtonOptions"]["filename"] for figure in figures]
    assert (len(set(names)), names[0]) == (len(names), found.subject.file_name())
    assert figures[0].layout.title.text == "made, Second, adjusted for sex, visit"


def test_a_picture_shows_the_points_behind_its_adjusted_figure():
    table = hostile.table(Trouble(practice=1, dropout=0.2, sexes_apart=True), 40, 0, link=0.5)
    study = hostile.study(table)
    answers, outcome = StudyAnswers(study, StudyOptions(adjust=["sex", "visit"])), study.measures[0]
    found = answers.associations
    for draw, findings in ((associations.between, found.between), (associations.within, found.within)):
        points = draw(study, found, outcome).data[0]
        assert np.corrcoef(points.x, points.y)[0, 1] == pytest.approx(findings.of(outcome).effect.value)

    study = hostile.study(table.drop(columns=["MADRS", "Second", "Third"]))
    found, outcome = StudyAnswers(study, StudyOptions(adjust=["sex"])).associations, study.measures[0]
    assert "“drug” minus “placebo”" in associations.forest(study, found).figure.layout.xaxis.title.text
    negative, positive = (box.y for box in associations.by_class(study, found, outcome).data)
    spread = np.sqrt((negative.var() * len(negative) + positive.var() * len(positive)) / (40 - 3))
    assert (positive.mean() - negative.mean()) / spread == pytest.approx(found.differences.of(outcome).effect.value)


def test_an_arm_has_one_colour_in_every_figure():
    study = hostile.study(reference.table().rename(columns={"pitch": "m0"}))
    found = StudyAnswers(study, StudyOptions()).arms
    colours = {line.name: line.line.color for line in arms.over_time(study, found, study.measures[0]).figure.data}
    assert len(set(colours.values())) == 3
    for visit in arms.compared_visits(found):
        drawn = {trace.name: trace.marker.color for trace in arms.forest(study, found, visit).figure.data}
        assert drawn == {arm: colours[arm] for arm in ("high", "low")}
