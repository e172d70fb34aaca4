"""The synthetic samples, and two longer ones that are put together from them."""

import io
import itertools
from collections.abc import Callable

import numpy as np
import soundfile

from tcc_core.audio.waveform import RATE_HZ
from tcc_core.workspace import ASSETS

_FOLDER = ASSETS / "samples"
_SENTENCES = {"synthetic-woman": (6.9, 12.9, 24.9), "synthetic-man": (7.1, 13.3, 20.4)}
"""Times in seconds at which each pauses."""


def _sound(name: str) -> np.ndarray:
    return soundfile.read(_FOLDER / f"{name}.flac", dtype="int16")[0]


def _joined(parts: list[np.ndarray]) -> bytes:
    file, pause = io.BytesIO(), (0, RATE_HZ // 2)
    soundfile.write(file, np.concatenate([np.pad(part, pause) for part in parts]), RATE_HZ, format="FLAC")
    return file.getvalue()


def one_minute() -> bytes:
    """Some models need more speech than one sample has."""
    return _joined([_sound("synthetic-man"), _sound("synthetic-man-slow")])


def two_voices() -> bytes:
    turns = [np.split(_sound(name), [round(s * RATE_HZ) for s in pauses]) for name, pauses in _SENTENCES.items()]
    return _joined(list(itertools.chain(*zip(*turns, strict=True))))


def by_name() -> dict[str, Callable[[], bytes]]:
    """Without the ending .flac."""
    files = sorted(_FOLDER.glob("*.flac"), key=lambda path: path.stem)
    return {path.stem: path.read_bytes for path in files} | {"one-minute": one_minute, "two-voices": two_voices}
