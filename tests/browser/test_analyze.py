import io
import json
import re

import numpy as np
import pytest
import soundfile
import soxr
from playwright.sync_api import expect
from scipy.signal import correlate

import tcc_core
from tcc_core.storage import cohort_store
from tests.browser.driving import choose, download, fill, press, settle, tab, unfold, upload, visit
from tests.speech import RATE, SAMPLES, sample, voice, write

# Notes what each microphone track was really opened with.
WATCH_MICROPHONE = """
const real = MediaDevices.prototype.getUserMedia;
MediaDevices.prototype.getUserMedia = async function (wanted) {
    const stream = await real.call(this, wanted);
    const {echoCancellation, noiseSuppression, autoGainControl} = stream.getAudioTracks()[0].getSettings();
    window.top.processing = [echoCancellation, noiseSuppression, autoGainControl];
    return stream;
}"""


def check_recording(page, at_least_s):
    """It is the fake microphone's speech, unprocessed, and it has the score that its audio gets."""
    page.get_by_text("More like").wait_for()
    settle(page)
    assert page.evaluate("window.processing") == [False, False, False]
    (result,), audio = json.loads(download(page, "JSON")), download(page, "Audio")
    sound = soxr.resample(*soundfile.read(io.BytesIO(audio)), RATE)
    assert len(sound) > at_least_s * RATE
    source, likeness = np.tile(sample(), 2), []
    for piece in sound[RATE : 5 * RATE].reshape(8, -1):
        start = correlate(source, piece, "valid").argmax()
        likeness.append(np.corrcoef(source[start : start + len(piece)], piece)[0, 1])
    assert np.nanmedian(likeness) > 0.5
    return result, audio


def test_live_recording_scores_while_one_speaks(page, url, tmp_path):
    page.add_init_script(WATCH_MICROPHONE)
    recorder = visit(page, url, "Analyze").frame_locator("iframe")
    recorder.get_by_role("button", name="Start recording").click()
    page.get_by_text("Score so far").wait_for()
    expect(page.get_by_text("Microphone level")).to_be_visible()
    page.get_by_text(re.compile(r"0:[1-5]\d recorded")).wait_for()
    recorder.get_by_role("button", name="Stop").click()
    result, audio = check_recording(page, 10)
    assert result["score"] == pytest.approx(tcc_core.score(write(tmp_path / "said.wav", audio)).score, abs=1e-5)


@pytest.mark.slow
def test_the_simple_recorder(page, url):
    page.add_init_script(WATCH_MICROPHONE)
    visit(page, url, "Analyze").get_by_text("Use the simple recorder").click()
    settle(page).get_by_role("button", name="Record", exact=True).click()
    page.get_by_text(re.compile(r"^0:(0[7-9]|[1-5]\d)$")).wait_for()
    page.get_by_role("button", name="Stop recording").click()
    assert check_recording(page, 5)[0]["speech_s"] > 3


def test_uploads_are_scored_and_a_bad_one_costs_only_itself(page, url, tmp_path):
    good, bad = write(tmp_path / "good.mp3", voice(1, 20)), write(tmp_path / "bad.wav", "not sound")
    upload(visit(page, url, "Analyze"), good, bad)
    expected = tcc_core.score(good)
    expect(page.get_by_test_id("stMetricValue")).to_have_text(f"{expected.score:.2f}")
    expect(page.get_by_text("It does not measure depression.").first).to_be_visible()
    expect(page.get_by_text("The attention of tcc-kernel-taught is nearly even")).to_be_visible()
    unfold(page, "The full attention maps")
    for title in ("Moment attended to (s)", "Attention of tcc-kernel-taught", "What moved tcc-kernel-taught"):
        expect(page.locator(".js-plotly-plot").get_by_text(title).first).to_be_visible()
    expect(page.get_by_text("log-odds")).to_have_count(0)
    choose(page, "Segment", "Segment 2")
    expect(page.get_by_text(f"gives this segment {expected.segments[1].score:.2f}")).to_be_visible()
    choose(page, "Beside it (optional)", "tcc-softmax-taught")
    expect(page.get_by_test_id("stMetricValue")).to_have_text(
        [f"{expected.score:.2f}", f"{tcc_core.score(good, 'tcc-softmax-taught').score:.2f}"]
    )
    assert download(page, "CSV").decode().count("good.mp3,tcc-softmax-taught,sad") == len(expected.segments)
    choose(page, "Recording", "bad.wav")
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("bad.wav is not an audio file")


