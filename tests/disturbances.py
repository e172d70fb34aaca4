"""What rooms, microphones and calls do to a recording. Levels are in dB against the speech, pauses left out."""

import numpy as np
import parselmouth
import soxr
from parselmouth.praat import call
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.signal import butter, fftconvolve, istft, lfilter, sosfilt, sosfiltfilt, stft

from tcc_core.audio.decode import decode
from tests.speech import RATE, encoded


def _envelope(sound, seconds):
    return np.sqrt(np.maximum(uniform_filter1d(sound.astype(float) ** 2, round(seconds * RATE)), 1e-14))


def level(sound):
    """The root mean square of what is within 30 dB of the loud moments."""
    envelope = _envelope(sound, 0.05)
    return np.sqrt(np.mean(envelope[envelope > np.quantile(envelope, 0.98) / 30] ** 2))


def beside(sound, other, below_db):
    other = np.resize(other, len(sound))
    return sound + other * level(sound) / level(other) * 10 ** (-below_db / 20)


def noise(sound, below_db, slope=0.0):
    """A slope of 0 is white, 1 is pink, and 2 is the rumble of traffic or a fan."""
    spectrum = np.fft.rfft(np.random.default_rng(0).normal(size=len(sound)))
    hertz = np.maximum(np.fft.rfftfreq(len(sound), 1 / RATE), 40)
    return beside(sound, np.fft.irfft(spectrum / hertz ** (slope / 2), len(sound)), below_db)


def hum(sound, below_db, mains_hz=50.0, strengths=(0.6, 0.3, 0.2)):
    phase = 2 * np.pi * mains_hz * np.arange(len(sound)) / RATE
    return beside(sound, sum(size * np.sin(n * phase + n) for n, size in enumerate(strengths, 1)), below_db)


def music(sound, below_db):
    """Chords that change twice a second."""
    rng, time = np.random.default_rng(0), np.arange(RATE // 2) / RATE
    roots = 110 * 2 ** (rng.integers(18, size=2 * len(sound) // RATE + 1) / 12)
    tones = [(ratio * n, 1 / n**1.5) for ratio in (1, 1.26, 1.5) for n in range(1, 7)]
    chords = [sum(size * np.sin(2 * np.pi * root * ratio * time) for ratio, size in tones) for root in roots]
    return beside(sound, (np.array(chords) * np.exp(-2 * time) * np.minimum(100 * time, 1)).ravel(), below_db)


def knocks(sound, per_second, seconds, below_db, highest_hz=7000):
    """Bursts that die away: keys, doors or coughs. The level is that of their start."""
    rng, size = np.random.default_rng(1), round(seconds * RATE)
    bursts, shape = np.zeros(len(sound)), butter(2, highest_hz, fs=RATE, output="sos")
    for start in rng.integers(len(sound) - size, size=round(per_second * len(sound) / RATE)):
        burst = sosfilt(shape, rng.normal(size=size))
        bursts[start : start + size] += burst / burst.std() * np.logspace(0, -2, size)
    return sound + bursts * level(sound) * 10 ** (-below_db / 20)


def room(sound, decay_s, direct_db):
    """The echo falls by 60 dB in `decay_s`, and the direct sound is `direct_db` above it."""
    size = round(decay_s * RATE)
    tail = np.random.default_rng(2).normal(size=size) * np.logspace(0, -3, size)
    echo = tail / np.linalg.norm(tail) * 10 ** (-direct_db / 20)
    return fftconvolve(sound, np.r_[1, np.zeros(80), echo])[: len(sound)]


def clipped(sound, over_db):
    return np.clip(sound / np.abs(sound).max() * 10 ** (over_db / 20), -1, 1)


def automatic_gain(sound, most_db=20, release_s=0.3):
    """It turns down at once, and up again slowly."""
    hop = RATE // 100
    decibels = 20 * np.log10(_envelope(sound, 0.02)[::hop] / level(sound))
    held = np.empty_like(decibels)
    for frame, now in enumerate(decibels):
        held[frame] = max(now, held[frame - 1] - 0.1 / release_s) if frame else now
    gain_db = np.minimum(-held, most_db)
    return sound * 10 ** (np.interp(np.arange(len(sound)) / hop, np.arange(len(held)), gain_db) / 20)


def gated(sound, below_db):
    """Silenced wherever it is soft, as by a call's noise gate."""
    is_open = maximum_filter1d(_envelope(sound, 0.02) > level(sound) * 10 ** (-below_db / 20), RATE // 10)
    return sound * uniform_filter1d(is_open.astype(float), RATE // 100)


def suppressed(sound, below_db):
    """Noise, and then a call's suppression of it."""
    noisy = noise(sound, below_db, 1)
    spectra, floor = stft(noisy, nperseg=512)[2], (np.abs(stft(noisy - sound, nperseg=512)[2]) ** 2).mean(1)
    gain = np.maximum(1 - 2.5 * floor[:, None] / uniform_filter1d(np.abs(spectra) ** 2 + 1e-20, 3), 0.1)
    return istft(spectra * gain, nperseg=512)[1][: len(sound)]


def filtered(sound, hertz, kind, order=4):
    return sosfiltfilt(butter(order, hertz, kind, fs=RATE, output="sos"), sound)


def telephone(sound):
    return soxr.resample(soxr.resample(filtered(sound, [300, 3400], "band"), RATE, 8000), 8000, RATE)


def coded(sound, container, codec, bit_rate):
    audio = encoded((0.5 * sound / np.abs(sound).max()).astype("float32"), container, codec, bit_rate=bit_rate)
    return decode(audio, "It").wave.read(0, len(sound))


def dropouts(sound, share, seconds=0.06):
    size = round(seconds * RATE)
    return sound * (np.random.default_rng(3).random(len(sound) // size + 1) > share).repeat(size)[: len(sound)]


def swaying(sound, by_db, period_s=7.0):
    """The speaker leans towards the microphone, and away."""
    return sound * 10 ** (by_db * np.sin(2 * np.pi * np.arange(len(sound)) / RATE / period_s) / 20)


def tilted(sound, coefficient):
    """Another microphone: brighter for a positive coefficient, and duller for a negative one."""
    return lfilter([1, -coefficient], [1], sound)


def creaky(sound, share=0.3):
    """That share of the voice's vibrations drops to about 70 Hz. The timing stays."""
    rng = np.random.default_rng(0)
    parselmouth.praat.run("random_initializeWithSeedUnsafelyButPredictably(0)")
    work = call(parselmouth.Sound(sound.astype(float), RATE), "To Manipulation", 0.01, 75, 500)
    old, new = call(work, "Extract pitch tier"), call("Create PitchTier", "new", 0, len(sound) / RATE)
    for point in range(call(old, "Get number of points")):
        is_creak = point % 150 >= 150 * (1 - share)
        hertz = rng.normal(70, 3.5) if is_creak else call(old, "Get value at index", point + 1)
        call(new, "Add point", call(old, "Get time from index", point + 1), hertz)
    call([new, work], "Replace pitch tier")
    return call(work, "Get resynthesis (overlap-add)").values[0]
