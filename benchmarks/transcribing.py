"""Transcription with whisper-base against the transformers pipeline: errors, words without speech, speed and memory.

TCC_VOICES names a folder of readers, with a manifest.csv (path, sex) and a sentences.tsv (path, text). Without it,
the synthetic samples stand in.
"""

import functools
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import soundfile

from benchmarks import harness
from tcc_core.audio.decode import decode
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.errors import TccError
from tcc_core.features.words import passages
from tcc_core.features.words.model_files import RECOGNISER
from tcc_core.features.words.tokens import tokens

MODEL = os.environ.get("TCC_ASR", "openai/whisper-base")
_TIMED_READERS = 6


@functools.cache
def _pipeline() -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    return transformers.pipeline("automatic-speech-recognition", MODEL, device="cpu")


def plain(path: Path) -> dict[str, Any]:
    """The whole file, greedily, with word times."""
    wave = decode(path, path.name).wave
    options = {"language": "en", "num_beams": 1}
    return _pipeline()(wave.read(0, len(wave)), return_timestamps="word", generate_kwargs=options)


def ours(path: Path) -> dict[str, Any]:
    from tcc_core.handing.transcribing import Transcriber
    from tcc_core.opening import open_recording

    RECOGNISER.need(MODEL, may_download=True)
    try:
        return Transcriber(MODEL, "en")(open_recording(path, path.name))
    except TccError as refusal:  # it holds no speech
        return {"text": "", "error": str(refusal)}


def readers() -> pd.DataFrame:
    """With the columns path, sex and text."""
    if folder := os.environ.get("TCC_VOICES"):
        table = pd.read_csv(Path(folder, "sentences.tsv"), sep="\t").merge(pd.read_csv(Path(folder, "manifest.csv")))
        return table.assign(path=[Path(folder, name) for name in table.path])
    from scripts.sample_texts import SAMPLES

    rows = [(harness.ROOT / f"assets/samples/{name}.flac", name, text) for name, (_, text, *_) in SAMPLES.items()]
    return pd.DataFrame(rows, columns=["path", "sex", "text"])


def _word_errors(table: pd.DataFrame, heard: list[str]) -> str:
    import jiwer
    from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

    normal = EnglishTextNormalizer({})
    table = table.assign(said=table.text.map(normal), heard=list(map(normal, heard)))

    def rate(rows: pd.DataFrame) -> float:
        return jiwer.wer(list(rows.said), list(rows.heard))

    each = table.groupby("path").apply(rate)
    by_sex = ", ".join(f"{sex} {rate(rows):.3f} ({len(rows)})" for sex, rows in table.groupby("sex"))
    return f"{rate(table):.3f} on {len(table)} readers; {by_sex}; median {each.median():.3f}, worst {each.max():.2f}"


def _passages(table: pd.DataFrame, heard: list[str]) -> str:
    """Each reader against their own sentences, and against everybody else's."""
    is_reading = np.array([[passages.compare(text, tokens(own), "en")[1] for text in table.text] for own in heard])
    is_own = table.text.to_numpy()[:, None] == table.text.to_numpy()
    right, wrong = (f"{(~is_reading[pairs]).sum()} of {pairs.sum()}" for pairs in (is_own, ~is_own))
    return f"{right} right and {wrong} wrong passages go to the review"


def errors(scratch: Path) -> None:
    table = readers()
    made = [ours(path) for path in table.path]
    heard, lacking = [each["text"] for each in made], [each["untranscribed_s"] for each in made]
    print(f"Word error rate, ours: {_word_errors(table, heard)}", flush=True)
    print(f"  {sum(lacking):.0f} s without words were reported, in {np.count_nonzero(lacking)} readers")
    print(f"  {_passages(table, heard)}", flush=True)
    if MODEL == "openai/whisper-base":
        print(f"Word error rate, plain: {_word_errors(table, [plain(path)['text'] for path in table.path])}")


def _without_speech() -> dict[str, np.ndarray]:
    rng, time_s = np.random.default_rng(0), np.arange(30 * RATE_HZ) / RATE_HZ
    white = rng.normal(size=len(time_s))
    pink = np.fft.irfft(np.fft.rfft(white) / np.sqrt(np.arange(len(white) // 2 + 1) + 1))
    return {
        "silence": np.zeros(len(time_s)),
        "faint noise": 0.001 * white,
        "loud noise": 0.1 * white,
        "pink noise": 0.05 * pink / pink.std(),
        "hum": 0.02 * sum(np.sin(2 * np.pi * 50 * n * time_s) / n for n in range(1, 9)) + 0.001 * white,
        "breath-like swells": 0.03 * pink / pink.std() * np.sin(np.pi * time_s / 3) ** 8,
    }


def silence(scratch: Path) -> None:
    """Each alone, and as a pause between two stretches of speech."""
    speech = harness.speech(0.2) / 32768
    gap_s = len(speech) / RATE_HZ + 1, len(speech) / RATE_HZ + 29
    for name, sound in _without_speech().items():
        soundfile.write(alone := scratch / "alone.wav", sound, RATE_HZ)
        soundfile.write(between := scratch / "between.wav", np.r_[speech, sound, speech], RATE_HZ)
        invented = _pipeline()(
            sound.astype("f4"), return_timestamps="word", generate_kwargs={"language": "en", "num_beams": 1}
        )
        in_pause = sum(gap_s[0] < word["start_s"] < gap_s[1] for word in ours(between)["words"])
        print(
            f"Words in 30 s of {name}: plain {len(tokens(invented['text']))}, "
            f"ours {len(tokens(ours(alone)['text']))} alone and {in_pause} as a pause"
        )


def _cpu_seconds(side: Callable[[Path], object], paths: list[Path]) -> float:
    import torch

    torch.set_num_threads(1)
    side(harness.ROOT / "assets/samples/synthetic-woman.flac")
    began = time.process_time()
    for path in paths:
        side(path)
    return time.process_time() - began


def _peak_mb(path: Path) -> float:
    ours(path)
    return harness.own_peak_mb()


def speed(scratch: Path) -> None:
    paths = list(readers().path[:_TIMED_READERS])
    audio_s = sum(decode(path, path.name).wave.duration_s for path in paths)
    theirs, own = (harness.apart(functools.partial(_cpu_seconds, side, paths)) for side in (plain, ours))
    print(
        f"Transcribing {audio_s:.0f} s on one core: plain {audio_s / theirs:.1f} and ours {audio_s / own:.1f} times "
        f"real time, {theirs / own:.1f} times as fast"
    )
    for minutes in (5, 60):
        path = harness.speech_file(scratch / "long.wav", minutes)
        print(f"  Peak memory for {minutes} minutes: {harness.apart(functools.partial(_peak_mb, path)):.0f} MB")
