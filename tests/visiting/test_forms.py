"""Pasted questionnaires and REDCap dictionaries. The questions are invented."""

import csv
import io
import random

import pytest

from tcc_core.cohorts.known_scales import KNOWN
from tcc_core.errors import Question, TccError
from tcc_core.records.instruments import Instrument
from tcc_core.records.scales import Scale
from tcc_core.storage import cohort_store
from tcc_core.visiting import forms
from tcc_core.visiting.dictionaries import read_dictionary
from tests.speech import write
from tests.tools import tcc
from tests.visiting import made
from tests.visiting.made import Tab, form_text

PHQ = KNOWN["PHQ-9"]


def scores(form):
    return [[option.score for option in item.options] for item in form.items]


def own_answers(instrument, first_code=0, backwards=()):
    """Each item with answers of its own."""
    lines = []
    for number, item in enumerate(instrument.items, 1):
        values = range(int(item.lowest), int(item.highest) + 1)
        answers = [f"{value + first_code} = Answer {number}.{value}" for value in values]
        lines += [f"{number}. Question", *(reversed(answers) if number in backwards else answers)]
    return "\n".join(lines)


@pytest.mark.parametrize(
    "text",
    [
        form_text(),
        form_text(first_code=1),
        form_text().replace("\n", "\r\n\r\n  ").replace(" = ", "="),
        form_text().translate(str.maketrans("0123", "٠١٢٣")).replace("\n", "\n\u200f"),
    ],
)
def test_untidy_text_scores_as_tidy_text_does(text):
    form = forms.read_form(PHQ, text)
    assert (scores(form), form.self_harm) == ([[0, 1, 2, 3]] * 9, [9])
    assert forms.read_form(PHQ, forms.text_of(form)) == form


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("PHQ-9", form_text(8), "has 9 items"),
        ("PHQ-8", form_text(9), "has 8 items"),
        ("PHQ-9", f"A heading\n{form_text()}", "text has 10 questions"),
        ("PHQ-9", form_text(answers=made.ANSWERS[:3]), "scored from 0 to 3"),
        ("PHQ-9", form_text(answers=[*made.ANSWERS, "Rather not say"]), "99 if it stands for no answer"),
        ("PHQ-9", form_text(answers=["Nearly every day", "b", "c", "Not at all"]), "“Nearly every day” scores 3"),
        ("PHQ-9", form_text(answers=["a", "b", "b", "c"]), "same answer twice"),
        ("PHQ-9", own_answers(PHQ).replace("1. Q", "2. Q", 1), "Question 2 stands in place 1"),
        ("PHQ-9", form_text() + "\nOne more?", "has no answers below it"),
        ("PHQ-9", "0 = Never\n" + form_text(), "has no question above it"),
        ("PHQ-9", form_text(8) + "\nHow hard?\n0 = a\n1 = b\n2 = c\n3 = d", "a shorter version"),
        ("HAM-D 24", form_text(), "Only the total"),
    ],
)
def test_a_form_that_does_not_fit_is_refused(name, text, cause):
    with pytest.raises(TccError, match=cause):
        forms.read_form(KNOWN[name], text)


def test_items_are_reversed_once_or_the_researcher_is_asked():
    ces_d, epds = KNOWN["CES-D"], KNOWN["EPDS"]
    form = forms.read_form(ces_d, form_text(20))
    assert [number for number, own in enumerate(scores(form), 1) if own == [3, 2, 1, 0]] == [4, 8, 12, 16]
    assert forms.read_form(ces_d, forms.text_of(form)) == form
    printed = forms.read_form(epds, own_answers(epds, backwards=epds.reversed_items))
    assert [own[0] for own in scores(printed)] == [0, 0, 3, 0, 3, 3, 3, 3, 3, 3]
    with pytest.raises(Question, match=r"reverses item\(s\) 3, 5, 6"):
        forms.read_form(epds, own_answers(epds))
    assert scores(forms.read_form(epds, own_answers(epds), reverse=True)) == scores(printed)
    assert [printed.tells_of_self_harm(10, each) for each in printed.items[9].options] == [True, True, True, False]


def test_no_answer_and_a_further_question_are_not_scored():
    form = forms.read_form(PHQ, form_text() + "\n99 = Rather not say\nHow hard?\n1 = Not hard\n2 = Hard")
    made.start(tasks=[], questionnaires=[form])
    Tab().whole_visit("P1", answers=[2] * 8 + [4, 1])
    visit = made.stored("P1")
    assert (visit.scores, visit.prorated, visit.info) == ({"PHQ-9": 18}, ["PHQ-9"], {"PHQ-9 question 10": "Hard"})


@pytest.mark.parametrize("name", [name for name, each in KNOWN.items() if each.items])
def test_answers_score_as_an_import_of_the_same_codes_does(name, tmp_path):
    instrument, rng = KNOWN[name], random.Random(name)
    form = forms.read_form(instrument, own_answers(instrument, rng.choice([0, 1])), reverse=True)
    made.start(tasks=[], questionnaires=[form])
    tab, columns = Tab(), [f"q{number}x" for number in range(len(instrument.items))]
    rows = [["participant", *columns]]
    for missing in range(3):
        codes = [rng.randint(0, int(item.highest)) for item in instrument.items]
        for place in rng.sample(range(len(codes)), missing):
            codes[place] = None
        tab.hand_over(f"P{missing}", is_new=True).press("agree")
        for code in codes:
            if tab.answer(code).heading == "Please read this":
                tab.press("go-on")
        tab.hand_back()
        while "I have seen this" in tab.text:
            tab.desk("acknowledge")
        rows.append([f"P{missing}", *("" if code is None else str(code) for code in codes)])
    table = write(tmp_path / "t.csv", "\n".join(map(",".join, rows)))
    reverse = ["--reverse", f"{name}={','.join(map(str, instrument.reversed_items))}"] * bool(instrument.reversed_items)
    tcc("import", table, "--name", "sheet", "--items", f"{name}={','.join(columns)}", "--items-from", 0, *reverse)
    collected, imported = (
        [(visit.scores, visit.prorated, visit.scores and visit.items) for visit in cohort_store.load(each).visits]
        for each in ("c", "sheet")
    )
    assert collected[0][0]
    assert collected == imported


