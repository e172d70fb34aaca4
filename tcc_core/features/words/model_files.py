"""Where the files of a recogniser or a sentence encoder are. Nothing is downloaded until the user has agreed."""

import importlib.util
from dataclasses import dataclass
from pathlib import Path

from tcc_core import hub
from tcc_core.errors import Question, TccError, missing_extra
from tcc_core.features import encoder_files
from tcc_core.progress import Progress, silent

_SIZES_MB = {
    "openai/whisper-tiny": 155,
    "openai/whisper-base": 295,
    "openai/whisper-small": 970,
    "openai/whisper-large-v3-turbo": 1620,
    "sentence-transformers/all-MiniLM-L6-v2": 90,
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": 480,
}


def require_extra() -> None:
    if not all(map(importlib.util.find_spec, ("transformers", "faster_whisper"))):
        raise missing_extra("This needs", "words")


def title_of(folder: Path) -> str:
    """Its hub name if it lies in the hub's cache, and otherwise the folder's name. It shows no path."""
    repository = folder.parent.parent.name
    is_in_cache = folder.parent.name == "snapshots" and repository.startswith("models--")
    return repository.removeprefix("models--").replace("--", "/") if is_in_cache else folder.name


def weights_in(folder: Path) -> list[Path]:
    return sorted([*folder.glob("model*.safetensors"), *folder.glob("*model.bin")])


@dataclass(frozen=True)
class ModelKind:
    what: str
    usual: str
    settings: tuple[str, ...]
    """The files that are fetched beside the weights. The last marks a download as whole."""

    def _lacks(self, folder: Path) -> str | None:
        absent = next((name for name in ("config.json", "tokenizer.json") if not (folder / name).is_file()), None)
        return absent or (None if weights_in(folder) else "model.safetensors")

    def checked(self, folder: Path) -> Path:
        if absent := self._lacks(folder):
            raise TccError(f"{folder} is not the folder of a {self.what}: it has no {absent}.")
        return folder.resolve()

    def use_copy(self, folder: Path, name: str) -> None:
        """From now on, that folder stands in for the name."""
        encoder_files.remember(self.checked(folder), f"{self.what} {name}")

    def find(self, name: str | None = None) -> Path | None:
        """By hub name or folder, or else the usual one. None if it has yet to be downloaded. It opens no connection."""
        require_extra()
        name = name or self.usual
        if Path(name).expanduser().is_dir():
            folder = self.checked(Path(name).expanduser())
            if not encoder_files.is_hub_name(title_of(folder)):
                self.use_copy(folder, title_of(folder))  # a transcript or a run keeps only that
            return folder
        if copy := encoder_files.known_folder(f"{self.what} {name}"):
            return self.checked(copy)
        if not encoder_files.is_hub_name(name):
            raise TccError(f"The {self.what} “{name}” is neither a folder nor a hub name such as {self.usual}.")
        from huggingface_hub import try_to_load_from_cache

        last = try_to_load_from_cache(name, self.settings[-1])
        return Path(last).parent if isinstance(last, str) and not self._lacks(Path(last).parent) else None

    def offer(self, name: str | None = None) -> str:
        name = name or self.usual
        size = f"{_SIZES_MB[name]:,} MB" if name in _SIZES_MB else "its page there gives the size and licence"
        return f"The {self.what} {name} is not on this machine yet. It comes once from huggingface.co ({size})."

    def download(self, name: str | None = None, progress: Progress = silent) -> Path:
        """Only its settings and weights are fetched, and never any code."""
        name = name or self.usual
        try:
            folder = hub.fetch(name, "config.json", progress).parent
            encoder_files.fetch_weights(name, progress)
            for file in self.settings:
                hub.fetch(name, file, progress)
        except TccError:
            raise
        except Exception as error:  # the hub's client has no common base for network and disk faults
            raise TccError(
                f"The {self.what} {name} could not be downloaded from huggingface.co: check its name and the "
                "connection, or copy its files into a folder and name that."
            ) from error
        return folder

    def need(self, name: str | None = None, may_download: bool = False, progress: Progress = silent) -> Path:
        if folder := self.find(name):
            return folder
        if not may_download:
            raise Question(f"{self.offer(name)} No audio and no words are sent. Agree to the download", "--download")
        return self.download(name, progress)


RECOGNISER = ModelKind(
    "recogniser", "openai/whisper-small", ("tokenizer.json", "tokenizer_config.json", "generation_config.json")
)
SENTENCE_ENCODER = ModelKind(
    "sentence encoder",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    ("tokenizer.json", "tokenizer_config.json"),
)
