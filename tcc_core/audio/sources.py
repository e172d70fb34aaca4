"""A cohort's files where they lie, loose or inside archives. Nothing here writes to them."""

import contextlib
import functools
import hashlib
import io
from pathlib import Path
from typing import BinaryIO

from tcc_core import workspace
from tcc_core.audio.archives import read_member
from tcc_core.audio.folders import on_disk
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import AudioFile


def location(cohort: Cohort, file: AudioFile) -> Path:
    folder = workspace.home() / "recordings" / cohort.name if file.stored else Path(cohort.root)
    return on_disk(folder / file.path)


def open_audio(cohort: Cohort, file: AudioFile) -> BinaryIO:
    path = location(cohort, file)
    if file.sha256 and not path.exists():
        raise moved_error(cohort, file)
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


def moved_error(cohort: Cohort, file: AudioFile) -> TccError:
    if file.stored:
        return TccError(f"The stored recording {file.path} of cohort {cohort.name} is missing from the workspace.")
    return TccError(
        f"{file.path} of cohort {cohort.name} is no longer in {cohort.root}: if the folder moved, give its new "
        "place on the Cohorts page",
        f'or with: tcc relocate "{cohort.name}" NEW_FOLDER',
    )


def file_hash(file: BinaryIO) -> str:
    return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]


def content_hash(cohort: Cohort, file: AudioFile) -> str:
    with open_audio(cohort, file) as opened:
        return file_hash(opened)


def full_stamp(cohort: Cohort, file: AudioFile) -> tuple[int, int, int]:
    """With the time of its last change of any kind, which tells apart two files of one size and age that swap names."""
    status = location(cohort, file).stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


@functools.lru_cache(2**17)
def _hash_at(path: Path, member: str | None, stamp: tuple[int, ...]) -> str:
    with io.BytesIO(read_member(path, member)) if member else open(path, "rb") as opened:
        return file_hash(opened)


def present_hash(cohort: Cohort, file: AudioFile) -> str:
    """Of what lies in its place now, or empty if that cannot be read. A file is read once while it stays the same."""
    try:
        return _hash_at(location(cohort, file), file.member, full_stamp(cohort, file))
    except (OSError, TccError):
        return ""


def forget_hashes() -> None:
    """After an erasure, since they are kept by their files' paths."""
    _hash_at.cache_clear()


def check_unchanged(cohort: Cohort, file: AudioFile) -> None:
    with contextlib.suppress(FileNotFoundError):  # opening it says that it has moved
        if stamp(cohort, file) != file.stamp and content_hash(cohort, file) != file.sha256:
            raise TccError(f"{file.name} has changed since cohort {cohort.name} was imported: add to the cohort again.")


def unconfirmed_turns(cohort: Cohort) -> list[str]:
    """A warning about recordings in which a second voice was found, and not yet removed."""
    count = sum(bool(file.turns and not file.turns_in_use) for visit in cohort.visits for file in visit.files)
    if not count:
        return []
    return [f"{count} recording(s) seem to hold two voices. Both count until you choose one on the Cohorts page."]


def edited_turns(cohort: Cohort) -> list[str]:
    """A warning about turns files that were changed after they were read."""
    read_as = {
        file.turns.source: file.turns.source_sha256
        for visit in cohort.visits
        for file in visit.files
        if file.turns and file.turns.source
    }
    edited = []
    for source, sha256 in read_as.items():
        with contextlib.suppress(OSError), open(on_disk(Path(cohort.root, source)), "rb") as file:
            if file_hash(file) != sha256:
                edited.append(source)
    if not edited:
        return []
    return [
        f"{len(edited)} turns file(s), such as {edited[0]}, changed after they were imported. "
        f"The earlier turns are used until the source is added to cohort {cohort.name} again."
    ]