def test_yes_and_no_that_are_coded_from_1_are_refused():
    own = Instrument.plain_sum(Scale(name="Mood-3", highest=3), 3)
    with pytest.raises(TccError, match="Put each answer's score"):
        forms.read_form(own, form_text(3, ["Yes", "No"], first_code=1))


def test_depression_gives_the_label_whichever_form_comes_first():
    made.start(
        tasks=[], questionnaires=[forms.read_form(KNOWN["GAD-7"], form_text(7)), forms.read_form(PHQ, form_text())]
    )
    Tab().whole_visit("P1", answers=[0] * 16)
    cohort = cohort_store.load("c")
    assert (cohort.labels.positive, cohort.main_scale.name) == ("PHQ-9 ≥ 10", "PHQ-9")


def test_correcting_a_form_scores_earlier_answers_again():
    wrong, right = (forms.read_form(KNOWN["EPDS"], own_answers(KNOWN["EPDS"]), reverse=each) for each in (False, True))
    made.start(tasks=[], questionnaires=[wrong])
    tab = Tab().whole_visit("P1", answers=[0] * 10).hand_over("P2", is_new=True)
    tab.press("agree")
    tab.answer(*[0] * 6)
    made.change(questionnaires=[right])
    tab.press()
    tab.answer(*[0] * 4).hand_back()
    assert [(each.scores, each.corrected) for each in cohort_store.load("c").visits] == [({"EPDS": 21}, [])] * 2
    assert ("Participant P1" in tab.text, "Participant P2" in tab.text) == (True, True)


def test_answers_follow_their_words_through_a_correction_or_it_is_refused():
    def correct(answers, swapped=False):
        text = form_text(answers=answers)
        text = text.replace("8?\nInvented question 9", "9?\nInvented question 8") if swapped else text
        return made.change(questionnaires=[forms.read_form(PHQ, text)])

    made.start(tasks=[])
    correct(["Never", "Oftn", "Seldom", "Always"], swapped=True)
    tab = Tab().whole_visit("P1", answers=[1] * 4 + [2] * 3 + [3, 0]).whole_visit("P2", answers=[1] * 8 + [0])
    made.corrected("P2", scores={"PHQ-9": None})
    with pytest.raises(TccError, match="save the new wording first"):
        correct(made.ANSWERS, swapped=True)
    correct(["Never", "Often", "Seldom", "Always"], swapped=True)
    made.change(questionnaires=[])
    first, second = correct(made.ANSWERS).visits
    assert (first.items["PHQ-9"], first.scores, second.scores) == ([2] * 4 + [1] * 3 + [0, 3], {"PHQ-9": 14}, {})
    tab.desk()
    assert "They answered “Always” to item 9" in tab.text


def dictionary(order=range(1, 10), separator=",", api=False):
    header = ["Variable / Field Name", "Form Name", "Section Header", "Field Type", "Field Label"]
    header += ["Choices, Calculations, OR Slider Labels", "Branching Logic (Show field only if...)"]
    if api:
        header = ["field_name", "form_name", "section_header", "field_type", "field_label"]
        header += ["select_choices_or_calculations", "branching_logic"]
    choices = "0, Never | 1, Now, and then|2, <i>Often</i> | 3, Always"
    rows = [header, ["record_id", "enrolment", "", "text", "Id", "", ""]]
    rows += [["intro", "mood", "", "descriptive", "<p>Lately,</p><p>how often?</p>", "", ""]]
    rows += [[f"phq9_{n}", "mood", "", "radio", f"<b>Question</b><br>\n{n} &amp; more", choices, ""] for n in order]
    rows += [["hard", "mood", "", "yesno", "Hard?", "", "[phq9_1] > 0"], ["total", "mood", "", "calc", "", "sum()", ""]]
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rows)
    return "dictionary.csv", file.getvalue().encode("utf-8-sig")


@pytest.mark.parametrize("source", [dictionary(), dictionary(separator=";"), dictionary(api=True)])
def test_a_redcap_dictionary_gives_the_form(source):
    ((name, found),) = read_dictionary(source).items()
    form = forms.read_form(PHQ, found.text, found.introduction)
    assert (name, form.introduction, form.items[0].text) == ("mood", "Lately, how often?", "Question 1 & more")
    assert [(each.text, each.score) for each in form.items[8].options][1:3] == [("Now, and then", 1), ("Often", 2)]
    assert ([each.text for each in form.items[9].options], found.fault) == (["Yes", "No"], None)
    assert [remark.rpartition(": ")[2] for remark in found.remarks] == ["total.", "hard."]


def test_a_dictionarys_items_must_be_in_their_order():
    assert "phq9_9 follows phq9_7" in read_dictionary(dictionary([1, 2, 3, 4, 5, 6, 7, 9, 8]))["mood"].fault
    with pytest.raises(TccError, match="no “Variable / Field Name” column"):
        read_dictionary(("t.csv", b"id,phq9\n1,2\n"))
