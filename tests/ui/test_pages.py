"""What the pages do that needs no browser."""

import ast
import io
import threading
from types import SimpleNamespace

import av
import numpy as np
import pytest
import soundfile
import soxr
from streamlit.testing.v1 import AppTest

from tcc_core import TccError, hub, limits, score
from tcc_core.features import encoder_files
from tcc_core.inference import scoring
from tcc_core.models import checkpoint
from tcc_core.opening import open_recording
from tcc_ui import background
from tcc_ui.analyze import live, recorder, shelf
from tests.speech import RATE, ROOT, SAMPLES, sample, voice, wav
from tests.tools import spawn, tcc


def opened(page):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    return app.switch_page(f"pages/{page}.py").run()


def test_changing_a_widget_neither_recomputes_nor_loses_a_result(monkeypatch):
    app = opened("Analyze")
    next(button for button in app.button if button.label == "Synthetic woman").click().run()
    shown = app.metric[0].value
    assert shown == f"{score(SAMPLES / 'synthetic-woman.flac').score:.2f}"
    monkeypatch.delattr(scoring, "score_recording")
    next(box for box in app.selectbox if box.label == "Segment").set_value(1).run()
    assert (app.metric[0].value, len(app.error)) == (shown, 0)


@pytest.mark.parametrize("page", ["Cohorts", "Train", "Evaluation", "Analyze"])
def test_a_damaged_item_is_named_on_its_page(page, study, home):
    for path in ("cohorts/study.json", f"runs/{study}/run.json", "checkpoints/mine.safetensors"):
        (home / path).write_text("{")
    app = opened(page)
    assert not app.exception
    assert any("is damaged" in alert.value for alert in [*app.error, *app.warning])


def test_the_encoder_and_dam_are_offered_and_not_fetched_unasked(monkeypatch):
    monkeypatch.setattr(encoder_files, "find", lambda name: None)
    monkeypatch.delattr(hub, "fetch")
    app = opened("Analyze").selectbox(key="checkpoint").set_value("tcc-whisper").run()
    assert "Download the encoder" in [button.label for button in app.button]
    app.selectbox(key="checkpoint").set_value("dam").run()
    assert "Download DAM" in [button.label for button in app.button]
    assert any("736 MB" in text.value and "Apache" in text.value for text in app.markdown)
    assert not app.error


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("http://localhost:8501", True),
        ("http://127.0.0.1/x", True),
        ("https://lab.invalid", True),
        ("http://lab.invalid", False),
    ],
)
def test_the_microphone_needs_https_away_from_localhost(url, allowed):
    assert recorder.allows_microphone(url) == allowed


