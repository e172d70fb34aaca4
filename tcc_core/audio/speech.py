"""Where the speech is, by Silero VAD (MIT licence, Silero Team).

Silero's own loop calls its network once per 32 ms. Only the LSTM in it depends on the past, so the same
weights are run here over many frames at a time, with the same result.
"""

import functools
from importlib.resources import files

import numpy as np
import torch
import torch.nn.functional as F
from safetensors.torch import load
from torch import Tensor, nn

from tcc_core import cores
from tcc_core.audio.waveform import FRAME, RATE_HZ, Waveform

_threads = torch.get_num_threads()
from silero_vad import get_speech_timestamps_from_probs  # noqa: E402

torch.set_num_threads(_threads)  # importing silero_vad sets it to 1

_CONTEXT = 64
_FRAMES_AT_ONCE = 1024
KEPT_PAUSE_MS = 500
PADDING_MS = 60
_State = tuple[Tensor, Tensor] | None


@functools.cache
def _network() -> tuple[dict[str, Tensor], nn.LSTM]:
    weights = load((files("silero_vad.data") / "silero_vad_16k.safetensors").read_bytes())
    lstm = nn.LSTM(128, 128, device="meta")
    cell = {f"{k.removeprefix('lstm_cell.')}_l0": v for k, v in weights.items() if k.startswith("lstm")}
    lstm.load_state_dict(cell, assign=True)
    for layer, (steps, stride) in enumerate([(4, 1), (4, 2), (2, 2), (1, 1)], 1):
        # A convolution over so few steps is faster as one matrix, found by convolving the identity.
        kernel, bias = weights[f"conv{layer}.weight"], weights[f"conv{layer}.bias"]
        basis = torch.eye(steps * kernel.shape[1]).unflatten(1, (steps, -1)).mT
        matrix = F.conv1d(basis, kernel, stride=stride, padding=1).mT
        weights[f"matrix{layer}"], weights[f"bias{layer}"] = matrix.flatten(1), bias.repeat(matrix.shape[1])
    return weights, lstm


@torch.inference_mode()
def _encoded(wave: Waveform, gain: float, first: int) -> Tensor:
    """(frames, 128): what the LSTM is given for the frames from `first` on."""
    weights, _ = _network()
    last = min(first + _FRAMES_AT_ONCE, -(-len(wave) // FRAME))
    samples = torch.from_numpy(wave.read(first * FRAME - _CONTEXT, last * FRAME))
    frames = F.pad(samples.unfold(0, FRAME + _CONTEXT, FRAME), (0, _CONTEXT), "reflect")
    spectrum = torch.fft.rfft(frames.unfold(1, 256, 128) * (torch.hann_window(256) * gain))
    x = (spectrum.real.square() + spectrum.imag.square()).sqrt_().flatten(1)
    for layer in range(1, 5):
        x = torch.addmm(weights[f"bias{layer}"], x, weights[f"matrix{layer}"]).relu_()
    return x


@torch.inference_mode()
def _decided(encoded: Tensor, state: _State) -> tuple[np.ndarray, _State]:
    weights, lstm = _network()
    x, state = lstm(encoded[:, None], state)
    logits = x[:, 0].relu() @ weights["final_conv.weight"].flatten() + weights["final_conv.bias"]
    return logits.sigmoid().numpy(), state


def speech_probabilities(wave: Waveform, gain: float) -> np.ndarray:
    """The probability of speech in each frame of 512 samples. Other cores encode ahead of the LSTM."""
    out, state = np.empty(-(-len(wave) // FRAME), np.float32), None
    firsts = range(0, len(out), _FRAMES_AT_ONCE)
    for first, encoded in zip(firsts, cores.each(functools.partial(_encoded, wave, gain), firsts), strict=True):
        out[first : first + len(encoded)], state = cores.run(_decided, encoded, state)
    return out


def find_speech(probabilities: np.ndarray, samples: int) -> list[tuple[int, int]]:
    """Stretches of speech as (start, stop) samples, in a recording of so many. Short pauses stay inside them."""
    found = get_speech_timestamps_from_probs(
        probabilities.tolist(),
        sampling_rate=RATE_HZ,
        min_silence_duration_ms=KEPT_PAUSE_MS,
        speech_pad_ms=PADDING_MS,
        audio_length_samples=samples,
    )
    return [(stretch["start"], stretch["end"]) for stretch in found]
