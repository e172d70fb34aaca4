"""DAM's computation: two Whisper encoders, averaged over time, under a small head with two outputs."""

import functools
import json
import re
from collections.abc import Mapping

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tcc_core import workspace
from tcc_core.audio.mel import mel_filters
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.dam.facts import CHUNK_S, OUTPUTS
from tcc_core.features.mfcc import HOP, WINDOW

CHUNK = CHUNK_S * RATE_HZ
_BANDS, _HEAD_SIZE, _LORA_SCALE = 80, 64, 2
_PREFIXES = {
    "backbone.audio.backbone.base_model.model.": "audio.",
    "backbone.llma.backbone.": "llma.",
    "head.shared_layers.shared_layers.": "shared.",
    "head.classifier_head.": "heads.",
}


@functools.cache
def _front_end() -> tuple[Tensor, Tensor]:
    means = json.loads((workspace.ASSETS / "dam.json").read_bytes())["mel_means"]
    return mel_filters(WINDOW, _BANDS, RATE_HZ / 2).T, torch.tensor(means)[:, None]


def log_mel(chunk: Tensor) -> Tensor:
    """(80, 3000) from 30 s: Whisper's log-mel of the standardised sound, with each band moved to its makers' mean."""
    filters, means = _front_end()
    chunk = (chunk - chunk.mean()) / (chunk.var(correction=0) + 1e-7).sqrt()
    spectrum = torch.stft(chunk, WINDOW, HOP, window=torch.hann_window(WINDOW), return_complex=True)[:, :-1]
    bands = (filters @ spectrum.abs().square()).clamp_min(1e-10).log10()
    bands = (bands.maximum(bands.max() - 8) + 4) / 4
    return bands - bands.mean(1, keepdim=True) + means


class _Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.q_proj = nn.Linear(width, width)
        self.k_proj = nn.Linear(width, width, bias=False)
        self.v_proj = nn.Linear(width, width)
        self.out_proj = nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = (
            project(x).unflatten(-1, (-1, _HEAD_SIZE)).transpose(1, 2)
            for project in (self.q_proj, self.k_proj, self.v_proj)
        )
        return self.out_proj(F.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2))


class _Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.self_attn_layer_norm = nn.LayerNorm(width)
        self.self_attn = _Attention(width)
        self.final_layer_norm = nn.LayerNorm(width)
        self.fc1 = nn.Linear(width, 4 * width)
        self.fc2 = nn.Linear(4 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.self_attn(self.self_attn_layer_norm(x))
        return x + self.fc2(F.gelu(self.fc1(self.final_layer_norm(x))))


class _Encoder(nn.Module):
    def __init__(self, width: int, layers: int) -> None:
        super().__init__()
        self.conv1 = nn.Conv1d(_BANDS, width, 3, padding=1)
        self.conv2 = nn.Conv1d(width, width, 3, stride=2, padding=1)
        self.embed_positions = nn.Embedding(CHUNK // HOP // 2, width)
        self.layers = nn.Sequential(*(_Layer(width) for _ in range(layers)))
        self.layer_norm = nn.LayerNorm(width)

    def forward(self, mel: Tensor) -> Tensor:
        """The last hidden state, averaged over time."""
        x = F.gelu(self.conv2(F.gelu(self.conv1(mel)))).mT + self.embed_positions.weight
        return self.layer_norm(self.layers(x.contiguous())).mean(1)


class _Head(nn.Module):
    def __init__(self, hidden: int, inputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, hidden)
        self.final_layer = nn.Linear(hidden, 1, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return self.final_layer(F.mish(self.linear(x)))


class DamNetwork(nn.Module):
    def __init__(self, weights: Mapping[str, Tensor]) -> None:
        """Takes its sizes from the weights. Raises KeyError or RuntimeError if one is missing, spare or misshapen."""
        super().__init__()

        def encoder(name: str) -> _Encoder:
            layers = sum(bool(re.fullmatch(rf"{name}\.layers\.\d+\.fc1\.weight", key)) for key in weights)
            return _Encoder(len(weights[f"{name}.conv1.weight"]), layers)

        with torch.device("meta"):
            self.audio, self.llma = encoder("audio"), encoder("llma")
            joined = self.audio.conv1.out_channels + self.llma.conv1.out_channels
            hidden, shared = len(weights["shared.0.weight"]), len(weights["shared.2.weight"])
            self.shared = nn.Sequential(nn.Linear(joined, hidden), nn.Mish(), nn.Linear(hidden, shared))
            self.heads = nn.ModuleDict(
                {each.name: _Head(len(weights[f"heads.{each.name}.linear.weight"]), shared) for each in OUTPUTS}
            )
        self.load_state_dict(weights, strict=True, assign=True)

    def embed(self, mel: Tensor) -> Tensor:
        """(chunks, 80, 3000) to (chunks, values)."""
        return torch.cat([self.audio(mel), self.llma(mel)], dim=1).float()

    def forward(self, embedding: Tensor) -> Tensor:
        """(rows, values) to (rows, outputs)."""
        shared = self.shared(embedding)
        return torch.cat([head(shared) for head in self.heads.values()], dim=1)


def merged_weights(published: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The makers' state dict under our names, with each LoRA update added to its layer's weight."""
    weights = {}
    for name, value in published.items():
        prefix = next((prefix for prefix in _PREFIXES if name.startswith(prefix)), "")
        if ".original_module." not in name:
            own = _PREFIXES.get(prefix, "") + name.removeprefix(prefix).replace(".modules_to_save.default.", ".")
            weights[own] = value.float()
    for name in [name for name in weights if ".base_layer." in name]:
        layer, _, part = name.partition(".base_layer.")
        value = weights.pop(name)
        if part == "weight":
            down, up = (weights.pop(f"{layer}.lora_{side}.default.weight") for side in "AB")
            value = value + _LORA_SCALE * up @ down
        weights[f"{layer}.{part}"] = value
    return weights
