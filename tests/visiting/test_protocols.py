"""Changing a protocol, and who is due under it."""

import datetime

import pytest

from tcc_core import TccError
from tcc_core.cohorts import undoing
from tcc_core.cohorts.visit_order import baseline_of, visit_names
from tcc_core.records.protocols import PlannedVisit
from tcc_core.storage import cohort_store
from tcc_core.visiting import protocols, starter
from tcc_core.visiting.schedule import schedule
from tests.visiting import made
from tests.visiting.made import Tab

READING, VOWEL = starter.TASKS["reading"], starter.TASKS["vowel"]


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"visits": []}, "needs a visit"),
        ({"visits": [PlannedVisit(name="Week 1", day=0), PlannedVisit(name="week_01", day=7)]}, "both named"),
        ({"visits": [PlannedVisit(name="a", day=0, days_early=-3)]}, "no minus sign"),
        ({"visits": [PlannedVisit(name="a", day=10**9)]}, "up to 36,500 days"),
        ({"tasks": [READING, READING.but(name="Passage")]}, "both named"),
        ({"tasks": [READING.but(name="vowel words")]}, "under the name “vowel”"),
        ({"tasks": [READING.but(text="Too short.")]}, "A passage must have"),
        ({"tasks": [VOWEL.but(least_s=50)]}, "least length"),
        ({"tasks": [VOWEL.but(most_s=601)]}, "up to 600 s"),
        ({"language": "Klingonish"}, "no known language"),
        ({"consent_version": " "}, "Give the consent text a version"),
        ({"consent": "x" * 200_000}, "longer than the limit"),
    ],
)
def test_a_faulty_change_is_refused(parts, cause):
    made.start()
    with pytest.raises(TccError, match=cause):
        made.change(**parts)


def test_what_was_collected_is_not_split_by_a_change():
    made.start(tasks=["reading"], questionnaires=[])
    seen = protocols.protocol_of(cohort_store.load("c"))
    Tab().whole_visit("P1", answers=[])
    with pytest.raises(TccError, match="“reading” has been collected"):
        made.change(tasks=[READING.but(name="story")])
    with pytest.raises(TccError, match="has been read already"):
        made.change(tasks=[READING.but(text=f"{READING.text} Then it rains.")])
    with pytest.raises(TccError, match="“baseline” has been collected"):
        made.change(visits=[PlannedVisit(name="start", day=0)])
    with pytest.raises(TccError, match=r"answered version 1\.0"):
        made.change(consent="Something else.")
    made.change(consent="Something else.", consent_version="2")
    with pytest.raises(TccError, match=r"answered version 1\.0"):
        made.change(consent_version="1.0")
    with pytest.raises(TccError, match="changed meanwhile"):
        protocols.change("c", seen, consent="A third.", consent_version="3")
    undoing.undo("c", cohort_store.load("c").history[-1].change)
    assert protocols.protocol_of(cohort_store.load("c")) == seen


def test_a_new_consent_is_asked_for_in_a_visit_under_way():
    made.start(tasks=[])
    tab = Tab().hand_over("P1", is_new=True)
    tab.press("agree")
    tab.answer(1)
    made.change(consent="Something else.", consent_version="2")
    assert "Something else." in tab.answer(1).text
    tab.press("agree")
    assert tab.heading == "Invented question 2?"
    assert [each.version for each in cohort_store.load("c").sittings[0].consents] == ["1.0", "2"]


def test_the_passage_and_the_order_of_the_visits_follow_the_protocol():
    visits = [PlannedVisit(name="später", day=30), PlannedVisit(name="zuerst", day=0)]
    made.start(visits=visits, tasks=[])
    Tab().whole_visit("P1", "später", is_new=True).whole_visit("P2", "zuerst", is_new=True)
    cohort = made.change(tasks=[READING])
    assert (visit_names(cohort), cohort.passages) == (["zuerst", "später"], {"reading": READING.text})


def test_day_0_is_the_baseline():
    made.start(visits=[PlannedVisit(name=f"V{n}", day=day) for n, day in enumerate((-14, 0, 28), 1)], tasks=[])
    Tab().whole_visit("P1", "V1", is_new=True).whole_visit("P1", "V2").whole_visit("P1", "V3")
    assert baseline_of(cohort_store.load("c")) == "V2"


@pytest.mark.parametrize(
    ("days", "states"),
    [
        (22, ["to come", "to come"]),
        (23, ["due", "to come"]),
        (33, ["due", "to come"]),
        (34, ["late", "to come"]),
        (49, ["missed", "due"]),
        (64, ["missed", "late"]),
        (120, ["missed", "missed"]),
    ],
)
def test_visits_are_due_within_their_windows(days, states):
    made.start(tasks=[])
    Tab().whole_visit("P1")
    cohort = cohort_store.load("c")
    found = schedule(cohort, protocols.protocol_of(cohort), datetime.date.today() + datetime.timedelta(days))
    assert [each.state for each in found["P1"]] == ["done", *states]


def test_the_nurse_is_told_of_a_visit_that_may_be_the_wrong_one():
    made.start(tasks=[])
    tab = Tab().whole_visit("P1")
    doubts = tab.propose("P1", "week 8").text
    assert ("outside this visit's window" in doubts, "another visit, “baseline”" in doubts) == (True, True)
    assert "the protocol begins with baseline" in tab.propose("P2", "week 4", is_new=True).text
