"""Test audio, all derived from the project's synthetic samples."""

import functools
import io
from pathlib import Path

import av
import numpy as np
import soundfile
import soxr
from scipy.signal import lfilter

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "assets" / "samples"
CASES = ROOT / "tests" / "cases"
RATE = 16000
PHRASE = slice(270720, 318400)


@functools.cache
def sample(name="synthetic-woman"):
    return soundfile.read(SAMPLES / f"{name}.flac", dtype="float32")[0]


def voice(seed, seconds=12.0, dull=False):
    """Another pitch and stretch of text for each seed. `dull` is a cue that any model can learn."""
    rng = np.random.default_rng(seed)
    source = soxr.resample(
        sample(("synthetic-woman", "synthetic-man")[seed // 2 % 2]), RATE, RATE * rng.uniform(0.9, 1.1)
    )
    sound = np.resize(np.roll(source, -rng.integers(len(source))), int(seconds * RATE))
    if dull:
        sound = lfilter([0.1], [1, -0.9], sound)
    return (0.5 * sound / np.abs(sound).max() + rng.normal(0, 2e-4, len(sound))).astype("float32")


def with_pauses(pauses_s, edges_s=1.0):
    """One unbroken phrase again and again, with these silences between."""
    phrase = sample("synthetic-man")[PHRASE]
    parts = [np.pad(phrase, (0, round(pause_s * RATE))) for pause_s in [*pauses_s, 0]]
    sound = np.pad(np.concatenate(parts), round(edges_s * RATE))
    return (sound + np.random.default_rng(0).normal(0, 3e-4, len(sound))).astype("float32")


def vowel(pitch_hz, jitter_percent, seconds=3.0):
    """Pulses through three resonances, between silences, and the local jitter that their periods really have."""
    rng, fine = np.random.default_rng(0), 20 * RATE
    periods = (1 + rng.normal(0, jitter_percent / 113, round(seconds * pitch_hz))) / pitch_hz
    pulses = np.zeros(round((seconds + 1) * fine))
    pulses[np.rint((0.5 + periods.cumsum()) * fine).astype(int)] = 1
    sound = soxr.resample(pulses, fine, RATE)
    for hertz in (700, 1200, 2600):
        radius = np.exp(-np.pi * 130 / RATE)
        sound = lfilter([1, -0.3], [1, -2 * radius * np.cos(2 * np.pi * hertz / RATE), radius**2], sound)
    sound = 0.5 * sound / np.abs(sound).max() + rng.normal(0, 2e-4, len(sound))
    return sound.astype("float32"), 100 * np.abs(np.diff(periods)).mean() / periods.mean()


def shaped_vowel(pitch_hz=120, formants_hz=(700, 1200, 2600, 3400, 4400), seconds=3.0, strengths=None, hiss=2e-4):
    """A falling source through five resonances, between silences. `strengths` are those of its periods, in turn."""
    period = round(RATE / pitch_hz)
    pulses = np.zeros(round(seconds * RATE))
    pulses[::period] = np.resize(1.0 if strengths is None else strengths, len(pulses[::period]))
    sound = lfilter([1], [1, -0.9], pulses - pulses.mean())
    for hertz in formants_hz:
        radius = np.exp(-np.pi * (90 + hertz / 20) / RATE)
        sound = lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * hertz / RATE), radius**2], sound)
    sound = np.pad(0.5 * sound / np.abs(sound).max(), RATE // 2)
    return (sound + np.random.default_rng(0).normal(0, hiss, len(sound))).astype("float32")


def wav(samples, rate=RATE, subtype="PCM_16", format="WAV"):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, subtype, format=format)
    return file.getvalue()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(
        content if isinstance(content, bytes) else content.encode() if isinstance(content, str) else wav(content)
    )
    return path


def encoded(samples, container, codec, rate=48000, bit_rate=64000):
    file = io.BytesIO()
    with av.open(file, "w", format=container) as output:
        stream = output.add_stream(codec, rate, layout="mono")
        stream.bit_rate = bit_rate
        frame = av.AudioFrame.from_ndarray(soxr.resample(samples, RATE, rate)[None], "flt", "mono")
        frame.sample_rate, frame.pts = rate, 0
        output.mux(stream.encode(frame) + stream.encode(None))
    return file.getvalue()


def silent_video():
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as output:
        stream = output.add_stream("mpeg4", 5, width=32, height=32)
        for _ in range(5):
            output.mux(stream.encode(av.VideoFrame(32, 32, "yuv420p")))
        output.mux(stream.encode(None))
    return file.getvalue()


def make_clinic(folder, people=16, seconds=14.0, first=1):
    """A table and its recordings. Odd-numbered people score 15 on the PHQ-9, and sound dull."""
    rows = ["path,participant,phq9_total,sex,age,site"]
    for number in range(first, first + people):
        write(folder / "audio" / f"P{number:03}.wav", voice(number, seconds, dull=number % 2))
        sex, site = "fm"[number // 2 % 2], ("north", "south")[number // 4 % 2]
        rows.append(f"audio/P{number:03}.wav,P{number:03},{3 + 12 * (number % 2)},{sex},{30 + number},{site}")
    return write(folder / "study.csv", "\n".join(rows) + "\n")


def dialogue(first, second, turn_s=4):
    """The two take turns, the first first, with half a second between."""
    size = turn_s * RATE
    turns = [sound[start : start + size] for start in range(0, len(first), size) for sound in (first, second)]
    return np.concatenate([np.pad(turn, (0, RATE // 2)) for turn in turns])


def make_interviews(folder, people=4):
    """The woman interviews each of these men, and speaks first with the even-numbered ones. "solo" talks alone."""
    rows = ["path,participant,phq9", "solo.wav,solo,3"]
    write(folder / "solo.wav", sample("synthetic-man-slow")[: 12 * RATE])
    for number in range(people):
        man = soxr.resample(sample("synthetic-man"), RATE, RATE * (0.78, 0.9, 1.12, 1.3)[number])
        voices = [np.roll(sound, number * 3 * RATE)[: 8 * RATE] for sound in (sample(), man)]
        write(folder / f"P{number}.wav", dialogue(*(voices[::-1] if number % 2 else voices)))
        rows.append(f"P{number}.wav,P{number},{3 + 12 * (number % 2)}")
    return write(folder / "interviews.csv", "\n".join(rows) + "\n")
