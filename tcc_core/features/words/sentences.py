"""A frozen sentence encoder, and what it makes of one side of a visit's talk."""

import functools
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from tcc_core import workspace
from tcc_core.features.words import model_files
from tcc_core.features.words.tokens import joined

STRETCH_WORDS = 30
_STRETCHES_AT_ONCE = 16
_LOADING = threading.Lock()


class SentenceEncoder:
    """Code in its folder is never run."""

    def __init__(self, folder: Path) -> None:
        import transformers
        from safetensors import SafetensorError

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        safely = {"local_files_only": True, "trust_remote_code": False}
        with workspace.reading(f"The sentence encoder {model_files.title_of(folder)}", SafetensorError, RuntimeError):
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **safely)
            self._network, report = transformers.AutoModel.from_pretrained(
                folder, dtype=torch.float32, output_loading_info=True, **safely
            )
            if any(not name.startswith("pooler.") for name in report["missing_keys"]):
                raise ValueError("weights are missing")
            self.embed(["test"])  # a model of anything but text fails here

    @torch.inference_mode()
    def embed(self, said: Sequence[str]) -> np.ndarray:
        """The mean over even stretches of the words, since transcripts differ in their sentences and turns.

        Each stretch is the mean of its tokens at unit length, as sentence-transformers' models are trained.
        """
        stretches = np.array_split(np.array(said, object), max(round(len(said) / STRETCH_WORDS), 1))
        texts, vectors = list(map(joined, stretches)), []
        for first in range(0, len(texts), _STRETCHES_AT_ONCE):
            inputs = self._tokenizer(
                texts[first : first + _STRETCHES_AT_ONCE], padding=True, truncation=True, return_tensors="pt"
            )
            summed = (self._network(**inputs).last_hidden_state * inputs["attention_mask"][..., None]).sum(1)
            vectors.append(torch.nn.functional.normalize(summed))
        return torch.nn.functional.normalize(torch.cat(vectors).mean(0), dim=0).numpy()


_cached = functools.lru_cache(1)(SentenceEncoder)


def open_encoder(folder: Path) -> SentenceEncoder:
    with _LOADING:
        return _cached(folder)
