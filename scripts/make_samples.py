"""Speak the sample recordings with Piper: `pip install piper-tts`, then `python -m scripts.make_samples`.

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

from scripts.sample_texts import SAMPLES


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
