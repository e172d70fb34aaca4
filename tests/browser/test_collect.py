"""A visit in Chromium, with a fake microphone."""

import io
import re

import numpy as np
import pandas as pd
import pytest
import soundfile
from playwright.sync_api import expect
from scipy.signal import correlate

import tcc_core
from tcc_core.audio import sources
from tcc_core.storage import cohort_store
from tcc_core.visiting.phrases import PHRASES
from tests.browser import collecting as c, driving
from tests.browser.driving import choose, settle, tab, visit
from tests.speech import RATE, voice
from tests.tools import free_port, tcc
from tests.visiting import made
from tests.visiting.made import PIN, SUPPORT


@pytest.fixture(scope="module")
def microphone(tmp_path_factory):
    c.speak(path := tmp_path_factory.mktemp("microphone") / "sound.wav", made.speech())
    return path


@pytest.fixture(scope="module")
def browser(microphone):
    driving.require_browser()
    with driving.chromium(microphone, c.HOST) as launched:
        yield launched


def type_into(page, label, text):
    page.get_by_role("textbox", name=label).fill(text)


def set_up_on_cohorts(page, url):
    visit(page, url, "Collect").get_by_role("link", name="Start a study").click()
    type_into(settle(page), "Name of the new cohort", "mood")
    page.keyboard.press("Enter")
    expect(settle(page).get_by_text("It has no consent text")).to_be_visible()
    tab(page, "Consent")
    type_into(page, "Consent text", "We record your <b>voice</b>.\nYou may stop at any time.")
    driving.press(page, "Save the consent")
    expect(page.get_by_text("Give the consent text a version")).to_be_visible()
    type_into(page, "Its version", "2.1")
    driving.press(page, "Save the consent")
    tab(page, "Tasks")
    page.get_by_role("spinbutton", name="Least length").first.fill("5")
    driving.press(page, "Save the task")
    page.get_by_role("button", name="Remove it").nth(1).click()
    settle(page).wait_for_timeout(900)  # the tab may scroll to the same spot, and pass for a second click
    tab(page, "Questionnaires")
    choose(page, "Add or change a questionnaire", "PHQ-9")
    type_into(page, "Questions and answers", made.form_text(first_code=1))
    driving.press(page, "Show how it is scored")
    expect(page.get_by_text("Never (0); Seldom (1); Often (2); Always (3)")).to_have_count(9)
    driving.press(page, "Save the PHQ-9")
    expect(page.get_by_text("there is no message to show")).to_be_visible()
    type_into(page, "Your study's message", SUPPORT)
    driving.press(page, "Save the message")
    page.get_by_role("link", name="The protocol is ready").click()
    for label in ("New PIN", "The same again"):
        settle(page).get_by_label(label).fill(PIN)
    c.press(page, "Set the PIN")


def test_a_whole_visit_from_an_empty_workspace_to_the_export(page, url, microphone):
    set_up_on_cohorts(page, url)
    c.enrol(page, "P01")
    expect(page.get_by_text("We record your <b>voice</b>.")).to_be_visible()
    expect(page.get_by_role("link")).to_have_count(0)
    c.speak(microphone, made.check_sound())
    c.press(c.press(page, "I agree"), "Start recording")
    expect(page.get_by_text("Now count slowly")).to_be_visible()
    expect(page.locator(".said")).to_have_text("That worked well.")
    c.press(page, "Next")

    c.speak(microphone, voice(1, 9) / 100)
    expect(c.record(page, 6)).to_contain_text("too quiet")
    c.speak(microphone, voice(1, 12))
    expect(c.record(page, 8, "Record again")).to_have_text("That worked well.")
    c.press(page, "Keep this recording").reload()
    expect(c.record(page, 4)).to_contain_text("That sounded like words")
    c.speak(microphone, np.pad(made.held_vowel(), (0, 5 * RATE), "symmetric")[: round(5.4 * RATE)])
    expect(c.record(page, 5, "Record again")).to_have_text("That worked well.")
    c.press(page, "Keep this recording")

    c.answer(page, "Always", "Never")
    page.goto(f"{url}/Cohorts")
    expect(c.heading(page)).to_have_text("Invented question 3?")
    c.answer(c.press(page, "Back"), *["Seldom"] * 7, "Often")
    expect(page.get_by_text(SUPPORT)).to_be_visible()
    c.hand_back(c.press(page, "Next"), "0000")
    expect(page.get_by_text("That PIN is wrong")).to_be_visible()
    c.hand_back(page)
    expect(page.get_by_text("They answered “Often” to item 9")).to_be_visible()
    page.reload()
    expect(page.get_by_text("watches nobody and alerts no one else")).to_be_visible()
    expect(c.press(page, "I have seen this").get_by_role("button", name="done: P01, baseline")).to_be_visible()

    cohort = cohort_store.load("mood")
    reading, vowel = cohort.visits[0].files
    assert (reading.task, vowel.task, len(list(sources.location(cohort, vowel).parent.iterdir()))) == (
        "reading",
        "vowel",
        2,
    )
    granted = [reading.device[name] for name in ("automatic_gain", "echo_cancellation", "noise_suppression")]
    assert (granted, "Fake" in reading.device["label"]) == ([False] * 3, True)
    tab(visit(page, url, "Cohorts?cohort=mood&part=Protocol"), "PIN and log")
    (row,) = pd.read_csv(io.BytesIO(driving.download(page, "CSV")), dtype=str).itertuples()
    assert (row.participant, row.consent, row.consent_version, row.consent_at[:2]) == ("P01", "given", "2.1", "20")
    table = tcc_core.export("mood").set_index("task")
    assert list(table["PHQ-9"]) == [12, 12]
    assert (table.date["vowel"], table.phonation_s["vowel"]) == (made.TODAY, pytest.approx(4, abs=0.3))
    assert 2 < table.speech_rate_syl_s["reading"] < 7


