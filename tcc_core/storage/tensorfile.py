"""Safetensors files with a document and a checksum: checkpoints, finished fits and cached features."""

import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from tcc_core import workspace
from tcc_core.records.base import D, Document, parse

Arrays = dict[str, np.ndarray]


def _checksum(text: str, arrays: Iterable[np.ndarray]) -> str:
    value = zlib.crc32(text.encode())
    for array in arrays:
        value = zlib.crc32(array.reshape(-1).view(np.uint8).data, value)
    return f"{value:08x}"


def encode(document: Document, arrays: Arrays) -> bytes:
    text = document.model_dump_json()
    ordered = {name: np.asarray(arrays[name], order="C") for name in sorted(arrays)}
    return save(ordered, {"tcc": text, "crc32": _checksum(text, ordered.values())})


def read_document(path: Path, kind: type[D], what: str) -> D:
    """The document alone, which is quick."""
    with workspace.reading(what, SafetensorError), safe_open(path, "numpy") as file:
        return parse(kind, file.metadata()["tcc"], what)


def read(path: Path, kind: type[D], what: str) -> tuple[D, Arrays]:
    """The document and the arrays, checked against their checksum."""
    with workspace.reading(what, SafetensorError), safe_open(path, "numpy") as file:
        metadata = file.metadata()
        document = parse(kind, metadata["tcc"], what)
        arrays = {name: file.get_tensor(name) for name in sorted(file.keys())}
        if _checksum(metadata["tcc"], arrays.values()) != metadata["crc32"]:
            raise ValueError("wrong checksum")
        return document, arrays


class MappedRows:
    """One array of a file, memory-mapped for each read so that no descriptor or page is held."""

    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name = path, name

    def __getitem__(self, rows: slice) -> np.ndarray:
        with (
            workspace.reading(f"Cache entry {self.path.name}", SafetensorError),
            safe_open(self.path, "numpy") as file,
        ):
            return file.get_slice(self.name)[rows]
