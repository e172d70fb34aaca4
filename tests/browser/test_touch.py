"""Parts of a page that are redrawn alone, and an address that follows quick hands."""

import re

from playwright.sync_api import expect

import tcc_core
from tests.browser.driving import choose, fill, follow, press, settle, tab, unfold, upload, visit
from tests.speech import shaped_vowel, write
from tests.study import simulated


def test_home_leads_to_the_import_and_each_page_to_the_next(page, url):
    simulated.keep(simulated.measured(30))
    expect(visit(page, url).get_by_text("DAM")).to_have_count(0)
    follow(page, "Import")
    expect(page.get_by_role("tab", name="Import a cohort")).to_have_attribute("aria-selected", "true")
    expect(follow(page, "Next").get_by_role("radio", name="Review")).to_be_checked()
    for name in ("Study", "Train", "Evaluation"):
        expect(follow(page, "Next").get_by_role("heading", level=1)).to_have_text(name)
    expect(page.get_by_role("combobox", name="Run", exact=True)).to_have_value(re.compile("on made"))
    page.go_back()
    expect(settle(page).get_by_role("heading", level=1)).to_have_text("Train")


def test_the_cohort_of_an_address_or_of_a_run_goes_on_to_the_next_page(page, url, tmp_path):
    simulated.keep(simulated.measured(30))
    tcc_core.import_cohort(write(tmp_path / "t.csv", "participant,phq9\na,3\nb,12\n"), name="a-first")
    cohort = page.get_by_role("combobox", name="Cohort")
    follow(visit(page, url, "Study?cohort=made&view=plan"), "Next")
    expect(cohort).to_have_value("made")
    follow(follow(visit(page, url, "Train?cohort=a-first"), "Next"), "Last")
    expect(cohort).to_have_value("made")


def test_an_error_stays_in_sight_of_its_option(page, url, clinic):
    fill(visit(page, url, "Cohorts?view=import"), "Path of the folder or table", clinic)
    unfold(page, "Options")
    fill(page, "Folder of recordings", clinic.parent / "nowhere")
    page.get_by_label("Folder of recordings").evaluate("box => box.scrollIntoView()")
    page.mouse.wheel(0, 300)
    expect(page.get_by_test_id("stAlertContentError")).to_be_in_viewport()


def test_a_marker_chooses_its_segment_also_the_second_time(page, url):
    tab(visit(page, url, "Analyze"), "Sample")
    press(page, "One minute")
    box, markers = (
        page.get_by_role("combobox", name="Segment"),
        page.locator(".st-key-segments .xy .scatterlayer .point"),
    )
    for _ in range(2):
        markers.nth(2).click(force=True)
        expect(box).to_have_value(re.compile("Segment 3 of"))
        expect(settle(page).locator(".st-key-segments .barlayer .point path").nth(2)).to_have_css(
            "fill-opacity", "0.25"
        )
        expect(page.get_by_text("Against the rest of the recording")).to_be_visible()
        choose(page, "Segment", "Segment 1 of")


def test_an_uploaded_vowel_is_measured_as_one_until_the_user_says_otherwise(page, url, tmp_path):
    upload(visit(page, url, "Analyze"), write(tmp_path / "ah.wav", shaped_vowel()))
    expect(page.get_by_text("This is taken for a sustained vowel")).to_be_visible()
    expect(page.get_by_text("Jitter")).to_be_visible()
    expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
    settle(page).get_by_text("Sustained vowel", exact=True).click()
    expect(settle(page).get_by_text("This is taken for a sustained vowel")).to_have_count(0)


def test_quick_choices_all_reach_the_address_and_a_reload(page, url):
    visit(page, url, "Study?view=size")
    for label, value in {"Difference to show": "3", "The outcome's SD": "8", "Power": "90", "Dropout": "20"}.items():
        page.locator(f'input[aria-label^="{label}"]').fill(value)
        page.keyboard.press("Enter")
    answer = page.get_by_text("189")
    expect(answer).to_be_visible()
    settle(page).reload()
    expect(answer).to_be_visible()
