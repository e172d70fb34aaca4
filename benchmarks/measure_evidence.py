"""How right and how robust the voice measures are: `python -m benchmarks.measure_evidence RAVDESS RECORDING...`.

RAVDESS is that corpus's folder: its two sentences have seven syllables each. The recordings are a minute or more of
one person's speech.
"""

import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import parselmouth
import soundfile
import soxr
from scipy.signal import butter, sosfiltfilt

from tcc_core.audio.decode import decode
from tcc_core.audio.folders import audio_files
from tcc_core.features.voice import measuring, praat, trust
from tcc_core.opening import open_recording
from tests.speech import RATE, encoded, vowel, wav, with_pauses

_SYLLABLES = 7


def _measure(audio: bytes, task: str = "") -> pd.Series:
    return pd.Series(measuring.measure([open_recording(audio, "It", task=task)]).values, dtype=float)


def _noisy(sound: np.ndarray, below_db: float) -> bytes:
    return wav(sound + np.random.default_rng(0).normal(0, sound.std() * 10 ** (-below_db / 20), len(sound)))


COPIES: dict[str, Callable[[np.ndarray], bytes]] = {
    "-20 dB": lambda sound: wav(sound / 10, subtype="PCM_24"),
    "MP3 64k": lambda sound: encoded(sound, "mp3", "libmp3lame"),
    "Opus 32k": lambda sound: encoded(sound, "ogg", "libopus", bit_rate=32000),
    "noise 20 dB": lambda sound: _noisy(sound, 20),
    "noise 10 dB": lambda sound: _noisy(sound, 10),
    "telephone": lambda sound: wav(
        soxr.resample(sosfiltfilt(butter(4, [300, 3400], "band", fs=RATE, output="sos"), sound), RATE, 8000), 8000
    ),
}


def known_signals() -> None:
    for pause_s in (0.4, 0.8, 2.0):
        found = _measure(wav(with_pauses([pause_s] * 5)))
        print(f"Pauses of {pause_s} s: mean {found.pause_mean_s:.2f} s")
    for pitch_hz, jitter in ((90, 0.5), (120, 1.0), (220, 0.5), (220, 2.0)):
        sound, true_jitter = vowel(pitch_hz, jitter)
        found = _measure(wav(sound), "vowel")
        print(
            f"A 3 s vowel of {pitch_hz} Hz, jitter {true_jitter:.2f}%: {found.f0_median_hz:.1f} Hz, "
            f"{found.jitter_percent:.2f}%, {found.phonation_s:.2f} s"
        )


def syllables(ravdess: Path) -> None:
    visits = defaultdict(list)
    for path in audio_files(ravdess):
        fields = path.stem.split("-")
        visits[fields[-1], fields[2]].append(soundfile.read(path, dtype="float32")[0])
    rows = []
    for clips in visits.values():
        _, (tracks,) = measuring.measure_with_tracks(
            [open_recording(wav(np.concatenate(clips[:8]), subtype="FLOAT"), "It")]
        )
        sounding_s = sum(end - start for start, end in tracks.sounding)
        rows.append((len(tracks.syllables_s), _SYLLABLES * len(clips[:8]), sounding_s))
    counted, true, sounding_s = np.array(rows).T
    agreement = np.corrcoef(counted / sounding_s, true / sounding_s)[0, 1]
    print(
        f"Syllables in {len(rows)} sets of sentences: {counted.sum() / true.sum():.0%} counted, "
        f"r = {agreement:.2f} for the rate"
    )


def _direct(sound: np.ndarray) -> dict[str, float]:
    """Praat on the whole sound at once, pauses included, with its standard ranges and a 2 ms step for CPPS."""
    whole = parselmouth.Sound(sound.astype(float), RATE)
    hertz = whole.to_pitch().selected_array["frequency"]
    harmonicity = whole.to_harmonicity_cc().values
    return {
        "f0_median_hz": float(np.median(hertz[hertz > 0])),
        "f0_sd_st": float(np.std(12 * np.log2(hertz[hertz > 0]))),
        "hnr_db": float(harmonicity[harmonicity > -200].mean()),
        "cpps_db": praat.cpps(whole, step_s=0.002),
    }


def robustness(paths: list[str]) -> None:
    """Nothing is emptied here, so that the size of each fault shows."""
    trust.judge = lambda recordings: trust.Verdict()
    originals, moves = [], defaultdict(list)
    for path in paths:
        wave = decode(path, path).wave
        sound = wave.read(0, min(len(wave), 30 * RATE))
        sound *= 0.5 / np.abs(sound).max()
        originals.append(original := _measure(wav(sound)))
        for name, copy in COPIES.items():
            moves[name].append(_measure(copy(sound)) - original)
        _, (tracks,) = measuring.measure_with_tracks([open_recording(wav(sound), "It")])
        spoken = np.concatenate([sound[round(start * RATE) : round(end * RATE)] for start, end in tracks.sounding])
        moves["direct Praat"].append(pd.Series(_direct(spoken)) - original)
    table = pd.DataFrame(
        {"SD between people": pd.DataFrame(originals).std()}
        | {name: pd.DataFrame(found).abs().median() for name, found in moves.items()}
    )
    print("Median absolute change:", table.dropna(how="all").round(2).to_string(), sep="\n")


def sampling(paths: list[str]) -> None:
    sounds = [(wave := decode(path, path).wave).read(0, len(wave)) for path in paths]
    audio = wav(np.concatenate([0.05 * sound / sound.std() for sound in sounds]), subtype="FLOAT")
    sampled = _measure(audio)
    measuring.QUALITY_SAMPLE_S = 1e6
    error = (sampled - _measure(audio))[["cpps_db", "hnr_db", "alpha_ratio_db", "f1_hz", "f2_hz"]]
    print(
        f"Sampled less whole, on {sum(map(len, sounds)) / RATE / 60:.0f} minutes of all these speakers:",
        error.round(2).to_dict(),
    )


if __name__ == "__main__":
    known_signals()
    syllables(Path(sys.argv[1]))
    robustness(sys.argv[2:])
    sampling(sys.argv[2:])
