"""Whether a measure is sound or empty in an ordinary room: `python -m benchmarks.robustness READERS.csv [NAME...]`.

It takes the first 30 s of the readers who are held out for testing. `--tune` takes the others, on whom the settings
were chosen, and only the disturbances that they were chosen with.
"""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from scripts.people import people
from tcc_core.audio.decode import decode
from tcc_core.audio.recording import detect_speech
from tcc_core.errors import TccError
from tcc_core.features.voice import measuring, workers
from tests import disturbances as d
from tests.speech import RATE, wav

EXCERPT_S, MARGIN_SD, MOST_WRONG = 30, 0.5, 0.1
Disturbance = Callable[[np.ndarray, list[np.ndarray]], np.ndarray]
"""From the reader's sound, and that of other readers."""

TUNED_WITH: dict[str, Disturbance] = {
    "hum, 18 dB down": lambda sound, _: d.hum(sound, 18),
    "buzz, 20 dB": lambda sound, _: d.hum(sound, 20, 60.02, [1 / n for n in range(1, 16)]),
    "television, 28 dB": lambda sound, others: d.beside(sound, others[0], 28),
    "television, 20 dB": lambda sound, others: d.beside(sound, others[0], 20),
    "television, 12 dB": lambda sound, others: d.beside(sound, others[0], 12),
    "babble, 20 dB": lambda sound, others: d.beside(sound, sum(each / d.level(each) for each in others), 20),
    "music, 20 dB": lambda sound, _: d.music(sound, 20),
    "hiss, 30 dB": lambda sound, _: d.noise(sound, 30),
    "hiss, 20 dB": lambda sound, _: d.noise(sound, 20),
    "pink noise, 12 dB": lambda sound, _: d.noise(sound, 12, 1),
    "fan, 15 dB": lambda sound, _: d.noise(sound, 15, 2),
    "keys": lambda sound, _: d.knocks(sound, 2, 0.04, 6),
    "doors": lambda sound, _: d.knocks(sound, 0.15, 0.4, -10, 1000),
    "office, 0.35 s": lambda sound, _: d.room(sound, 0.35, 6),
    "hall, 0.7 s": lambda sound, _: d.room(sound, 0.7, 0),
    "clipped by 6 dB": lambda sound, _: d.clipped(sound, 6),
    "clipped by 16 dB": lambda sound, _: d.clipped(sound, 16),
    "automatic gain": lambda sound, _: d.automatic_gain(sound),
    "noise gate": lambda sound, _: d.gated(sound, 20),
    "noise suppression": lambda sound, _: d.suppressed(sound, 20),
    "telephone": lambda sound, _: d.telephone(sound),
    "Opus, 16 kbit/s": lambda sound, _: d.coded(sound, "ogg", "libopus", 16000),
    "dropouts, 5%": lambda sound, _: d.dropouts(sound, 0.05),
    "swaying by 5 dB": lambda sound, _: d.swaying(sound, 5),
    "thin microphone": lambda sound, _: d.filtered(sound, 200, "high", 1),
    "creak": lambda sound, _: d.creaky(sound),
}
NEVER_TUNED_WITH: dict[str, Disturbance] = {
    "MP3, 48 kbit/s": lambda sound, _: d.coded(sound, "mp3", "libmp3lame", 48000),
    "whine at 1.2 kHz, 20 dB": lambda sound, _: d.hum(sound, 20, 1234, [1]),
    "coughs": lambda sound, _: d.knocks(sound, 0.1, 0.6, -6, 3000),
    "second voice for 10 s, 18 dB": lambda sound, others: d.beside(
        sound, np.pad(others[1][: 10 * RATE], 10 * RATE), 18
    ),
    "slow automatic gain": lambda sound, _: d.automatic_gain(sound, 12, 1.5),
    "room, 0.5 s, with hum and a fan": lambda sound, _: d.hum(d.noise(d.room(sound, 0.5, 3), 22, 1.5), 22, 60),
    "clipped, then Opus": lambda sound, _: d.coded(d.clipped(sound, 14), "ogg", "libopus", 32000),
}


def _measure(sound: np.ndarray) -> dict[str, float | None]:
    try:
        return measuring.measure([detect_speech(decode(wav(0.9 * sound / np.abs(sound).max()), "It"), "It")]).values
    except TccError:
        return {}


def _table(sounds: list[np.ndarray]) -> pd.DataFrame:
    """The level is left out, since each sound is brought to one peak."""
    with ThreadPoolExecutor(workers.count()) as pool:
        return pd.DataFrame(pool.map(_measure, sounds), dtype=float).drop(columns="speech_level_db", errors="ignore")


def main(table: Path, role: str, names: list[str]) -> None:
    waves = [decode(reader.files[0], reader.name).wave for reader in people(table, role)]
    size = EXCERPT_S * RATE
    sounds, rests = [wave.read(0, size) for wave in waves], [np.resize(w.read(size, len(w)), size) for w in waves]
    others = [[rests[(place + step) % len(rests)] for step in (7, 11, 13, 17, 19)] for place in range(len(rests))]
    clean = _table(sounds).dropna(axis=1, how="all")
    print(f"{len(clean)} readers, of whom {clean.isna().any(axis=1).sum()} lose a measure as they are.")
    print("Lost:", clean.isna().sum()[clean.isna().any()].to_dict(), "SD:", clean.std().round(2).to_dict())

    every, held, cells = TUNED_WITH | ({} if role == "tune" else NEVER_TUNED_WITH), 0, 0
    for name in names or every:
        found = _table([every[name](sound, beside) for sound, beside in zip(sounds, others, strict=True)])
        found = found.reindex(columns=clean.columns)
        wrong, empty = ((found - clean).abs() > MARGIN_SD * clean.std()).sum(), (found.isna() & clean.notna()).sum()
        missed = wrong[wrong > MOST_WRONG * clean.count()]
        held, cells = held + len(wrong) - len(missed), cells + len(wrong)
        emptied = empty.sum() / clean.count().sum()
        print(f"{name}: {emptied:.0%} left empty. Wrong in too many readers: {missed.to_dict()}", flush=True)
    print(f"The rule holds for {held} of {cells} pairs of a measure and a disturbance.")


if __name__ == "__main__":
    words = [word for word in sys.argv[1:] if word != "--tune"]
    main(Path(words[0]), "tune" if "--tune" in sys.argv else "test", words[1:])