@pytest.mark.slow
def test_removing_the_interviewer_and_saving_into_a_cohort(page, url, home, tmp_path):
    turns = write(tmp_path / "turns.csv", "start,end,speaker\n0,10,Doctor\n10,20,Patient\n")
    upload(visit(page, url, "Analyze"), SAMPLES / "synthetic-man.flac")
    unfold(page, "Remove the interviewer")
    page.locator("input[type=file]").last.set_input_files(turns)
    choose(page, "The participant is", "Patient")
    press(page, "Apply")
    (result,) = json.loads(download(page, "JSON"))
    assert 10 <= result["segments"][0]["start_s"] < result["segments"][-1]["end_s"] <= 20
    assert not list(home.glob("recordings/*/*")) + list(home.glob("cache/*"))

    unfold(page, "Save into a cohort")
    for label, text in (
        ("Name of the new cohort", "collected"),
        ("Participant id", "007"),
        ("PHQ-9 total", 14),
    ):
        fill(page, label, text)
    page.get_by_test_id("stDateInput").get_by_role("spinbutton").first.click()
    page.keyboard.type("20240304")
    page.keyboard.press("Escape")
    press(page, "Save")
    expect(page.get_by_text("Saved in collected as participant 007")).to_be_visible()
    (saved,) = cohort_store.load("collected").visits
    assert (saved.scores, saved.files[0].kept) == ({"PHQ-9": 14}, [(10, 20)])


@pytest.mark.slow
def test_two_voices_are_found_chosen_marked_and_given_back(page, url):
    tab(visit(page, url, "Analyze"), "Sample")
    press(page, "Two voices")
    expect(page.get_by_text("Two voices were found.")).to_be_visible()
    unfold(page, "Correct it")
    press(page, "This is Voice 2")
    assert [line.split()[7] for line in download(page, "RTTM").decode().splitlines()[:3]] == [
        "voice2",
        "voice1",
        "voice2",
    ]
    page.get_by_text("Also sort the rest again").click()
    expect(settle(page).get_by_text("that you did not mark")).to_be_visible()
    first_turn = download(page, "RTTM").decode().splitlines()[0].split()
    assert (float(first_turn[3]) < 1, first_turn[7]) == (True, "voice2")
    press(page, "Voice 1 is the participant")
    page.reload()
    (result,) = json.loads(download(settle(page), "JSON"))
    assert (result["turns"], result["segments"][0]["start_s"] > 7, result["speech_s"] < 32) == ("confirmed", True, True)
    press(page, "Undo")
    expect(page.get_by_role("button", name="Voice 2 is the participant")).to_be_visible()


@pytest.mark.slow
def test_users_at_once_each_get_their_own_result(new_page, url, tmp_path):
    files = [write(tmp_path / f"user-{n}.wav", voice(n, 6)) for n in range(2)]
    pages = [visit(new_page(), url, "Analyze") for _ in files]
    for page in pages:
        tab(page, "Upload")
    for page, file in zip(pages, files, strict=True):
        upload(page, file, wait=False)
    for page, file in zip(pages, files, strict=True):
        page.get_by_text("More like").wait_for()
        (result,) = json.loads(download(settle(page), "JSON"))
        assert (result["file"], result["score"]) == (file.name, pytest.approx(tcc_core.score(file).score, abs=1e-5))
