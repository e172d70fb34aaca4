"""A second click, or Enter pressed early, costs nothing."""

import io
import re
import time

import pandas as pd
import pytest
from playwright.sync_api import expect

from tcc_core import workspace
from tcc_core.records.jobs import Order, Status
from tcc_core.storage import cohort_store, job_store, run_store
from tests.browser.driving import choose, download, fill, press, settle, tab, unfold, upload, visit
from tests.speech import make_clinic, voice, wav, write
from tests.tools import PHQ_9, made_run, save, tcc

GAPS_MS = (30, 350, 600)


def click_twice(page, name, gap_ms):
    """The hand stays where it is, whatever the page puts under it."""
    button = page.get_by_role("button", name=re.compile(f"{name}$")).first
    button.hover()
    page.mouse.down()
    page.mouse.up()
    time.sleep(gap_ms / 1000)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.wait_for_timeout(1000)
    settle(page)


def shelved(page):
    return list(pd.read_csv(io.BytesIO(download(page, "Scores as CSV"))).file.unique())


def type_date(page, digits):
    page.get_by_test_id("stDateInput").get_by_role("spinbutton").first.click()
    page.keyboard.type(digits)
    page.keyboard.press("Escape")


def test_a_double_click_deletes_one_run(page, url):
    for number in range(4):
        run_store.save(made_run([0, 1] * 4, [0.2, 0.7] * 4, f"run-{number}"))
    visit(page, url, "Evaluation?view=run")
    for left, gap_ms in zip((3, 2, 1), GAPS_MS, strict=True):
        press(page, "Delete")
        click_twice(page, "Delete this run", gap_ms)
        assert len(run_store.own_paths()) == left


def test_a_double_click_dismisses_one_job(page, url):
    for number in range(4):
        order, status = Order(kind="measure", cohort="c"), Status(state="cancelled", asked_at=number)
        files = {"order.json": order.encode(), "status.json": status.encode()}
        workspace.write_folder(workspace.folder("jobs") / str(number), files)
    visit(page, url, "Train")
    for left, gap_ms in zip((3, 2, 1), GAPS_MS, strict=True):
        click_twice(page, "Dismiss", gap_ms)
        assert len(job_store.listing()[0]) == left


@pytest.mark.slow
def test_scores_wait_for_the_batch_and_a_double_click_discards_one(page, url, tmp_path):
    files = [write(tmp_path / f"{number}.wav", voice(number, 240 if number == 4 else 5)) for number in range(5)]
    upload(visit(page, url, "Analyze"), *files, wait=False)
    assert shelved(page) == [file.name for file in files]
    for left, gap_ms in zip((4, 3, 2), GAPS_MS, strict=True):
        click_twice(settle(page), "Discard", gap_ms)
        assert shelved(page) == [file.name for file in files[-left:]]


def start_recording(page):
    settle(page).get_by_role("button", name="Record", exact=True).click()
    page.get_by_role("button", name="Stop recording").wait_for()


def stop_recording(page):
    page.get_by_text(re.compile(r"^0:(0[6-9]|[1-5]\d)$")).wait_for()
    page.get_by_role("button", name="Stop recording").click()
    page.get_by_text("More like").wait_for()


@pytest.mark.slow
def test_a_recording_under_way_goes_on_when_another_is_discarded(page, url):
    def discard():
        press(settle(page), "Discard")
        press(page, "Discard it for good")
        expect(page.get_by_role("heading", name="Results")).to_have_count(0)

    visit(page, url, "Analyze").get_by_text("Use the simple recorder").click()
    start_recording(page)
    stop_recording(page)
    start_recording(page)
    discard()
    stop_recording(page)
    assert len(shelved(settle(page))) == 1


def test_a_decimal_comma_is_typed_or_pasted_into_a_number_box(page, url):
    save("commas", wav(voice(9, 5)), "P1", None, new_scales=[PHQ_9], visit="baseline")
    visit(page, url, "Cohorts?cohort=commas").get_by_role("radio", name="Visits").click()
    choose(settle(page), "Visit to correct", "participant P1")
    for enter, text, total in ((page.keyboard.type, "1,5", 1.5), (page.keyboard.insert_text, "2,25", 2.25)):
        fill(page, "PHQ-9 total", "")
        page.get_by_label("PHQ-9 total", exact=True).focus()
        enter(text)
        press(page, "Save the correction")
        assert cohort_store.load("commas").visits[0].scores == {"PHQ-9": total}