@pytest.mark.slow
def test_the_stored_samples_are_the_microphones_own(page, url, microphone):
    made.start("exact", tasks=["reading"])
    c.speak(microphone, voice(3, 12))
    c.press(c.press(c.enrol(c.unlock(page, f"{url}/visits/exact/"), "P1"), "I agree"), "Skip this")
    c.record(page, 6)
    c.press(page, re.compile("^Keep"))
    cohort = cohort_store.load("exact")
    sound, rate = soundfile.read(sources.location(cohort, cohort.visits[0].files[0]))
    source, source_rate = soundfile.read(microphone)
    assert rate == source_rate
    errors = []
    for piece in sound[rate : 5 * rate].reshape(8, -1):
        start = (correlate(source, piece, "valid") - correlate(source**2, np.ones(len(piece)), "valid") / 2).argmax()
        errors.append(np.abs(source[start : start + len(piece)] - piece).max())
    assert np.median(errors) < 2**-15  # a machine that is busy with other tests may starve the fake microphone


@pytest.mark.slow
def test_a_second_click_answers_nothing_and_a_lost_connection_loses_nothing(page, url):
    made.start("slips", tasks=[])
    c.press(c.enrol(c.unlock(page, f"{url}/visits/slips/"), "P1"), "I agree")
    expect(c.press(page, "Next").get_by_text("Please choose an answer")).to_be_visible()
    c.answer(page, "Never")
    page.get_by_role("button", name="Skip this").hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(350)
    expect(c.heading(c.idle(page))).to_have_text("Invented question 3?")
    page.keyboard.press("Enter")
    c.answer(page, *["Seldom"] * 6)
    page.context.set_offline(True)
    page.get_by_role("radio", name="Always").check()
    page.get_by_role("button", name="Next").first.press("Enter")
    expect(page.get_by_text("The connection is lost")).to_be_visible()
    expect(page.get_by_text(SUPPORT)).to_be_visible()
    page.get_by_text("Never").click()
    page.keyboard.press("ArrowUp")
    expect(page.get_by_role("radio", name="Always")).to_be_checked()
    page.goto("about:blank")
    page.context.set_offline(False)
    page.goto(f"{url}/visits/slips/")
    expect(c.heading(page)).to_have_text("Please read this")
    assert made.stored("P1", name="slips").items == {"PHQ-9": [0, None, 1, 1, 1, 1, 1, 1, 3]}


@pytest.mark.slow
def test_an_answer_about_self_harm_that_was_only_chosen_reaches_the_nurse_after_a_reload(page, url):
    for name in ("first", "second"):
        made.start(name, tasks=[])
    c.answer(c.press(c.enrol(visit(page, url, "Collect?cohort=second"), "P1"), "I agree"), *["Never"] * 8)
    page.get_by_role("radio", name="Always").check()
    c.hand_back(page)
    page.get_by_text("They answered “Always”").wait_for()
    page.reload()
    expect(page.get_by_text("They answered “Always”")).to_be_visible()
    choose(page, "Cohort", "first")
    expect(page.get_by_text("in cohort second has not been acknowledged")).to_be_visible()
    page.reload()
    expect(page.get_by_role("heading", name="Visits of first")).to_be_visible()


