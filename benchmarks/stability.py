"""How far a score moves with the way a recording was saved: `python -m benchmarks.stability RECORDING...`."""

import sys
from collections import defaultdict
from collections.abc import Callable

import numpy as np
import soxr

from tcc_core.audio.decode import decode
from tcc_core.inference import scoring
from tcc_core.models import checkpoint
from tcc_core.opening import open_recording
from tcc_core.workspace import DEFAULT_CHECKPOINT
from tests.speech import RATE, encoded, wav

COPIES: dict[str, Callable[[np.ndarray], bytes]] = {
    "FLAC": lambda x: wav(x, format="FLAC"),
    "44.1 kHz, 24-bit": lambda x: wav(soxr.resample(x, RATE, 44100), 44100, "PCM_24"),
    "-30 dB, 24-bit": lambda x: wav(x * 10 ** (-30 / 20), subtype="PCM_24"),
    "-30 dB, 16-bit": lambda x: wav(x * 10 ** (-30 / 20)),
    "MP3, 64 kbit/s": lambda x: encoded(x, "mp3", "libmp3lame"),
    "AAC, 64 kbit/s": lambda x: encoded(x, "ipod", "aac"),
    "Opus, 32 kbit/s": lambda x: encoded(x, "ogg", "libopus", bit_rate=32000),
    "2.6 s of silence in front": lambda x: wav(np.pad(x, (41_000, 0))),
}


def main(paths: list[str], names: list[str]) -> None:
    models, moves = [checkpoint.load(name) for name in names], defaultdict(list)

    def scores(audio: bytes) -> np.ndarray:
        recording = open_recording(audio, "A copy")
        return np.array([scoring.score_recording(recording, model).score for model in models])

    for path in paths:
        wave = decode(path, path).wave
        sound = wave.read(0, min(len(wave), 30 * RATE))
        sound *= 0.7 / np.abs(sound).max()
        original = scores(wav(sound))
        for copy, save in COPIES.items():
            moves[copy].append(np.abs(scores(save(sound)) - original))
    print("Median change, largest, and how many of each exceed 0.03 and 0.10, for", ", ".join(names))
    for copy, found in moves.items():
        for each in np.array(found).T:
            print(f"{copy}: {np.median(each):.3f}, {each.max():.3f}, {(each > 0.03).sum()}, {(each > 0.1).sum()}")


if __name__ == "__main__":
    main(sys.argv[1:], [DEFAULT_CHECKPOINT, "tcc-softmax-taught"])
