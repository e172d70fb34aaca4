import tracemalloc

import numpy as np
import pytest
import soxr
import torch
from hypothesis import given, strategies as st

from tcc_core import TccError, limits, spans
from tcc_core.audio import segments, speech
from tcc_core.audio.decode import decode
from tcc_core.audio.segments import SEGMENT, Piece
from tcc_core.features.mfcc import FLOOR_DB, mfcc
from tcc_core.inference import scoring
from tcc_core.opening import open_recording
from tcc_core.turns.file import TurnsFile
from tests.speech import RATE, encoded, sample, silent_video, voice, wav, write

SPEECH = sample()[: 12 * RATE]
FORMATS = {
    "8-bit": lambda: wav(SPEECH, subtype="PCM_U8"),
    "24-bit 44.1 kHz": lambda: wav(soxr.resample(SPEECH, RATE, 44100), 44100, "PCM_24"),
    "float 96 kHz": lambda: wav(soxr.resample(SPEECH, RATE, 96000), 96000, "FLOAT"),
    "flac": lambda: wav(SPEECH, format="FLAC"),
    "vorbis": lambda: wav(SPEECH, subtype="VORBIS", format="OGG"),
    "mp3": lambda: encoded(SPEECH, "mp3", "libmp3lame"),
    "opus": lambda: encoded(SPEECH, "ogg", "libopus"),
    "m4a": lambda: encoded(SPEECH, "ipod", "aac"),
    "mp4": lambda: encoded(SPEECH, "mp4", "aac"),
    "webm": lambda: encoded(SPEECH, "webm", "libopus"),
    "sphere": lambda: wav(SPEECH, format="NIST"),
    "au": lambda: wav(SPEECH, format="AU"),
    "avi": lambda: encoded(SPEECH, "avi", "pcm_s16le"),
}


def samples_of(source, channel=None):
    wave = decode(source, "x", channel).wave
    return wave.read(0, len(wave))


def heard(samples, **options):
    return open_recording(wav(samples, subtype="FLOAT"), "x", **options)


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_decodes_whatever_its_name(kind, tmp_path):
    path = write(tmp_path / "wrong.txt", FORMATS[kind]())
    found = samples_of(path)
    assert decode(path, "x").warnings == []
    assert len(found) == pytest.approx(len(SPEECH), abs=0.06 * RATE)
    assert np.corrcoef(found[: 11 * RATE], SPEECH[: 11 * RATE])[0, 1] > 0.95
    assert np.array_equal(found, samples_of(path.read_bytes()))