def test_a_comma_in_a_number_of_steps_stands_for_thousands(page, url, tmp_path):
    tcc("import", make_clinic(tmp_path, seconds=6), "--name", "steps")
    unfold(visit(page, url, "Train?cohort=steps"), "More settings")
    steps = page.get_by_label("Training steps", exact=True)
    steps.press_sequentially("1,200")
    steps.blur()
    settle(page)
    expect(steps).to_have_value("1200")


@pytest.mark.slow
def test_an_unsaved_recording_is_discarded_only_once_that_is_confirmed(page, url):
    visit(page, url, "Analyze").get_by_text("Use the simple recorder").click()
    start_recording(page)
    stop_recording(page)
    click_twice(settle(page), "Discard", 350)
    expect(page.get_by_text("has not been saved into a cohort")).to_be_visible()
    page.reload()
    assert len(shelved(settle(page))) == 1
    press(page, "Discard")
    press(page, "Discard it for good")
    page.reload()
    expect(settle(page).get_by_role("heading", name="Results")).to_have_count(0)


@pytest.mark.slow
def test_saving_an_interview_with_every_slip(page, url, tmp_path):
    def stored():
        (only,) = cohort_store.load("slips").visits
        return only.date, only.scores, [(file.task, file.kept) for file in only.files[1:]]

    def refused(words):
        press(page, "Save")
        expect(page.get_by_test_id("stAlertContentError")).to_contain_text(words)
        assert stored() == ("2026-01-01", {}, [])

    save("slips", wav(voice(9, 5)), "P1", None, new_scales=[PHQ_9], visit="baseline")
    upload(visit(page, url, "Analyze"), write(tmp_path / "talk.wav", voice(1, 12)))
    unfold(page, "Save into a cohort")
    choose(page, "Cohort", "slips")
    page.get_by_label("Participant id", exact=True).fill("P1")
    page.keyboard.press("Enter")
    expect(settle(page).get_by_test_id("stAlertContentError")).to_have_count(0)
    refused("give the date, or name the visit")
    choose(page, "Visit", "baseline")
    type_date(page, "20260203")
    fill(page, "PHQ-9 total", 14)
    page.get_by_label("PHQ-9 total", exact=True).press("Enter")
    refused("has the date 2026-01-01 for participant P1, visit baseline, and you gave 2026-02-03")
    type_date(page, "20260101")
    choose(page, "Task", "interview")
    click_twice(page, "Save", 350)
    expect(page.get_by_text("the interviewer's speech would be measured")).to_be_visible()
    refused("remove the other voice")
    page.get_by_text("Save it with every voice in it", exact=True).click()
    click_twice(page, "Save", 350)
    expect(page.get_by_text("with the date 2026-01-01, the task interview and a PHQ-9 of 14.")).to_be_visible()
    assert stored() == ("2026-01-01", {"PHQ-9": 14}, [("interview", None)])

    unfold(page, "Remove the interviewer")
    turns = write(tmp_path / "turns.csv", "start,end,speaker\n0,6,Doctor\n6,12,Patient\n")
    page.locator("input[type=file]").last.set_input_files(turns)
    choose(page, "The participant is", "Patient")
    press(page, "Apply")
    press(page, "Save")
    expect(page.get_by_text("It replaces the earlier save")).to_be_visible()
    assert stored() == ("2026-01-01", {"PHQ-9": 14}, [("interview", [(6, 12)])])


@pytest.mark.slow
def test_two_voices_are_warned_of_and_marks_outlast_a_second_click(page, url):
    tab(visit(page, url, "Analyze"), "Sample")
    press(page, "Two voices")
    unfold(page, "Save into a cohort")
    expect(page.get_by_text("both would be saved as the participant's")).to_be_visible()
    unfold(page, "Correct it")
    for start_s, name in ((0, "This is Voice 1"), (9, "This is Voice 2")):
        fill(page, "From (s)", start_s)
        click_twice(page, name, 350)
    click_twice(page, "Undo the last mark", 350)
    press(page, "Two voices")
    expect(page.get_by_text("Marked:")).to_have_text("Marked: 0.0 to 3.0 s is Voice 1.")
    click_twice(page, "Voice 1 is the participant", 600)
    expect(page.get_by_text("is scored and measured, as you confirmed")).to_be_visible()
    expect(page.get_by_text("both would be saved as the participant's")).to_have_count(0)
