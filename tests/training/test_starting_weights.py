"""The script that learns TCC's starting weights, against Whisper's own features and Praat."""

import numpy as np
import pytest
import torch
from transformers import WhisperFeatureExtractor

from scripts import train_starting_weights as script
from scripts.restyling import BINS, Reader, Style, spoken
from tcc_core.audio.mel import mel_filters
from tcc_core.features.mfcc import BANDS, DCT, FFT, FLOOR_DB, TOP_HZ, mfcc
from tests.speech import RATE, sample

HERTZ = torch.linspace(0, RATE / 2, BINS)


def test_an_unchanged_voice_gives_the_features_of_its_sound():
    sound = sample()[:144_000] * np.float32(0.1 / sample()[:144_000].std())
    power = spoken(Reader.of(sound), 0, Style())
    whispers = WhisperFeatureExtractor()(sound, sampling_rate=RATE, max_length=len(sound), return_tensors="pt")
    assert (script.whisper_input(power[None], 80) - whispers.input_features).abs().mean() < 0.03
    ours = (10 * (power @ mel_filters(FFT, BANDS, TOP_HZ)).log10()).clamp_min(FLOOR_DB) @ DCT
    assert (ours - torch.from_numpy(mfcc(sound[None])[0])).abs().mean() < 0.1


def gliding_vowel():
    """Its pitch swings about 200 Hz once a second, and it has one formant, at 2 kHz."""
    pitch = 200 * np.exp(0.15 * np.sin(2 * np.pi * np.arange(20 * RATE) / RATE))
    phase = 2 * np.pi * pitch.cumsum() / RATE
    return sum((0.1 + np.exp(-(((n * pitch - 2000) / 400) ** 2))) * np.sin(n * phase) for n in range(1, 20))


@pytest.mark.parametrize(
    ("style", "pitch_hz", "swing", "formant_hz", "swings"),
    [
        (Style(), 200, 0.106, 2000, 9),
        (Style(pitch=0.18), 239, 0.106, 2000, 9),
        (Style(size=0.18), 239, 0.106, 2394, 9),
        (Style(melody=-0.5), 200, 0.053, 2000, 9),
        (Style(tempo=np.log(4 / 3)), 200, 0.106, 2000, 12),
    ],
)
def test_each_part_of_a_style_changes_its_own_trait(style, pitch_hz, swing, formant_hz, swings):
    power = spoken(Reader.of(gliding_vowel()), 0, style)
    first, high = (HERTZ > 100) & (HERTZ < 310), HERTZ > 1000
    pitch = (power[:, first] ** 2 @ HERTZ[first] / (power[:, first] ** 2).sum(1)).log()
    assert (pitch.mean().exp(), pitch.std()) == pytest.approx((pitch_hz, swing), rel=0.1, abs=0.01)
    assert power.mean(0)[high] @ HERTZ[high] / power.mean(0)[high].sum() == pytest.approx(formant_hz, rel=0.05)
    assert torch.fft.rfft(pitch - pitch.mean()).abs().argmax() == swings


def test_interrupted_training_ends_at_the_same_weights(tmp_path, monkeypatch):
    torch.manual_seed(0)
    decibels, heard = (10 * torch.randn(100, 230, BANDS) - 20).half(), torch.randn(100, 120)
    monkeypatch.setattr(script, "SAVED_EVERY", 2)
    whole, resumed = (script.train(decibels, heard, 3, 2, tmp_path, torch.device("cpu")) for _ in range(2))
    assert torch.load(next(tmp_path.iterdir()))[0] == 2
    assert all(torch.equal(values, resumed.state_dict()[name]) for name, values in whole.state_dict().items())
