"""The paper's recipe written plainly: stock librosa, stock Silero, stock layers, float32, batches of 32."""

from pathlib import Path

import librosa
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn


def cnn_stream() -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs, pool in [(1, 16, 2), (16, 32, 4), (32, 64, 4)]:
        layers += [nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU(), nn.BatchNorm2d(outputs)]
        layers += [nn.MaxPool2d(pool), nn.Dropout(0.3)]
    return nn.Sequential(*layers, nn.Flatten())


class Layer(nn.Module):
    def __init__(self, heads: int, kind: str) -> None:
        super().__init__()
        self.heads, self.kind = heads, kind
        self.qkv = nn.Linear(40, 120, bias=False)
        self.feed = nn.Sequential(nn.Linear(40, 512), nn.ReLU(), nn.Dropout(0.4), nn.Linear(512, 40))

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = (part.unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in self.qkv(x).chunk(3, -1))
        if self.kind == "softmax":
            heads = (q @ k.mT / q.shape[-1] ** 0.5).softmax(-1) @ v
        else:
            q, k = F.elu(q) + 1, F.elu(k) + 1
            heads = q @ (k.mT @ v) / (q @ k.sum(2).unsqueeze(-1))
        x = x + heads.transpose(1, 2).flatten(2)
        return x + self.feed(x)


class PlainTCC(nn.Module):
    def __init__(self, kind: str = "kernel", heads: int = 4) -> None:
        super().__init__()
        self.cnns = nn.ModuleList([cnn_stream(), cnn_stream()])
        self.layers = nn.Sequential(*(Layer(heads, kind) for _ in range(4)))
        self.fusion = nn.Linear(2 * 1792 + 40, 2)

    def forward(self, mfcc: Tensor) -> Tensor:
        image = mfcc.unsqueeze(1)
        steps = self.layers(F.max_pool2d(image, (4, 1))[:, 0])
        return self.fusion(torch.cat([*(cnn(image) for cnn in self.cnns), steps.mean(1)], dim=1))


def mfcc(segment: np.ndarray) -> np.ndarray:
    return librosa.feature.mfcc(
        y=segment, sr=16000, n_mfcc=40, n_fft=512, win_length=400, hop_length=160, n_mels=64, fmax=7600
    ).T[:900]


@torch.inference_mode()
def score_file(path: Path, model: PlainTCC) -> list[float]:
    threads = torch.get_num_threads()
    from silero_vad import get_speech_timestamps, load_silero_vad

    samples, _ = librosa.load(path, sr=16000)
    torch.set_num_threads(1)  # as Silero sets it, and fastest for its tiny steps
    found = get_speech_timestamps(
        torch.from_numpy(samples), load_silero_vad(), min_silence_duration_ms=500, speech_pad_ms=60
    )
    torch.set_num_threads(threads)
    speech = np.concatenate([samples[span["start"] : span["end"]] for span in found])
    segments = speech[: len(speech) // 144000 * 144000].reshape(-1, 144000)
    features = torch.from_numpy(np.stack([mfcc(segment) for segment in segments]))
    return torch.cat([model(batch).softmax(1)[:, 1] for batch in features.split(32)]).tolist()
