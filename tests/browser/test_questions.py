"""Answering an import's questions on the page."""

import pytest
from playwright.sync_api import expect

from tcc_core.cohorts.visit_order import baseline_of, visit_names
from tcc_core.storage import cohort_store
from tests.browser.driving import choose, fill, press, settle, tab, visit
from tests.importers.tables import numbered, text
from tests.speech import voice, write


def open_import(page, url, table):
    tab(visit(page, url, "Cohorts"), "Import a cohort")
    fill(page, "Path of the folder or table", table)


def pick_order(page, *names):
    for name in names:
        box = page.locator("[data-testid=stMultiSelect]", has_text="Pick every visit").locator("input")
        box.fill(name)
        page.get_by_role("option", name=name, exact=True).click()
        settle(page)
    page.keyboard.press("Escape")


def test_a_question_is_a_control_with_its_proposal_and_names_no_flag(page, url, tmp_path):
    open_import(page, url, write(tmp_path / "t.csv", "id,phq9,date\n7,3,01/02/2024\n"))
    expect(page.get_by_text("can be read in more than one way")).not_to_contain_text("--")
    choose(page, "Your answer", "month, day, year")
    press(page, "Use this answer")
    press(page, "Take back")
    page.get_by_role("button", name="Use this answer").dblclick()
    expect(page.get_by_text("No recording was found")).to_be_visible()
    press(settle(page), "Import")
    expect(page.get_by_role("button", name="Add to this cohort")).to_be_visible()
    assert cohort_store.load("t").visits[0].date == "2024-02-01"


@pytest.mark.slow
def test_answers_the_order_the_main_scale_and_a_word_are_each_asked_once(page, url, tmp_path):
    rows = [["id", "visit", *numbered("phq9_{}", range(9)), "madrs"]]
    for person in ("K1", "K2"):
        for name, answer, madrs in (("Abschluss", "nunca", 8), ("Aufnahme", "a veces", 30), ("Katamnese", "nunca", 5)):
            rows.append([person, name, *[answer] * 9, madrs])
    for seed, name in enumerate(["K1_aufnahme_rainbow", "K2_aufnahme_rainbow", "K1_abschluss_vowel"]):
        write(tmp_path / f"{name}.wav", voice(seed, 6))
    open_import(page, url, write(tmp_path / "trial.csv", text(rows)))
    expect(page.get_by_role("button", name="Use this answer")).to_be_disabled()
    choose(page, "nunca", "0")
    choose(page, "a veces", "1")
    press(page, "Use this answer")
    choose(page, "Your answer", "Another order")
    pick_order(page, "Aufnahme", "Abschluss", "Katamnese")
    press(page, "Use this answer")
    choose(page, "The PHQ-9 is taken for the study's main scale, and not the MADRS.", "MADRS")
    choose(page, "“rainbow”, in 2 file(s)", "The task reading")
    expect(page.get_by_text("file(s) are doubtful")).not_to_be_visible()
    press(page, "Import")
    expect(page.get_by_role("button", name="Add to this cohort")).to_be_visible()
    cohort = cohort_store.load("trial")
    assert (visit_names(cohort), baseline_of(cohort)) == (["Aufnahme", "Abschluss", "Katamnese"], "Aufnahme")
    assert (cohort.labels.scale, cohort.visits[0].scores["PHQ-9"], cohort.visits[0].tasks) == ("MADRS", 9, ["reading"])

    write(tmp_path / "K2_abschluss_rainbow.wav", voice(9, 6))
    press(settle(page), "Add to this cohort")
    expect(page.get_by_text("1 added, 0 changed, 0 dropped.")).to_be_visible()
    press(page, "Change these")
    choose(page, "The baseline", "Abschluss")
    page.keyboard.press("Escape")
    expect(page.get_by_text("Aufnahme becomes Abschluss")).to_be_visible()
    press(page, "Add these")
    expect(page.get_by_role("button", name="Add to this cohort")).to_be_visible()
    assert baseline_of(cohort_store.load("trial")) == "Abschluss"
