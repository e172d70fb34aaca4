"""Saying which tiers of a TextGrid are people, on the two pages that take one."""

import json

import pytest
from playwright.sync_api import expect

from tcc_core.storage import cohort_store
from tests.browser.driving import choose, download, press, settle, tab, unfold, upload, visit
from tests.speech import voice, write
from tests.tools import tcc
from tests.turns.writers import textgrid

TIERS = {"Patient": [(0, 12, "a"), (14, 20, "b")], "Doctor": [(12, 14, "c")], "Extra": [(1, 5, "hm")]}


def give_turns_and_add_the_doubtful_tier(page, folder):
    page.locator("input[type=file]").last.set_input_files(write(folder / "turns.TextGrid", textgrid(TIERS)))
    choose(page, "The participant is", "Patient")
    expect(page.get_by_text("“Extra” could be someone speaking")).to_be_visible()
    box = page.locator("[data-testid=stMultiSelect]", has_text="Others who speak")
    box.evaluate("box => box.scrollIntoView({block: 'center'})")  # a later scroll would close the list of options
    settle(page)
    box.locator("input").fill("Extra")
    page.get_by_role("option", name="Extra", exact=True).click()
    page.keyboard.press("Escape")
    settle(page)


@pytest.mark.slow
def test_analyze_leaves_out_the_time_of_a_tier_that_was_named_as_a_speaker(page, url, tmp_path):
    upload(visit(page, url, "Analyze"), write(tmp_path / "a.wav", voice(1, 21)))
    unfold(page, "Remove the interviewer")
    give_turns_and_add_the_doubtful_tier(page, tmp_path)
    press(page, "Apply")
    (result,) = json.loads(download(page, "JSON"))
    assert result["speech_s"] == pytest.approx(18 - 4)


@pytest.mark.slow
def test_a_correction_stores_the_turns_of_a_tier_that_was_named_as_a_speaker(page, url, tmp_path):
    write(tmp_path / "s/K1.wav", voice(1, 21))
    tcc("import", write(tmp_path / "s/t.csv", "participant,phq9\nK1,7\n"), "--name", "c")
    visit(page, url, "Cohorts").get_by_role("radio", name="Visits").click()
    choose(settle(page), "Visit to correct", "participant K1")
    tab(page, "Its recordings")
    give_turns_and_add_the_doubtful_tier(page, tmp_path)
    press(page, "Save the recording's correction")
    expect(page.get_by_text("Corrected K1.wav")).to_be_visible()
    assert {turn.speaker for turn in cohort_store.load("c").visits[0].files[0].turns.turns} == set(TIERS)
