"""No recording is lost by a slip of the hand, and none outstays its tab."""

import json
import re
import urllib.error
import urllib.request

import numpy as np
import pytest
from playwright.sync_api import expect

from tcc_core.storage import cohort_store
from tests.browser import driving
from tests.browser.driving import choose, download, fill, press, settle, unfold, upload, visit
from tests.speech import voice, write
from tests.tools import until


def start_simple(page, seconds):
    page.get_by_role("button", name="Record", exact=True).click()
    page.get_by_role("button", name="Stop recording").wait_for()
    page.wait_for_timeout(1000 * seconds)


def stop_simple(page):
    page.get_by_role("button", name="Stop recording").click()
    page.get_by_role("button", name="Record", exact=True).wait_for()  # the server has it
    page.wait_for_timeout(900)


def results(page, count):
    def listed():
        return len(found := json.loads(download(settle(page), "JSON"))) == count and found

    return until(listed)


@pytest.mark.slow
def test_a_simple_recording_survives_other_controls_another_page_and_a_reload(page, url):
    visit(page, url, "Analyze").get_by_text("Use the simple recorder").click()
    start_simple(settle(page), 3)
    choose(page, "Model", "tcc-softmax-taught")
    page.wait_for_timeout(3000)
    stop_simple(page)
    results(page, 1)

    start_simple(page, 6)
    page.get_by_role("link", name="Cohorts").click()
    settle(page).wait_for_timeout(1500)
    page.get_by_role("link", name="Analyze").click()
    results(page, 2)

    start_simple(page, 6)
    page.get_by_text("Use the simple recorder").click()
    results(page, 3)

    page.get_by_text("Use the simple recorder").click()
    start_simple(settle(page), 7)
    page.reload()
    assert [result["speech_s"] > 4 for result in results(page, 4)] == [True] * 4
    expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)


@pytest.mark.slow
def test_a_live_recording_survives_a_reload_and_no_other_browser_sees_it(new_page, url):
    page = visit(new_page(), url, "Analyze")
    page.frame_locator("iframe").get_by_role("button", name="Start recording").click()
    page.get_by_text(re.compile(r"0:(0[7-9]|[1-5]\d) recorded")).wait_for()
    expect(page.get_by_label("Use the simple recorder", exact=True)).to_be_disabled()
    page.goto("about:blank")
    expect(visit(new_page(), url, "Analyze").get_by_role("heading", name="Results")).to_have_count(0)
    assert results(visit(page, url, "Analyze"), 1)[0]["speech_s"] > 4


@pytest.mark.slow
def test_the_channel_belongs_to_its_file_and_can_go_back(page, url, tmp_path):
    files = [write(tmp_path / f"{n}.wav", np.stack([voice(n, 6), voice(n + 5, 6)], 1)) for n in range(2)]
    upload(visit(page, url, "Analyze"), *files)
    unfold(page, "Remove the interviewer")
    choose(page, "Channel", "2 (right)")
    press(page, "Apply")
    assert [result["channel"] for result in results(page, 2)] == [2, None]
    choose(page, "Recording", "1.wav")
    expect(page.get_by_role("combobox", name="Channel")).to_have_value("as it is")
    choose(page, "Recording", "0.wav")
    choose(page, "Channel", "as it is")
    press(page, "Apply")
    assert [result["channel"] for result in results(page, 2)] == [None, None]


@pytest.mark.slow
def test_saving_keeps_an_old_date_and_stays_with_its_cohort(page, url, tmp_path):
    visit(page, url, "Analyze")
    for number, cohort in enumerate(["a", "b", None]):
        upload(page, write(tmp_path / f"{number}.wav", voice(number, 6)))
        if not page.get_by_text("Participant id").is_visible():
            unfold(page, "Save into a cohort")
        if cohort:
            choose(page, "Cohort", "A new cohort")
            fill(page, "Name of the new cohort", cohort)
        fill(page, "Participant id", f"P{number}")
        fill(page, "PHQ-9 total", 14)
        page.get_by_test_id("stDateInput").get_by_role("spinbutton").first.click()
        page.keyboard.type("20090304")
        page.keyboard.press("Escape")
        press(page, "Save")
        expect(page.get_by_text(f"as participant P{number}")).to_be_visible()
    assert [(v.participant, v.visit) for v in cohort_store.load("b").visits] == [
        ("P1", "2009-03-04"),
        ("P2", "2009-03-04"),
    ]


@pytest.mark.slow
def test_a_closed_tabs_audio_is_dropped_on_time(browser, tmp_path):
    def is_served(address):
        try:
            return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address).status == 200
        except urllib.error.HTTPError:
            return False

    with (
        driving.server(tmp_path / "home", "--server.disconnectedSessionTTL=4") as (url, _),
        browser.new_context() as context,
    ):
        upload(page := visit(context.new_page(), url, "Analyze"), write(tmp_path / "a.wav", voice(1, 6)))
        address = page.locator("audio").first.evaluate("audio => audio.src")
        assert is_served(address)
        page.close()
        until(lambda: not is_served(address))
        expect(visit(context.new_page(), url, "Analyze").get_by_role("heading", name="Results")).to_have_count(0)
