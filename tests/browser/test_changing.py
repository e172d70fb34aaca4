"""Adding with disagreements, the stored options, identifiers, and undoing from the history."""

import pytest
from playwright.sync_api import expect

from tcc_core.cohorts import editing
from tcc_core.records.importing import Correction
from tcc_core.storage import cohort_store
from tests.browser.driving import choose, fill, press, settle, unfold, visit
from tests.speech import voice, write
from tests.tools import tcc

HEADER = "mrn,visit,phq9,contact\n"


def totals(name):
    return {each.participant: each.scores.get("PHQ-9") for each in cohort_store.load(name).visits}


def make(folder, name):
    for number in (1, 2, 3, 4):
        write(folder / f"K{number}_baseline.wav", voice(number, 6))
    rows = "".join(f"K{number},baseline,{3 * number},k{number}@example.org\n" for number in (1, 2, 3, 4))
    table = write(folder / "t.csv", HEADER + rows)
    tcc("import", table, "--name", name, "--column", "participant=mrn", "--cutoff", 5)
    return table


def correct(name, participant, total):
    editing.correct(name, [Correction(participant=participant, visit="baseline", scores={"PHQ-9": total})])


@pytest.mark.slow
def test_a_disagreement_is_answered_before_adding(page, url, tmp_path):
    table = make(tmp_path, "weekly")
    correct("weekly", "K2", 20)
    write(table, table.read_text().replace("baseline,6", "baseline,7").replace("K4,baseline,12,k4@example.org\n", ""))
    write(tmp_path / "K1_baseline.wav", voice(9, 6))
    visit(page, url, "Cohorts?cohort=weekly")
    expect(page.get_by_text("were overwritten on disk")).to_be_visible()
    press(page, "Add to this cohort")
    expect(page.get_by_role("button", name="Add these")).to_be_disabled()
    unfold(page, "Options")
    expect(page.get_by_role("spinbutton", name="Cut-off")).to_have_value("5")
    expect(page.get_by_role("combobox", name="Participant id")).to_have_value("mrn")
    fill(page, "Cut-off", "")
    expect(page.get_by_text("“PHQ-9 ≥ 5” becomes “PHQ-9 ≥ 10”")).to_be_visible()
    for answer in ("Leave out “contact”", "Keep 20", "Take 7", "Drop it"):
        page.get_by_text(answer).click()
        settle(page)
    page.get_by_role("button", name="Add these").dblclick()
    expect(page.get_by_text("Cohort weekly: 0 added, 3 changed, 2 dropped.")).to_be_visible()
    assert totals("weekly") == {"K1": 3, "K2": 7, "K3": 9}
    assert "example.org" not in cohort_store.path_of("weekly").read_text("utf-8")
    press(settle(page), "Add to this cohort")
    expect(page.get_by_text("0 added, 0 changed, 0 dropped.")).to_be_visible()


@pytest.mark.slow
def test_a_double_click_removes_one_visit_and_undoes_one_correction(page, url, tmp_path):
    make(tmp_path, "slips")
    correct("slips", "K2", 20)
    visit(page, url, "Cohorts?cohort=slips").get_by_role("radio", name="Visits").click()
    choose(settle(page), "Visit to correct", "participant K3")
    page.get_by_role("tab", name="Its recordings").click()
    page.get_by_role("tab", name="Remove").click()
    choose(page, "What to remove", "The whole visit")
    page.get_by_role("button", name="Remove it").dblclick(delay=200)
    expect(page.get_by_text("Removed participant K3")).to_be_visible()
    assert list(totals("slips")) == ["K1", "K2", "K4"]
    settle(page).get_by_role("radio", name="History").click()
    choose(settle(page), "Undo a correction", "participant K3")
    page.get_by_role("button", name="Undo it").dblclick(delay=200)
    expect(page.get_by_text("was undone")).to_be_visible()
    choose(settle(page), "Participant", "K3")
    assert totals("slips") == {"K1": 3, "K2": 20, "K3": 9, "K4": 12}
