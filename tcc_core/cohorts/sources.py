"""Reading a cohort's files where they lie, loose or inside archives. Nothing here writes to them."""

import contextlib
import io
import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from tcc_core import limits, workspace
from tcc_core.cohorts.manifest import AudioFile, Cohort
from tcc_core.errors import TccError

AUDIO_SUFFIXES = frozenset(
    {".wav", ".w64", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".m4a", ".mp4", ".mov", ".webm", ".mkv", ".mka"}
    | {".aac", ".aif", ".aiff", ".wma", ".caf", ".amr", ".3gp"}
)
_ARCHIVE_FAULTS = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, RuntimeError, KeyError)


def is_sidecar(path: str) -> bool:
    """macOS and Office leave these beside real files, with the same endings."""
    return any(part == "__MACOSX" or part.startswith(("._", "~$")) for part in PurePosixPath(path).parts)


def walk(root: Path) -> list[Path]:
    """Every visible file below `root`, in order. Linked folders are followed once."""
    found, seen = [], set()
    for parent, folders, names in os.walk(root, followlinks=True):
        seen.add(os.path.realpath(parent))
        folders[:] = [
            name
            for name in folders
            if name[0] != "." and not is_sidecar(name) and os.path.realpath(Path(parent, name)) not in seen
        ]
        found += [Path(parent, name) for name in names if name[0] != "." and not is_sidecar(name)]
    return sorted(found)


def audio_files(root: Path) -> list[Path]:
    return [path for path in walk(root) if path.suffix.lower() in AUDIO_SUFFIXES]


def relative(path: Path, root: Path) -> str:
    try:
        return Path(os.path.relpath(path, root)).as_posix()
    except ValueError:  # another drive on Windows
        return path.as_posix()


@contextlib.contextmanager
def _archive_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except _ARCHIVE_FAULTS as error:
        raise TccError(f"{path.name} is a damaged or locked archive: download or unpack it again.") from error


def members(path: Path) -> list[str]:
    with _archive_faults(path):
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as zipped:
                names = zipped.namelist()
        else:
            with tarfile.open(path) as tarred:
                names = [member.name for member in tarred if member.isfile()]
    return [name for name in names if not is_sidecar(name)]


def read_member(path: Path, member: str) -> bytes:
    """Into memory, never onto disk, so a member's name cannot place a file anywhere."""
    too_large = TccError(f"{member} in {path.name} unpacks to more than the limit of 2 GB.")
    with _archive_faults(path):
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as zipped:
                if zipped.getinfo(member).file_size > limits.FILE_BYTES:
                    raise too_large
                return zipped.read(member)
        with tarfile.open(path) as tarred:
            for entry in tarred:  # stops at the member, where a look-up by name would unpack everything
                if entry.name == member and (file := tarred.extractfile(entry)):
                    if entry.size > limits.FILE_BYTES:
                        raise too_large
                    return file.read()
        raise KeyError(member)


def location(cohort: Cohort, file: AudioFile) -> Path:
    return (workspace.home() / "recordings" / cohort.name if file.stored else Path(cohort.root)) / file.path


def open_audio(cohort: Cohort, file: AudioFile) -> BinaryIO:
    path = location(cohort, file)
    if file.sha256 and not path.exists():
        raise TccError(moved_message(cohort, file))
    if file.member:
        return io.BytesIO(read_member(path, file.member))
    try:
        return open(path, "rb")
    except OSError as error:
        raise TccError(f"{file.name} cannot be opened: {error.strerror}.") from error


def stamp(cohort: Cohort, file: AudioFile) -> tuple[int, int]:
    status = location(cohort, file).stat()
    return status.st_size, status.st_mtime_ns


def missing(cohort: Cohort) -> list[AudioFile]:
    return [file for visit in cohort.visits for file in visit.files if not location(cohort, file).exists()]


def moved_message(cohort: Cohort, file: AudioFile) -> str:
    if file.stored:
        return f"The stored recording {file.path} of cohort {cohort.name} is missing from the workspace."
    return (
        f"{file.path} of cohort {cohort.name} is no longer in {cohort.root}: if the folder moved, give its new "
        f'place on the Cohorts page or with: tcc relocate "{cohort.name}" NEW_FOLDER'
    )
