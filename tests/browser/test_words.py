"""Transcribing, reading, correcting and hearing words."""

import re

import pytest
from playwright.sync_api import expect

from scripts.sample_texts import MORNING
from tcc_core.features.words.model_files import RECOGNISER, SENTENCE_ENCODER
from tcc_core.features.words.transcripts import transcript_of
from tcc_core.storage import cohort_store
from tests.browser.driving import choose, download, fill, press, settle, unfold, upload, visit
from tests.speech import SAMPLES, sample, write
from tests.tools import tcc
from tests.words import models
from tests.words.made import make_talks

HOSTILE = "<img src=//example.org/a.png> **bold** ![x](//example.org/b.png) :smile: $x$"


def type_correction(page, line, text):
    choose(page, "Hear or correct a line", line)
    page.get_by_role("textbox", name="What was said").fill(text)
    page.get_by_role("button", name="Save the correction").dblclick()
    settle(page)


def test_a_recording_is_transcribed_corrected_heard_and_saved(page, url):
    RECOGNISER.use_copy(models.required(models.TINY), RECOGNISER.usual)
    upload(visit(page, url, "Analyze"), SAMPLES / "synthetic-woman.flac")
    page.get_by_role("button", name="Transcribe").dblclick()
    word = page.locator(".st-key-segment-figure .textpoint", has_text="computer")
    expect(word).to_be_visible()
    settle(page)
    player = page.locator(".st-key-segment-sound audio")
    for _ in range(2):
        player.evaluate("(audio) => { audio.currentTime = 0; }")
        word.click(force=True)
        page.wait_for_function("(audio) => audio.paused && audio.currentTime > 0", arg=player.element_handle())
    start_s, end_s = player.evaluate("(audio) => [audio.played.start(0), audio.played.end(0)]")
    assert 1.5 < start_s < end_s < 4
    assert end_s - start_s < 1.3

    type_correction(page, "Line 1,", HOSTILE)
    expect(page.locator("[class*=st-key-transcript-]")).to_contain_text(HOSTILE)
    expect(page.locator(".st-key-segment-figure .textpoint", has_text="<img")).to_be_visible()
    assert b"&lt;img src" in download(page, "Words as VTT")
    page.reload()
    expect(settle(page).locator("[class*=st-key-transcript-]")).to_contain_text(HOSTILE)
    unfold(page, "Save into a cohort")
    fill(page, "Name of the new cohort", "saved")
    fill(page, "Participant id", "P1")
    choose(page, "Visit", "baseline")
    press(page, "Save")
    assert transcript_of(cohort_store.load("saved").visits[0].files[0]).text.startswith(HOSTILE)


@pytest.mark.slow
def test_a_cohort_is_transcribed_as_a_job_and_checked_against_its_passage(page, url, tmp_path):
    RECOGNISER.use_copy(models.required(models.TINY), RECOGNISER.usual)
    write(tmp_path / "A.wav", sample())
    write(tmp_path / "B.wav", sample("synthetic-man-slow"))
    table = write(tmp_path / "t.csv", "path,participant,phq9,task\nA.wav,A,3,reading\nB.wav,B,4,reading\n")
    tcc("import", table, "--name", "read")
    visit(page, url, "Cohorts?cohort=read").get_by_role("radio", name="Words").click()
    choose(settle(page), "Language", "English")
    page.get_by_role("button", name="Transcribe 2 recording(s)").dblclick()
    expect(page.get_by_text("2 were transcribed here")).to_be_visible()
    expect(page.get_by_role("button", name="Stop")).to_have_count(0)
    type_correction(settle(page), "Line 1,", "This is Quorvath.")
    assert transcript_of(cohort_store.load("read").visits[0].files[0]).text.startswith("This is Quorvath.")
    expect(page.get_by_role("combobox", name="Hear or correct a line")).to_have_value(re.compile("Quorvath"))
    page.get_by_role("textbox", name="What was said").fill("This is nobody.")
    press(page, "Save the correction")
    assert list(cohort_store.load("read").visits[0].files[0].corrected_words.values()) == ["This is nobody."]
    press(page, "Put back the original")
    assert cohort_store.load("read").visits[0].files[0].corrected_words == {}
    assert b"synthetic" in download(page, "Words as TextGrid")
    page.get_by_role("textbox", name="The passage").fill(MORNING)
    press(page, "Save the passage")
    page.get_by_role("radio", name="Review").click()
    choose(settle(page), "Recording, the most doubtful first", "B")
    expect(page.get_by_text("It may be another passage")).to_be_visible()


@pytest.mark.slow
def test_evaluation_sets_a_run_against_the_words(page, url, tmp_path):
    SENTENCE_ENCODER.use_copy(models.required(models.MINI), SENTENCE_ENCODER.usual)
    tcc("import", make_talks(tmp_path, "words", people=20), "--name", "talks")
    run = tcc("train", "talks", "--model", "mfcc-logistic", "--folds", 4, "--json").json["run"]
    visit(page, url, f"Evaluation?run={run}").get_by_role("button", name="Set it against the words").dblclick()
    expect(page.get_by_text("The words alone do better than chance: their AUC")).to_be_visible()
    expect(page.get_by_text("and the voice is not shown to add to them")).to_be_visible()
    assert b"The voice against the words" in download(settle(page), "Report")
