"""The review of a cohort's recordings, and splitting one that seemed to hold one voice."""

import pytest
from playwright.sync_api import expect

from tcc_core.storage import cohort_store
from tests.browser.driving import choose, press, settle, unfold, visit
from tests.review.planted import make_trial
from tests.speech import make_interviews
from tests.tools import tcc


def stranger():
    every = cohort_store.load("trial").visits
    return next((each.id, file.exclusion) for each in every for file in each.files if "W1_week4_r" in file.name)


def decide(page, choice, reason):
    page.get_by_role("radio", name=choice).click()
    settle(page).get_by_label("Because", exact=True).fill(reason)


@pytest.mark.slow
def test_a_strangers_recording_is_found_heard_excluded_and_reassigned_without_arms_in_sight(page, url, tmp_path):
    tcc("import", make_trial(tmp_path), "--name", "trial")
    visit(page, url, "Cohorts?cohort=trial").get_by_role("radio", name="Review").click()
    press(settle(page), "Check the recordings")
    expect(page.get_by_text("Doubtful: 5.")).to_be_visible()
    grid = settle(page).get_by_test_id("stDataFrame").first.locator(".dvn-scroller")
    grid.click(position={"x": grid.bounding_box()["width"] * 0.45, "y": 35 * 4 + 18})
    expect(page.get_by_text("It is most like participant M1")).to_be_visible()
    expect(settle(page).locator("audio")).to_have_count(5)
    assert [word for word in ("PHQ", "zolamine", "placebo") if word in page.content()] == []

    decide(page, "Exclude it", " ")
    press(page, "Save the decision")
    expect(page.get_by_text("Give a reason")).to_be_visible()
    page.get_by_label("Because", exact=True).fill("A *man*")
    press(page, "Save the decision")
    expect(page.get_by_text("Excluded, because: A *man*")).to_be_visible()
    assert stranger() == (("W1", "week4"), "A *man*")
    press(page, "Undo my last decision")
    expect(page.get_by_text("Your last decision was taken back")).to_be_visible()

    decide(page, "Reassign it", "It is his")
    choose(page, "It is of participant", "M1")
    press(page, "Save the decision")
    expect(page.get_by_text("is now of M1, week4, reading")).to_be_visible()
    assert stranger() == (("M1", "week4"), None)


@pytest.mark.slow
def test_a_recording_that_seems_to_hold_one_voice_can_be_marked_and_cut(page, url, tmp_path):
    tcc("import", make_interviews(tmp_path, people=1), "--name", "talks")
    visit(page, url, "Cohorts?cohort=talks").get_by_role("radio", name="Two voices").click()
    press(settle(page), "Look for second voices")
    page.get_by_text("one voice (1)").click()
    choose(settle(page), "Split in two", "solo")
    unfold(page, "Correct it")
    press(page, "This is Voice 2")
    press(page, "Voice 1 is the participant")
    expect(page.get_by_text("1 are confirmed")).to_be_visible()
    (file,) = next(each.files for each in cohort_store.load("talks").visits if each.participant == "solo")
    assert file.kept[0][0] > 2.7
