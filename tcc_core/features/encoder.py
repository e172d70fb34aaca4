"""A frozen speech encoder (Whisper, wav2vec 2.0, HuBERT or WavLM), and what it makes of a segment."""

import functools
import threading
import zlib
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from tcc_core import workspace
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.errors import TccError
from tcc_core.features import encoder_files
from tcc_core.features.extractor import SoundExtractor
from tcc_core.features.mfcc import FRAMES
from tcc_core.progress import Progress, silent
from tcc_core.records.models import ExtractorRef
from tcc_core.records.settings import Settings

_LOADING = threading.Lock()
_ONLY_IN_TRAINING = "masked_spec_embed"


def _pretrained(folder: Path, kind: str) -> Any:
    """The network, with no weight left at a random start. Code in the folder is never run."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    network, report = transformers.AutoModel.from_pretrained(
        folder, local_files_only=True, trust_remote_code=False, dtype=torch.float32, output_loading_info=True
    )
    if any(not name.startswith(("decoder.", _ONLY_IN_TRAINING)) for name in report["missing_keys"]):
        raise ValueError("weights are missing")
    if kind != "whisper":
        return network.eval()
    # Whisper expects 30 s. Keeping only its first positions lets it take 9 s without padding.
    encoder = network.encoder
    encoder.config.max_source_positions = FRAMES // 2
    encoder.embed_positions = torch.nn.Embedding.from_pretrained(encoder.embed_positions.weight[: FRAMES // 2])
    return encoder.eval()


class Encoder:
    def __init__(self, folder: Path) -> None:
        from safetensors import SafetensorError
        from transformers import AutoFeatureExtractor

        encoder_files.check_folder(folder)
        self.kind = encoder_files.kind_of(folder, folder)
        with workspace.reading(f"The encoder in {folder}", SafetensorError, RuntimeError):
            self.network = _pretrained(folder, self.kind)
            self.extractor = AutoFeatureExtractor.from_pretrained(
                folder, local_files_only=True, trust_remote_code=False
            )
        if self.extractor.sampling_rate != RATE_HZ:
            raise TccError(f"The encoder in {folder} is not for sound at {RATE_HZ} Hz.")
        checksum = 0
        for name, weight in sorted(self.network.state_dict().items()):
            if name != _ONLY_IN_TRAINING:
                checksum = zlib.crc32(weight.contiguous().numpy().data, checksum)
        config = self.network.config
        self.identity = f"{self.kind}-{config.num_hidden_layers}x{config.hidden_size}-{checksum:08x}"
        self.width = (config.num_hidden_layers + 1) * config.hidden_size

    @torch.inference_mode()
    def embed(self, samples: np.ndarray) -> np.ndarray:
        """(segments, 144000 samples) to (segments, values): every layer's output, averaged over time."""
        rows = []
        for segment in samples:
            inputs = self.extractor(segment, sampling_rate=RATE_HZ, max_length=len(segment), return_tensors="pt")
            layers = self.network(inputs[self.extractor.model_input_names[0]], output_hidden_states=True).hidden_states
            rows.append(torch.cat([layer[0].mean(0) for layer in layers]))
        return torch.stack(rows).numpy()


_cached = functools.lru_cache(2)(Encoder)


def _open(folder: Path) -> Encoder:
    with _LOADING:
        return _cached(folder)


def choose(folder: Path, copy_of: str | None = None) -> Encoder:
    """Checkpoints that were trained with it can then find it.

    It stands in for the hub name `copy_of`. Without one, a Whisper model becomes the usual encoder.
    """
    encoder_files.require_extra()
    encoder = _open(folder.resolve())
    encoder_files.remember(folder.resolve(), encoder.identity, as_usual=encoder.kind == "whisper" and not copy_of)
    if copy_of:
        encoder_files.remember(folder.resolve(), copy_of)
    return encoder


def load(name: str | None = None, progress: Progress = silent) -> Encoder:
    """By hub name or folder, or else the usual one. It is downloaded if this is its first use."""
    folder = encoder_files.find(name) or encoder_files.download(name, progress)
    encoder = _open(folder)
    encoder_files.remember(folder, encoder.identity)
    return encoder


def _load_for(ref: ExtractorRef) -> Encoder:
    """The one that a checkpoint was trained with."""
    encoder_files.require_extra()
    folder = encoder_files.known_folder(ref.identity)
    encoder = _open(folder) if folder else load(ref.source)
    if encoder.identity != ref.identity:
        raise TccError(
            f"The checkpoint was trained with encoder {ref.identity}, but the one in use is {encoder.identity}: "
            "name the right one's folder",
            "tcc encoder FOLDER",
        )
    return encoder


def is_at_hand(ref: ExtractorRef) -> bool:
    """Whether a checkpoint's encoder can be opened without a download."""
    encoder_files.require_extra()
    return bool(encoder_files.known_folder(ref.identity) or encoder_files.find(ref.source))


class Embedding(SoundExtractor):
    name = "embedding"
    libraries = ("transformers",)

    def __init__(self, encoder: Encoder, source: str | None, revision: int | None = None) -> None:
        super().__init__(revision)
        self._encoder, self._source = encoder, source
        self.identity, self.width = encoder.identity, encoder.width

    @classmethod
    def for_training(cls, settings: Settings, progress: Progress = silent) -> Self:
        name = settings.encoder
        return cls(load(name, progress), name if name and encoder_files.is_hub_name(name) else None)

    @classmethod
    def restore(cls, ref: ExtractorRef) -> Self:
        return cls(_load_for(ref), ref.source, ref.revision)

    @property
    def ref(self) -> ExtractorRef:
        return super().ref.but(source=self._source)

    def of_sounds(self, samples: np.ndarray) -> np.ndarray:
        return self._encoder.embed(samples)

    @classmethod
    def methods(cls, ref: ExtractorRef, settings: Settings) -> list[str]:
        return [
            *super().methods(ref, settings),
            f"Each segment went through a frozen encoder ({ref.source or ref.identity}), and the output of each of its "
            "layers was averaged over time.",
            "The encoder was trained on speech, and can pick up words as well as voice.",
        ]
