"""Measures of a recording's quality, and the warnings that follow from them."""

import numpy as np

from tcc_core.audio.waveform import RATE_HZ
from tcc_core.workspace import Record


class Quality(Record):
    level_db: float
    """Of the speech, against full scale."""
    snr_db: float
    """The speech above the quietest 5% of the recording."""
    bandwidth_hz: float
    clipped: float

    def warnings(self) -> list[str]:
        found = []
        if self.clipped > 0.001:
            found.append(f"The recording is clipped ({self.clipped:.1%} of samples): lower the microphone gain.")
        if self.snr_db < 15:
            found.append(f"The recording is noisy: speech is only {self.snr_db:.0f} dB above the background.")
        if self.bandwidth_hz < 5000:
            found.append(
                f"The bandwidth is narrow, as on a telephone: little sound above {self.bandwidth_hz / 1000:.1f} kHz."
            )
        return found


def decibels(power: float) -> float:
    return float(10 * np.log10(max(power, 1e-20)))


def bandwidth_hz(frames: np.ndarray) -> float:
    """The highest frequency within 60 dB of the strongest, over (frames, samples) of speech."""
    spectrum = (np.abs(np.fft.rfft(frames * np.hanning(frames.shape[1]))) ** 2).mean(0)
    return float(np.flatnonzero(spectrum >= spectrum.max() * 1e-6)[-1] * RATE_HZ / frames.shape[1])
