"""A pack's file: a zip whose manifest lists every other member. No member's name is ever used as a path."""

import contextlib
import hashlib
import json
import lzma
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, BinaryIO

from tcc_core import limits
from tcc_core.errors import NewerFormatError, TccError
from tcc_core.records.base import Record

KIND, VERSION = "TCC Workbench pack", 1
_MANIFEST = "manifest.json"
_BLOCK_BYTES = 2**20
_FAULTS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error, EOFError, OverflowError)
_FAULTS_OF_HEADERS = (RuntimeError, ValueError, KeyError, TypeError, OSError)


class Manifest(Record):
    kind: str = KIND
    pack_version: int = VERSION
    cohort: str
    has_audio: bool
    is_deidentified: bool
    audio: dict[str, str] = {}
    """Each recording's member, by `audio.file_key`."""
    runs: list[str] = []
    checkpoints: list[str] = []
    """Their members are named by their places in these lists."""
    sha256: dict[str, str] = {}
    """Of every other member."""


def copy(read: Callable[[int], bytes], target: IO[bytes]) -> str:
    """A block at a time. Returns the hash of what passed."""
    digest = hashlib.sha256()
    while block := read(_BLOCK_BYTES):
        digest.update(block)
        target.write(block)
    return digest.hexdigest()


class Writer:
    def __init__(self, zipped: zipfile.ZipFile) -> None:
        self._zipped, self._hashes = zipped, dict[str, str]()

    @staticmethod
    def _header(member: str) -> zipfile.ZipInfo:
        """It has no date, and whoever unzips it by hand gets a private file."""
        header = zipfile.ZipInfo(member)
        header.external_attr = 0o100600 << 16
        return header

    def add(self, member: str, content: bytes) -> None:
        self._zipped.writestr(self._header(member), content, zipfile.ZIP_DEFLATED)
        self._hashes[member] = hashlib.sha256(content).hexdigest()

    def stream(self, member: str, read: Callable[[int], bytes]) -> str:
        """As it is, since audio hardly compresses. Returns its hash."""
        with self._zipped.open(self._header(member), "w", force_zip64=True) as target:
            self._hashes[member] = copy(read, target)
        return self._hashes[member]

    def add_manifest(self, manifest: Manifest) -> None:
        self.add(_MANIFEST, manifest.but(sha256=self._hashes).model_dump_json(indent=1).encode())


@contextlib.contextmanager
def writing(file: BinaryIO) -> Iterator[Writer]:
    with zipfile.ZipFile(file, "w") as zipped:
        yield Writer(zipped)


def damaged(path: Path) -> TccError:
    return TccError(f"{path.name} is damaged or incomplete, so nothing was unpacked: copy it or pack it again.")


def _foreign(path: Path) -> TccError:
    return TccError(f"{path.name} is not a study that the workbench packed, so nothing was unpacked.")


@contextlib.contextmanager
def faults(path: Path) -> Iterator[None]:
    """Around reading only: a fault of writing is no sign of damage."""
    try:
        yield
    except _FAULTS + _FAULTS_OF_HEADERS as error:
        raise damaged(path) from error


class Reader:
    def __init__(self, path: Path, zipped: zipfile.ZipFile) -> None:
        self.path, self._zipped = path, zipped
        if _MANIFEST not in zipped.namelist():
            raise _foreign(path)
        self.manifest = self._manifest()
        if sorted(zipped.namelist()) != sorted([_MANIFEST, *self.manifest.sha256]):
            raise damaged(path)

    def _manifest(self) -> Manifest:
        try:
            values = json.loads(self._whole(_MANIFEST))
        except (ValueError, RecursionError) as error:
            raise _foreign(self.path) from error
        if not isinstance(values, dict) or values.get("kind") != KIND:
            raise _foreign(self.path)
        with faults(self.path):
            if values["pack_version"] > VERSION:
                raise NewerFormatError(f"{self.path.name} was packed by a later release: upgrade the workbench.")
            return Manifest.model_validate(values)

    @property
    def size_bytes(self) -> int:
        """Once it is unpacked."""
        return sum(header.file_size for header in self._zipped.infolist())

    def _whole(self, member: str) -> bytes:
        with faults(self.path):
            size = self._zipped.getinfo(member).file_size
            if size > limits.PACKED_DOCUMENT_BYTES:
                raise damaged(self.path)
            with self._zipped.open(member) as source:
                return source.read(size + 1)  # without a size, it would inflate all before it looked at the header's

    def has(self, member: str) -> bool:
        return member in self.manifest.sha256

    def read(self, member: str) -> bytes:
        content = self._whole(member)
        if hashlib.sha256(content).hexdigest() != self.manifest.sha256[member]:
            raise damaged(self.path)
        return content

    def stream(self, member: str, target: IO[bytes]) -> str:
        """Returns its hash."""
        with faults(self.path):
            source = self._zipped.open(member)

        def read(size: int) -> bytes:
            with faults(self.path):
                return source.read(size)

        with source:
            if (sha256 := copy(read, target)) != self.manifest.sha256[member]:
                raise damaged(self.path)
        return sha256


@contextlib.contextmanager
def reading(path: Path) -> Iterator[Reader]:
    if not path.is_file():
        raise TccError(f"There is no file {path}: give the .zip file of a packed study.")
    with open(path, "rb") as file:
        if file.read(2) != b"PK":
            raise _foreign(path)
        with faults(path):
            zipped = zipfile.ZipFile(file)
        with zipped:
            yield Reader(path, zipped)
