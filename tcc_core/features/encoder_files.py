"""Where a frozen encoder's files are: a folder that the user named, or a download from the model hub."""

import contextlib
import importlib.util
import json
import re
from collections.abc import Sequence
from pathlib import Path

from tcc_core import hub, workspace
from tcc_core.errors import TccError, missing_extra
from tcc_core.progress import Progress, silent
from tcc_core.records.base import Document, parse

HUB_NAME = "openai/whisper-base"
DOWNLOAD_MB = 290
KINDS = ("whisper", "wav2vec2", "hubert", "wavlm")
_CONFIG = "config.json"
_PREPROCESSORS = ("preprocessor_config.json", "processor_config.json")
"""transformers 5 saves a whole processor under the second name alone."""
_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")


class _Choices(Document):
    folder: str | None = None
    """The usual encoder, in place of the hub's."""
    known: dict[str, str] = {}
    """Every folder that was used here, by its encoder's identity or hub name. Runs and checkpoints hold no paths."""


def require_extra() -> None:
    if importlib.util.find_spec("transformers") is None:
        raise missing_extra("The Whisper models need", "whisper")


def _choices() -> _Choices:
    path = workspace.home() / "encoder.json"
    return parse(_Choices, workspace.read(path), "encoder.json in the workspace") if path.exists() else _Choices()


def remember(folder: Path, identity: str, as_usual: bool = False) -> None:
    with workspace.lock("encoders"):
        before = _choices()
        after = _Choices(
            folder=str(folder) if as_usual else before.folder, known=before.known | {identity: str(folder)}
        )
        if after != before:
            workspace.write(workspace.folder() / "encoder.json", after.encode())


def known_folder(identity: str) -> Path | None:
    folder = _choices().known.get(identity)
    return Path(folder) if folder and Path(folder).is_dir() else None


def is_hub_name(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name)) and not Path(name).is_dir()


def kind_of(folder: Path, name: object) -> str:
    """Raises TccError for a model that is none of `KINDS`."""
    with workspace.reading(f"The {_CONFIG} of {name}", AttributeError):
        kind = json.loads((folder / _CONFIG).read_bytes()).get("model_type")
    if kind not in KINDS:
        raise TccError(f"{name} is a {kind} model. An encoder must be Whisper, wav2vec 2.0, HuBERT or WavLM.")
    return kind


def missing_file(folder: Path) -> str | None:
    for names in ((_CONFIG,), _PREPROCESSORS, _WEIGHTS):
        if not any((folder / name).is_file() for name in names):
            return names[0]
    return None


def check_folder(folder: Path) -> None:
    if absent := missing_file(folder):
        raise TccError(f"{folder} is not an encoder's folder: it has no {absent}.")


def find(name: str | None = None) -> Path | None:
    """By hub name or folder, or else the usual one. None if it has yet to be downloaded. This opens no connection."""
    require_extra()
    if name is None and (usual := _choices().folder):
        return Path(usual)
    if name is not None and not is_hub_name(name):
        used_before = [folder for folder in map(Path, _choices().known.values()) if folder.name == name]
        for folder in (Path(name).expanduser(), *used_before[-1:]):
            if folder.is_dir():
                return folder.resolve()
        raise TccError(f"The encoder “{name}” is neither a folder nor a hub name such as openai/whisper-tiny.")
    if name and (copy := known_folder(name)):
        return copy
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name or HUB_NAME, _CONFIG)
    return Path(config).parent if isinstance(config, str) and not missing_file(Path(config).parent) else None


def _fetch_first(name: str, files: Sequence[str], progress: Progress) -> Path | None:
    """The first of these files that the model has."""
    from huggingface_hub.errors import RemoteEntryNotFoundError

    for file in files:
        with contextlib.suppress(RemoteEntryNotFoundError):
            return hub.fetch(name, file, progress)
    return None


def fetch_weights(name: str, progress: Progress) -> None:
    if not (fetched := _fetch_first(name, _WEIGHTS, progress)):
        raise TccError(f"{name} has no weights for PyTorch.")
    if fetched.suffix == ".json":
        for shard in sorted(set(json.loads(fetched.read_bytes())["weight_map"].values())):
            hub.fetch(name, shard, progress)


def download(name: str | None = None, progress: Progress = silent) -> Path:
    """Only its settings and weights are fetched, and never any code."""
    require_extra()
    name = name or HUB_NAME
    try:
        folder = hub.fetch(name, _CONFIG, progress).parent
        kind_of(folder, name)
        fetch_weights(name, progress)
        if not _fetch_first(name, _PREPROCESSORS, progress):  # last, so that an interrupted download reads as missing
            raise TccError(f"{name} has no {_PREPROCESSORS[0]}, which says how it hears sound.")
    except TccError:
        raise
    except Exception as error:  # the hub's client has no common base for network and disk faults
        raise TccError(
            f"The encoder {name} could not be downloaded from huggingface.co: check its name and the connection, or "
            f"copy its {_CONFIG}, {_PREPROCESSORS[0]} and {_WEIGHTS[0]} into a folder and name that",
            "tcc encoder FOLDER",
        ) from error
    return folder