@pytest.mark.parametrize("kind", FORMATS)
def test_a_truncated_file_never_passes_silently(kind):
    whole = FORMATS[kind]()
    try:
        said = " ".join(decode(whole[: len(whole) * 2 // 3], "x").warnings)
    except TccError as error:
        said = str(error)
    assert "damaged" in said


@pytest.mark.parametrize("other", [0, -1, 1])
def test_a_silent_or_inverted_channel_keeps_the_speech(other):
    found = samples_of(wav(np.stack([SPEECH, other * SPEECH], 1)))
    assert abs(np.corrcoef(found, SPEECH)[0, 1]) > 0.999
    assert found.std() > 0.49 * SPEECH.std()


def test_a_channel_can_be_chosen():
    stereo = wav(np.stack([voice(1), SPEECH], 1))
    assert samples_of(stereo, 2) == pytest.approx(SPEECH, abs=1e-4)
    with pytest.raises(TccError, match="no channel 3"):
        decode(stereo, "x", 3)


@pytest.mark.parametrize(
    "playlist",
    ["ffconcat version 1.0\nfile secret.wav\n", "#EXTM3U\n#EXT-X-TARGETDURATION:12\n#EXTINF:12,\n{}\n#EXT-X-ENDLIST\n"],
)
def test_an_upload_cannot_open_another_file(playlist, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    secret = write(tmp_path / "secret.wav", SPEECH)
    with pytest.raises(TccError, match="not an audio file"):
        decode(write(tmp_path / "x.m3u8", playlist.format(secret)), "x.m3u8")


BAD = {
    "is silent": lambda: wav(np.zeros(5 * RATE)),
    "no speech": lambda: wav(0.3 * np.sin(np.arange(10 * RATE) * 0.17)),
    "at least 3 s": lambda: wav(SPEECH[: 2 * RATE]),
    "lasts only 0.03 s, and at least 3 s": lambda: wav(SPEECH[RATE : RATE + 512]),
    "empty file": lambda: b"",
    "header but no sound": lambda: wav(np.zeros(0)),
    "not finite": lambda: wav(np.r_[SPEECH, np.nan, SPEECH], subtype="FLOAT"),
    "not an audio file": lambda: b"participant,label\n" * 200,
    "no sound track": silent_video,
}


@pytest.mark.parametrize("cause", BAD)
def test_bad_input_gets_one_sentence_with_its_name_and_cause(cause):
    with pytest.raises(TccError, match=rf"^visit\.wav .*{cause}.*\.$"):
        scoring.cut(open_recording(BAD[cause](), "visit.wav"))


@pytest.mark.parametrize("stated", [True, False])
def test_a_small_file_that_expands_past_the_limit_is_refused_in_little_memory(stated, monkeypatch):
    monkeypatch.setattr(limits, "RECORDING_S", 600)
    small = bytearray(wav(np.zeros(1800 * RATE, np.int16), format="FLAC"))
    if not stated:
        small[22:26] = bytes(4)  # STREAMINFO's count of samples; 0 means unknown
    tracemalloc.start()
    with pytest.raises(TccError, match="longer than the limit"):
        decode(bytes(small), "x")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(small) < 200_000
    assert peak < 5e6


@pytest.mark.slow
def test_mfccs_equal_librosas():
    import librosa

    segment = sample()[:SEGMENT]
    power = librosa.feature.melspectrogram(
        y=segment, sr=RATE, n_fft=512, win_length=400, hop_length=160, n_mels=64, fmax=7600
    )
    expected = librosa.feature.mfcc(S=librosa.power_to_db(power, amin=10 ** (FLOOR_DB / 10), top_db=None), n_mfcc=40)
    assert np.abs(mfcc(segment[None])[0] - expected.T[:900]).max() < 2e-3


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_batched_speech_detection_finds_what_stock_silero_finds():
    from silero_vad import get_speech_timestamps, load_silero_vad

    long = np.r_[sample("synthetic-man-slow"), np.zeros(RATE, "f4"), SPEECH]  # several batches of frames
    wave = decode(wav(long), "x").wave
    stock = get_speech_timestamps(
        torch.from_numpy(wave.read(0, len(wave))),
        load_silero_vad(),
        min_silence_duration_ms=speech.KEPT_PAUSE_MS,
        speech_pad_ms=speech.PADDING_MS,
    )
    assert len(stock) > 4
    assert speech.find_speech(speech.speech_probabilities(wave, 1.0), len(wave)) == [
        (s["start"], s["end"]) for s in stock
    ]


def test_a_very_quiet_recording_has_the_same_speech():
    assert heard(SPEECH * 0.003).speech == heard(SPEECH).speech


def test_a_constant_offset_changes_nothing():
    plain, shifted = heard(SPEECH), heard(SPEECH + 0.02)
    assert shifted.speech == plain.speech
    assert shifted.read(0, RATE) == pytest.approx(plain.read(0, RATE), abs=1e-4)


@pytest.mark.parametrize(
    ("word", "spoiled"),
    [
        ("clipped", lambda: np.clip(SPEECH * 12, -1, 1)),
        ("noisy", lambda: SPEECH + np.random.default_rng(0).normal(0, SPEECH.std() / 3, len(SPEECH))),
        ("narrow", lambda: soxr.resample(soxr.resample(SPEECH, RATE, 8000), 8000, RATE)),
    ],
)
def test_poor_quality_is_named(word, spoiled):
    assert heard(SPEECH).quality.warnings() == []
    assert word in " ".join(heard(spoiled()).quality.warnings())


def test_turns_keep_only_the_participant():
    turns = ("t.txt", b"0\t4\tDoctor\n3.5\t9\tPatient\n9\t12\tDoctor\n")
    kept = heard(SPEECH, turns=TurnsFile(turns), speaker="patient")
    assert kept.speech[0][0] >= 4 * RATE
    assert kept.speech[-1][1] <= 9 * RATE
    assert kept.speech_s > 4


def test_a_short_segment_is_filled_with_itself():
    recording = heard(SPEECH[: 5 * RATE])
    (segment,) = scoring.cut(recording)
    (filled,), own = segments.filled([segment], [recording]), segments.length(segment)
    assert own < len(filled) == SEGMENT
    assert np.array_equal(filled[own : own + 1000], filled[:1000])


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 5 * RATE), st.integers(1, 25 * RATE)), max_size=8))
def test_windows_hold_the_speech_once_and_in_order(stretches):
    pieces, now = [], 0
    for file, pause, size in sorted(stretches):
        pieces.append(Piece(file, now + pause, now + pause + size))
        now += pause + size
    cut, total = segments.windows(pieces), segments.length(pieces)
    sizes = list(map(segments.length, cut))
    assert sizes == [SEGMENT] * (total // SEGMENT) + [total % SEGMENT] * (total % SEGMENT >= 3 * RATE)

    def places(some):
        return np.concatenate([np.zeros(0, int), *(np.arange(start, stop) * 3 + file for file, start, stop in some)])

    assert np.array_equal(places(piece for segment in cut for piece in segment), places(pieces)[: sum(sizes)])


def test_the_papers_sampling_keeps_turns_of_3_to_12_s():
    turns = [Piece(0, 0, round(seconds * RATE)) for seconds in (2.9, 3, 11, 12.1)]
    assert [segments.length(segment) / RATE for segment in segments.single_turns(turns)] == [3, 9]


SPANS = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=6)


@given(SPANS, SPANS)
def test_span_arithmetic_agrees_with_sets(a, b):
    def points(some):
        return {t for start, stop in some for t in range(int(start), int(stop))}

    assert points(spans.intersect(a, b)) == points(a) & points(b)
    assert points(spans.subtract(a, b)) == points(a) - points(b)
