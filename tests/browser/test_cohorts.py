"""Importing a clinic's own files, adding to them, and correcting them."""

import pytest
from playwright.sync_api import expect

import tcc_core
from tcc_core.storage import cohort_store
from tests.browser.driving import choose, edit_cell, fill, press, server, settle, visit
from tests.importers.tables import totals_of
from tests.speech import make_interviews, voice, write
from tests.tools import tcc

FIRST = "id,visit,phq9,arm\n7,Baseline,18,A\n7,Follow-up,4,A\n8,Baseline,3,B\n"


@pytest.mark.slow
def test_correcting_a_match_adding_a_week_and_correcting_a_visit(page, url, tmp_path):
    for seed, name in enumerate(["7_baseline", "7_T2", "8_first"]):
        write(tmp_path / f"clinic/{name}.wav", voice(seed, 6))
    table = write(tmp_path / "clinic/visits.csv", FIRST)
    fill(visit(page, url, "Cohorts"), "Path of the folder or table", tmp_path)
    press(page, "Browse")
    choose(page, "Open a folder, or choose a table", "clinic/")
    choose(page, "Open a folder, or choose a table", "visits.csv")
    expect(page.get_by_text("2 file(s) are doubtful")).to_be_visible()
    edit_cell(page, row=1, x=570, text="Baseline")
    expect(page.get_by_text("1 file(s) are doubtful")).to_be_visible()
    press(page, "Undo my changes")
    edit_cell(page, row=1, x=570, text="Baseline")
    press(page, "Confirm all 1 proposals")

    write(table, FIRST.replace(",3,", ",2,"))
    press(page, "Import")
    expect(page.get_by_text("The files have changed since the preview")).to_be_visible()
    press(page, "Import")
    expect(page.get_by_role("heading", name="Characteristics by class")).to_be_visible()
    assert totals_of(cohort_store.load("visits")) == {"7_baseline.wav": 18, "7_T2.wav": 4, "8_first.wav": 2}

    page.get_by_role("radio", name="Visits").click()
    choose(settle(page), "Visit to correct", "participant 7, visit Baseline")
    fill(page, "PHQ", 81)
    press(page, "Save the correction")
    expect(page.get_by_text("must lie between 0 and 27")).to_be_visible()
    fill(page, "PHQ", 8)
    press(page, "Save the correction")
    expect(page.get_by_text("Corrected participant 7, visit Baseline")).to_be_visible()

    write(tmp_path / "clinic/8_followup.wav", voice(9, 6))
    write(table, f"{FIRST}8,Follow-up,12,B\n")
    press(page, "Add to this cohort")
    expect(page.get_by_text("1 added, 1 changed, 0 dropped.")).to_be_visible()
    expect(page.get_by_text("PHQ-9: 2 becomes 3")).to_be_visible()
    press(page, "Add these")
    expect(page.get_by_role("button", name="Add to this cohort")).to_be_visible()
    assert totals_of(cohort_store.load("visits")) == {
        "7_baseline.wav": 8,
        "7_T2.wav": 4,
        "8_first.wav": 3,
        "8_followup.wav": 12,
    }


@pytest.mark.slow
def test_going_through_the_recordings_with_two_voices(page, url, tmp_path):
    def origins():
        return sorted(
            visit.files[0].turns.origin for visit in cohort_store.load("talks").visits if visit.files[0].turns
        )

    tcc_core.import_cohort(make_interviews(tmp_path), name="talks")
    visit(page, url, "Cohorts?cohort=talks").get_by_role("radio", name="Two voices").click()
    press(settle(page), "Look for second voices")
    expect(page.get_by_text("4 recording(s) seem to hold two voices")).to_be_visible()
    press(settle(page), "It is one person")
    press(page, "Undo my last answer")
    press(page, "Voice 1 is the participant")
    expect(page.get_by_text("3 recording(s) seem to hold two voices")).to_be_visible()
    assert origins() == ["confirmed", "proposed", "proposed", "proposed"]
    press(settle(page), "clear suggestion(s)")
    expect(page.get_by_text("4 are confirmed")).to_be_visible()


@pytest.mark.slow
def test_the_history_names_the_login_that_a_proxy_passes_on(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("TCC_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TCC_LOGIN_HEADER", "X-User")
    write(tmp_path / "s/K1.wav", voice(1, 6))
    tcc("import", write(tmp_path / "s/t.csv", "participant,phq9\nK1,7\n"), "--name", "c")
    with server(tmp_path / "home") as (url, _), browser.new_context(extra_http_headers={"X-User": "nurse"}) as context:
        page = visit(context.new_page(), url, "Cohorts")
        page.get_by_role("radio", name="Visits").click()
        choose(settle(page), "Visit to correct", "participant K1")
        fill(page, "PHQ-9 total", 17)
        press(page, "Save the correction")
        expect(page.get_by_text("Corrected participant K1")).to_be_visible()
    entry = cohort_store.load("c").history[-1]
    assert (entry.by, entry.old, entry.new) == ("nurse", 7, 17)
