"""How right the voice measures are: `python -m benchmarks.measure_evidence ACTORS.csv READERS.csv`.

Of the actors it takes those of RAVDESS, whose two sentences have seven syllables each. `--tune` uses the people on whom
the settings were chosen.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import parselmouth
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from scripts.people import Person, people
from tcc_core.audio.decode import decode
from tcc_core.features.voice import measuring, praat
from tcc_core.opening import open_recording
from tests.speech import RATE, vowel, wav, with_pauses

_SYLLABLES, _PAUSE_S = 7, 1.2


def _measure(sound: np.ndarray, task: str = "") -> pd.Series:
    recording = open_recording(wav(sound, subtype="FLOAT"), "It", task=task)
    return pd.Series(measuring.measure([recording]).values, dtype=float)


def _read(path: Path) -> np.ndarray:
    wave = decode(path, path.name).wave
    return wave.read(0, len(wave))


def known_signals() -> None:
    for pause_s in (0.4, 0.8, 2.0):
        found = _measure(with_pauses([pause_s] * 5))
        print(f"Pauses of {pause_s} s: mean {found.pause_mean_s:.2f} s")
    for pitch_hz, jitter in ((90, 0.5), (120, 1.0), (220, 0.5), (220, 2.0)):
        sound, true_jitter = vowel(pitch_hz, jitter)
        found = _measure(sound, "vowel")
        print(
            f"A 3 s vowel of {pitch_hz} Hz, jitter {true_jitter:.2f}%: {found.f0_median_hz:.1f} Hz, "
            f"{found.jitter_percent:.2f}%, {found.phonation_s:.2f} s"
        )


def _trimmed(clip: np.ndarray) -> np.ndarray:
    """To what is within 25 dB of its peak, and goes on from there within 40 dB."""
    power = uniform_filter1d(clip.astype(float) ** 2, 512)
    loud = np.flatnonzero(power > power.max() / 10**2.5)
    silent = np.flatnonzero(np.r_[True, maximum_filter1d(power, 400)[1:-1] < power.max() / 1e4, True])
    return clip[silent[silent <= loud[0]][-1] : silent[silent >= loud[-1]][0]]


def sentences(actors: list[Person]) -> None:
    """Each actor's sad sentences, and their neutral ones, with silences of a known length between."""
    visits, rows = defaultdict(list), []
    for actor in (actor for actor in actors if actor.corpus == "ravdess"):
        for path in actor.files:
            visits[actor.name, path.stem.split("-")[2]].append(_trimmed(_read(path)))
    for clips in visits.values():
        sound = np.concatenate([np.pad(clip, (0, round(_PAUSE_S * RATE))) for clip in clips])
        sound += np.random.default_rng(0).normal(0, sound.std() / 300, len(sound))
        (tracks,), verdict, _ = measuring.analyse([open_recording(wav(sound, subtype="FLOAT"), "It")], 0)
        if "pause_mean_s" in verdict.untrusted:
            continue
        pause_s = np.mean([end - start for start, end in tracks.pauses if end - start > 0.8])
        rows.append((len(tracks.timing.syllables_s), _SYLLABLES * len(clips), sum(map(len, clips)) / RATE, pause_s))
    counted, true, spoken_s, pauses_s = np.array(rows).T
    print(
        f"Of {len(visits)} sets of sentences, {len(visits) - len(rows)} lose their pauses to a flag. In the others, "
        f"{counted.sum() / true.sum():.0%} of the syllables are counted, "
        f"r = {np.corrcoef(counted / spoken_s, true / spoken_s)[0, 1]:.2f} for the rate. "
        f"Pauses of {_PAUSE_S} s: median {np.median(pauses_s):.2f} s, at most {pauses_s.max():.2f} s"
    )


def smoothing(sounds: list[np.ndarray]) -> None:
    whole = [parselmouth.Sound(sound[: 10 * RATE].astype(float), RATE) for sound in sounds]
    errors_db = [praat.cpps(sound) - praat.cpps(sound, step_s=0.002) for sound in whole]
    print(f"CPPS every 10 ms, less every 2 ms, in {len(sounds)} readers: at most {np.abs(errors_db).max():.2f} dB")


def sampling(sounds: list[np.ndarray]) -> None:
    sound = np.concatenate([0.05 * sound / sound.std() for sound in sounds])
    sampled = _measure(sound)
    measuring.QUALITY_SAMPLE_S = 1e6
    error = (sampled - _measure(sound))[["cpps_db", "hnr_db", "f1_hz", "f2_hz"]]
    print(f"Sampled less whole, on {len(sound) / RATE / 60:.0f} minutes of those readers:", error.round(2).to_dict())


if __name__ == "__main__":
    role = "tune" if "--tune" in sys.argv else "test"
    actor_table, reader_table = (Path(word) for word in sys.argv[1:] if word != "--tune")
    read = [_read(reader.files[0]) for reader in people(reader_table, role)[:6]]
    known_signals()
    sentences(people(actor_table, role))
    smoothing(read)
    sampling(read)