@pytest.mark.slow
def test_a_refused_microphone_and_a_sleeping_tablet_say_so(page, url):
    made.start("asleep", tasks=["reading"])
    page.add_init_script("""{
        const real = MediaDevices.prototype.getUserMedia;
        MediaDevices.prototype.getUserMedia = function (wanted) {
            return window.isAllowed ? real.call(this, wanted) : Promise.reject(new DOMException("", "NotAllowedError"));
        };
    }""")
    c.unlock(page, f"{url}/visits/asleep/").get_by_label("Study id").fill("P1")
    expect(c.press(page, "Enrol").get_by_text("The microphone is refused")).to_be_visible()
    c.press(c.press(c.press(c.hand_over(page), "I agree"), "Skip this"), "Start recording")
    expect(page.get_by_text("The microphone cannot be used")).to_be_visible()
    page.evaluate("window.isAllowed = true")
    c.wait_until_recorded(c.press(page, "Start recording"), 1)
    page.evaluate("""() => {
        Object.defineProperty(document, "hidden", {value: true, configurable: true});
        document.dispatchEvent(new Event("visibilitychange"));
    }""")
    expect(page.get_by_text("The recording was interrupted")).to_be_visible()
    expect(page.get_by_role("button", name="Start recording")).to_be_focused()


@pytest.mark.slow
def test_a_right_to_left_visit_on_a_phone_has_only_the_researchers_words(browser, url, microphone):
    phrases = {key: f"עברית {number}" for number, key in enumerate(PHRASES)}
    task = made.protocol().tasks[0].but(instruction="קריאה", text="מילה אחת ועוד אחת " * 20)
    made.start("hebrew", language="he", phrases=phrases, consent="הסכמה", questionnaires=[])
    made.change("hebrew", tasks=[task])
    with browser.new_context(viewport={"width": 320, "height": 640}, has_touch=True) as context:
        page = c.enrol(c.unlock(context.new_page(), f"{url}/visits/hebrew/"), "P1")
        for key in ("agree", "skip", "record", "done", "stop", "resume"):
            assert not re.search("[A-Za-z]", c.idle(page).title() + page.locator("body").text_content())
            assert page.evaluate("[document.dir, document.documentElement.scrollWidth]") == ["rtl", 320]
            page.wait_for_timeout(1000)
            button = page.get_by_role("button", name=phrases[key], exact=True)
            assert button.bounding_box()["height"] >= 44
            button.tap()


@pytest.mark.slow
def test_a_tablet_behind_the_proxy_outlasts_a_restart_and_reaches_nothing_else(browser, home, microphone, tmp_path):
    made.start("tablet", tasks=["reading"])
    c.speak(microphone, voice(2, 30))
    port, login = free_port(), {"TCC_LOGIN_HEADER": "X-User"}
    options = {"ignore_https_errors": True, "http_credentials": c.LOGIN}
    with c.proxy(tmp_path, port) as outer, browser.new_context(**options) as context:
        with c.serving("tablet", port, "--allow-host", c.HOST, **login):
            page = c.enrol(c.unlock(context.new_page(), f"https://{c.HOST}:{outer}/"), "P1")
            c.press(c.press(page, "I agree"), "Skip this")
            c.wait_until_recorded(c.press(page, "Start recording"), 3)
        expect(page.get_by_text("The connection is lost")).to_be_visible()
        with c.serving("tablet", port, "--allow-host", c.HOST, **login):
            c.wait_until_recorded(page, 7)
            c.press(page, "I have finished").locator(".said").wait_for()
            c.answer(c.press(page, re.compile("^Keep")), "Often")
        with c.serving("tablet", port, "--allow-host", c.HOST, **login):
            page.reload()
            expect(c.heading(page)).to_have_text("Invented question 2?")
            (file,) = made.stored("P1", name="tablet").files
            assert file.stats.duration_s > 7
            paths = ["Cohorts", "media/", "_stcore/health", "visits/tablet/", f"recordings/tablet/{file.path}"]
            paths += ["static/", "static/%2e%2e/serving.py", "static/..%2fserving.py", f"static/{file.path}"]
            statuses = page.evaluate("paths => Promise.all(paths.map(p => fetch(p).then(r => r.status)))", paths)
            assert set(statuses) == {404}
            other = context.new_page()
            other.goto(page.url)
            expect(other.get_by_label("Staff PIN")).to_be_visible()
            assert "P1" not in other.content()
    assert {entry["by"] for entry in tcc("history", "tablet", "--participant", "P1", "--json").json} == {"nurse"}
    assert not [path for path in tmp_path.glob("*/**/*") if path.is_file()]