def frames(sound):
    """As aiortc delivers them: 20 ms of packed stereo at 48 kHz."""
    pcm = (soxr.resample(sound, RATE, 48000) * 32767).astype(np.int16)
    for block in pcm[: len(pcm) // 960 * 960].reshape(-1, 960):
        frame = av.AudioFrame.from_ndarray(block.repeat(2)[None], "s16", "stereo")
        frame.sample_rate = 48000
        yield frame


@pytest.fixture
def microphone():
    kept = []
    return live.Recorder(lambda audio, remark: kept.append((soundfile.read(io.BytesIO(audio))[0], remark))), kept


def test_live_scores_follow_the_speech_and_no_frame_is_lost(microphone):
    (recording, kept), sound = microphone, sample()[: 24 * RATE]
    for number, frame in enumerate(frames(sound), 1):
        recording.on_frame(frame)
        if number % 200 == 0:
            recording.live.catch_up(checkpoint.load("tcc-kernel"))
    provisional = recording.live.result
    recording.on_ended()
    ((whole, remark),) = kept
    assert (len(whole), remark) == (len(sound), None)
    assert np.corrcoef(whole, sound)[0, 1] > 0.999
    final = scoring.score_recording(open_recording(wav(whole), "x"), checkpoint.load("tcc-kernel"))
    assert [s.start_s for s in provisional.segments] == pytest.approx([s.start_s for s in final.segments], abs=0.5)
    assert provisional.score == pytest.approx(final.score, abs=0.1)


def test_the_live_recorder_says_so_when_it_ends_without_sound(monkeypatch):
    def connecting(is_so):
        state = SimpleNamespace(playing=False, signalling=is_so)
        monkeypatch.setattr(recorder, "webrtc_streamer", lambda *_, **__: SimpleNamespace(state=state))
        return [warning.value for warning in app.run().warning]

    def script():
        import streamlit as st

        from tcc_ui.analyze import recorder, shelf

        recorder.microphone(st.session_state.setdefault("shelf", shelf.Shelf()), None)

    monkeypatch.setattr(recorder, "create_audio_sink_track", lambda *_: None)
    app = AppTest.from_function(script, default_timeout=60)
    assert connecting(False) == connecting(True) == []
    assert "stopped before any sound arrived" in connecting(False)[0]
    connecting(True)
    app.session_state["shelf"].recorder.on_frame(next(iter(frames(sample()[:RATE]))))
    app.session_state["shelf"].recorder.on_ended()
    assert connecting(False) == []


def test_a_live_recording_keeps_what_was_said_at_its_limit(microphone, monkeypatch):
    monkeypatch.setattr(limits, "LIVE_S", 2)
    recording, kept = microphone
    for frame in frames(sample()[: 5 * RATE]):
        recording.on_frame(frame)
    recording.on_ended()
    ((sound, remark),) = kept
    assert len(sound) / RATE == pytest.approx(2, abs=0.1)
    assert "limit" in remark


def test_a_live_recording_keeps_what_was_said_when_the_line_drops(microphone):
    recording, kept = microphone
    for frame in frames(sample()[:RATE]):
        recording.on_frame(frame)
    recording.check_line()
    assert not kept
    recording.live.heard_at -= live.SILENT_LINE_S + 1
    recording.check_line()
    assert (len(kept[0][0]), "lost" in kept[0][1]) == (RATE, True)


def test_old_uploads_let_go_of_their_audio_but_recordings_never_do(monkeypatch):
    monkeypatch.setattr(shelf, "KEPT_UPLOADS", 1)
    own = shelf.Shelf()
    for number in range(4):
        own.add([take := shelf.Take("a.wav", wav(voice(number, 4)), from_microphone=number == 0)])
        own.score(take, "tcc-kernel").done.wait()
    assert [take.name for take in own.takes] == ["a.wav", "a.wav (2)", "a.wav (3)", "a.wav (4)"]
    assert [take.audio is None for take in own.takes] == [False, True, False, False]
    assert own.score(own.takes[1], "tcc-kernel").value.speech_s > 3
    with pytest.raises(TccError, match="upload it again"):
        own.takes[1].open()


def test_one_users_batch_does_not_hold_up_another():
    gate, busy = threading.Event(), background.Lane()
    batch = [busy.add(background.Work(lambda _: gate.wait())) for _ in range(50)]
    other = background.Lane().add(background.Work(lambda _: 7))
    finished = other.done.wait(60)
    gate.set()
    assert (finished, other.value) == (True, 7)
    assert batch[-1].done.wait(60)


def test_every_callback_is_guarded():
    callbacks = [
        keyword.value
        for path in [*ROOT.glob("tcc_ui/**/*.py"), *ROOT.glob("pages/*.py")]
        for keyword in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(keyword, ast.keyword) and keyword.arg in ("on_change", "on_click", "on_select")
    ]
    functions = [ast.unparse(value) for value in callbacks if not isinstance(value, ast.Constant)]
    assert len(functions) >= 5
    assert [text for text in functions if not text.startswith("frame.callback(")] == []


def test_runs_of_different_data_under_one_name_are_not_set_side_by_side(study):
    tcc("remove", "study", "--participant", "P001", "--yes")
    tcc("train", "study", "--model", "mfcc-logistic", "--protocol", "paper")
    app = opened("Evaluation")
    app.session_state["view"] = "New people or not"
    app.run()
    assert [option.split(",")[0] for option in app.selectbox[0].options[:2]] == ["study (15 visits", "study (16 visits"]
    assert any("No model has been run under two protocols" in text.value for text in app.markdown)


def test_a_callback_is_finished_though_the_next_click_has_come():
    def script():
        import streamlit as st
        from streamlit.runtime.scriptrunner import RerunData, get_script_run_ctx

        from tcc_ui import frame

        def keep():
            get_script_run_ctx().script_requests.request_rerun(RerunData())
            st.session_state["kept"] = st.session_state["typed"]

        st.text_input("Typed", key="typed", on_change=frame.callback(keep))

    app = AppTest.from_function(script, default_timeout=60).run()
    assert app.text_input[0].input("speech").run().session_state["kept"] == "speech"


def test_pages_that_run_no_model_do_not_wait_for_torch(study):
    program = """if True:
        import sys
        from streamlit.testing.v1 import AppTest
        for page in ("app.py", "pages/Collect.py", "pages/Cohorts.py", "pages/Study.py", "pages/Evaluation.py"):
            drawn = AppTest.from_file(f"{sys.argv[1]}/{page}", default_timeout=120).run()
            print(page, bool(drawn.exception or drawn.error or "torch" in sys.modules))
    """
    assert spawn("-c", program, ROOT).communicate()[0].split()[1::2] == ["False"] * 5
