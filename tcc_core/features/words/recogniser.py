"""Whisper, run in 8 bits by CTranslate2 through faster-whisper."""

import functools
import json
import threading
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tcc_core import workspace
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.errors import TccError
from tcc_core.features.words import languages, model_files

_HOP, _LONGEST = 160, 30 * RATE_HZ
_SILENCE_AFTER = RATE_HZ
"""Whisper is usually padded to 30 s, and its encoder's work grows with the square of that."""
_MOST_TOKENS, _TOKENS_PER_S = 224, 20
_MOST_COMPRESSION, _LEAST_LOG_PROBABILITY, _NO_SPEECH = 2.4, -1.0, 0.6
"""Whisper's own signs of a loop, of a guess, and of sound without speech."""
_LOADING = threading.Lock()

Timed = tuple[str, float, float]


class Heard(NamedTuple):
    """Some windows after the encoder."""

    states: Any
    lengths: list[int]


def _convert(folder: Path, into: Path) -> None:
    """Code in the folder is never run."""
    import transformers
    from ctranslate2.converters import TransformersConverter

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    config = json.loads((folder / "config.json").read_bytes())
    if config.get("model_type") != "whisper":
        raise TccError(f"{model_files.title_of(folder)} is a {config.get('model_type')} model, and not Whisper.")
    TransformersConverter(str(folder), copy_files=["tokenizer.json"]).convert(str(into), quantization="int8")
    (into / "preprocessor_config.json").write_text(json.dumps({"feature_size": config["num_mel_bins"]}))


def _converted(folder: Path) -> Path:
    """In CTranslate2's form. That is made once, and kept in the workspace."""
    if (folder / "model.bin").is_file():
        return folder
    stamps = [(path.stat().st_size, path.stat().st_mtime_ns) for path in model_files.weights_in(folder)]
    place = workspace.folder("recognisers") / workspace.digest(str(folder), stamps)
    with workspace.lock("recognisers"):
        if not place.exists():
            with workspace.staging() as staging:
                _convert(folder, staging.path / "model")
                (staging.path / "model").rename(place)
    return place


def _whole_words(pieces: Sequence[dict[str, Any]]) -> list[Timed]:
    """The aligner gives punctuation apart, and stretches it over the next pause. It joins a word, without its time."""
    words: list[Timed] = []
    opening = ""
    for piece in pieces:
        text, start_s, end_s = piece["word"], float(piece["start"]), float(piece["end"])
        if not any(unicodedata.category(each)[0] in "LN" for each in text):
            if text.startswith(" ") or not words:
                opening += text.strip()
            else:
                words[-1] = (words[-1][0] + text, *words[-1][1:])
        elif words and not opening and not text.startswith(" ") and text[:1].isascii() and words[-1][0][-1].isascii():
            words[-1] = (words[-1][0] + text, words[-1][1], end_s)  # as after the hyphen of well-known
        else:
            words.append((opening + text.strip(), start_s, end_s))
            opening = ""
    return words


class Recogniser:
    def __init__(self, folder: Path) -> None:
        import torch
        from faster_whisper import WhisperModel
        from safetensors import SafetensorError

        self.title = model_files.title_of(folder)
        with workspace.reading(f"The recogniser {self.title}", RuntimeError, SafetensorError, AttributeError):
            self._model = WhisperModel(
                str(_converted(folder)), "cpu", compute_type="int8", cpu_threads=torch.get_num_threads()
            )
        known = self._model.supported_languages
        self.languages = [code for code in known if self._model.hf_tokenizer.token_to_id(f"<|{code}|>")]

    def known_language(self, typed: str | None) -> str | None:
        """Its code. Raises TccError for one that this model lacks."""
        code = languages.code_of(typed) if typed else None
        if code and code not in self.languages:
            raise TccError(f"The recogniser {self.title} does not know {languages.title(code)}.")
        return code

    def hear(self, sounds: Sequence[np.ndarray]) -> Heard:
        padded = min(max(map(len, sounds)) + _SILENCE_AFTER, _LONGEST) // (2 * _HOP) * 2 * _HOP
        mels = [self._model.feature_extractor(np.pad(each, (0, padded - len(each)))) for each in sounds]
        return Heard(self._model.encode(np.stack(mels)[..., : padded // _HOP]), list(map(len, sounds)))

    def language_odds(self, heard: Heard) -> dict[str, float]:
        """Each language's probability, averaged over the windows by their lengths."""
        if len(self.languages) == 1:
            return {self.languages[0]: 1.0}
        odds: dict[str, float] = defaultdict(float)
        for length, found in zip(heard.lengths, self._model.model.detect_language(heard.states), strict=True):
            for token, probability in found:
                odds[token.strip("<|>")] += probability * length / sum(heard.lengths)
        return odds

    def words(self, heard: Heard, language: str, allows_repeats: bool) -> list[list[Timed]]:
        """For each window. It has none where Whisper ran in a loop, guessed, or heard no speech."""
        from faster_whisper.tokenizer import Tokenizer
        from faster_whisper.transcribe import get_suppressed_tokens

        model = self._model.model
        tokenizer = Tokenizer(self._model.hf_tokenizer, model.is_multilingual, "transcribe", language)
        most = min(_TOKENS_PER_S * (1 + max(heard.lengths) // RATE_HZ), _MOST_TOKENS)
        results = model.generate(
            heard.states,
            [[*tokenizer.sot_sequence, tokenizer.no_timestamps]] * len(heard.lengths),
            beam_size=1,
            max_length=2 * most,  # it gives up to half of this
            return_scores=True,
            return_no_speech_prob=True,
            suppress_tokens=get_suppressed_tokens(tokenizer, [-1]),
        )

        def believed(result: Any) -> list[int]:
            tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
            text = tokenizer.decode(tokens).encode()
            repeats = not allows_repeats and len(text) > _MOST_COMPRESSION * len(zlib.compress(text))
            is_doubtful = result.scores[0] < _LEAST_LOG_PROBABILITY or result.no_speech_prob > _NO_SPEECH
            return [] if repeats or is_doubtful or len(tokens) >= most - 1 else tokens

        kept = list(map(believed, results))
        stop = tokenizer.encode(".")  # the aligner needs a token for every window
        frames = [max(length // _HOP, 20) for length in heard.lengths]
        aligned = self._model.find_alignment(tokenizer, [tokens or stop for tokens in kept], heard.states, frames)
        return list(map(_whole_words, aligned))


_cached = functools.lru_cache(1)(Recogniser)


def open_recogniser(folder: Path) -> Recogniser:
    with _LOADING:
        return _cached(folder)
