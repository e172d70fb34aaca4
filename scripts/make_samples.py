"""Speak the sample recordings with Piper: `pip install piper-tts`, then `python scripts/make_samples.py`.

The voices are ljspeech and john from rhasspy/piper-voices. No person says these words.
"""

import os
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

MORNING = (
    "This is a synthetic voice, made by a computer. On most days I get up at seven and put the kettle on. "
    "Then I walk along the canal to the market, where I buy bread and whatever fruit is in season. "
    "If the weather holds, I take the long way back, past the school and the old railway bridge. "
    "In the afternoon my neighbour comes round, and we work in the garden until it gets dark. "
    "We are growing beans this year, and far too many tomatoes."
)
JOURNEY = (
    "This is a synthetic voice, made by a computer. Last month I took the train to the coast to see my brother. "
    "The journey took three hours, and it rained for most of the way. "
    "We had lunch near the harbour and watched the boats come in. "
    "Afterwards we looked through some old photographs, and I caught the last train home."
)
# Name: voice, text, how much slower than usual, and seconds between sentences.
SAMPLES = {
    "synthetic-woman": ("ljspeech", MORNING, 1.0, 0.35),
    "synthetic-man": ("john", MORNING, 1.0, 0.35),
    "synthetic-man-slow": ("john", JOURNEY, 1.45, 1.2),
}


def main() -> None:
    for name, (voice, text, slowness, pause_s) in SAMPLES.items():
        model = f"en/en_US/{voice}/medium/en_US-{voice}-medium.onnx"
        speaker = PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", f) for f in (model, f"{model}.json")))
        rate = speaker.config.sample_rate
        sentences = speaker.synthesize(text, SynthesisConfig(length_scale=slowness, volume=0.6))
        sound = np.concatenate([np.pad(s.audio_float_array, int(pause_s * rate / 2)) for s in sentences])
        sound += np.random.default_rng(0).normal(0, 7e-4, len(sound))  # no room is digitally silent
        soundfile.write(
            Path(__file__).parents[1] / "assets/samples" / f"{name}.flac", soxr.resample(sound, rate, 16000), 16000
        )


if __name__ == "__main__":
    main()
