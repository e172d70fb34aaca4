"""Decoded audio, held compactly."""

import bisect
import copy
import hashlib
from collections.abc import Iterator

import numpy as np

RATE_HZ = 16_000
FRAME = 512
"""The samples over which speech is detected and power is measured, as Silero VAD takes them."""


class Waveform:
    """Mono audio at 16 kHz, as 16-bit blocks that each have their own scale.

    That halves the memory of float32, and a very quiet recording keeps its precision. An `exact` one keeps float32.
    """

    def __init__(self, exact: bool = False) -> None:
        self._exact = exact
        self._blocks: list[tuple[np.ndarray, np.float32]] = []
        self._starts = [0]
        self._offset = np.float32(0)

    def __len__(self) -> int:
        return self._starts[-1]

    @property
    def duration_s(self) -> float:
        return len(self) / RATE_HZ

    def append(self, samples: np.ndarray) -> None:
        if not samples.size:
            return
        if self._exact:
            self._blocks.append((samples.astype(np.float32), np.float32(1)))
        else:
            scale = np.float32(max(samples.max(), -samples.min(), 1e-30) / 32767)
            self._blocks.append((np.rint(samples / scale).astype(np.int16), scale))
        self._starts.append(len(self) + samples.size)

    def pad_to(self, length: int) -> None:
        """Add silence until there are `length` samples."""
        while len(self) < length:
            self.append(np.zeros(min(length - len(self), 2**20), np.float32))

    def read(self, start: int, stop: int) -> np.ndarray:
        """Samples as float32, with zeros before the beginning and after the end."""
        out = np.zeros(stop - start, np.float32)
        index = max(bisect.bisect_right(self._starts, start) - 1, 0)
        while index < len(self._blocks) and self._starts[index] < stop:
            (block, scale), offset = self._blocks[index], self._starts[index]
            low, high = max(start, offset), min(stop, offset + block.size)
            np.multiply(block[low - offset : high - offset], scale, out=out[low - start : high - start])
            out[low - start : high - start] -= self._offset
            index += 1
        return out

    def less(self, offset: float) -> "Waveform":
        """The same sound with a constant taken off. The blocks are shared."""
        other = copy.copy(self)
        other._offset = np.float32(offset)
        return other

    def frames(self, size: int) -> Iterator[np.ndarray]:
        """The whole recording as (frames, size) arrays, a bounded number of samples at a time."""
        step, end = max(2**19 // size, 1) * size, -(-len(self) // size) * size
        for start in range(0, end, step):
            yield self.read(start, min(start + step, end)).reshape(-1, size)

    def identity(self) -> str:
        """A hash of the sound, the same for a lossless copy in another file format."""
        value = hashlib.sha256()
        for block, _ in self._blocks:
            value.update(block.data)
        return value.hexdigest()[:16]
