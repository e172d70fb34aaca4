"""A cohort's recordings on their way into a pack."""

import contextlib
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO, BinaryIO, cast

import numpy as np
import soundfile

from tcc_core import workspace
from tcc_core.audio import sources
from tcc_core.audio.decode import decode
from tcc_core.audio.folders import AUDIO_SUFFIXES
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.errors import TccError
from tcc_core.handing.archive import Writer
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import AudioFile

_FAULTS = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, RuntimeError, KeyError)
_BLOCK_SAMPLES = 2**19


def file_key(file: AudioFile) -> str:
    """The same for two visits that share one conversation."""
    return workspace.digest(file.stored, file.name, file.sha256)


def suffix(file: AudioFile) -> str:
    ending = PurePosixPath(file.name).suffix.lower()
    return ending if ending in AUDIO_SUFFIXES else ""


def check_present(cohort: Cohort) -> None:
    if absent := sources.missing(cohort):
        raise TccError(
            f"{len(absent)} recording(s) cannot be found, such as {absent[0].name}, so nothing was packed: give their "
            "folder's new place, or leave the audio out",
            option="--without-audio",
        )


@contextlib.contextmanager
def _source_faults(file: AudioFile) -> Iterator[None]:
    try:
        yield
    except _FAULTS as error:
        raise TccError(f"{file.name} cannot be read, so nothing was packed.") from error


@contextlib.contextmanager
def _opened(cohort: Cohort, file: AudioFile) -> Iterator[IO[bytes]]:
    """Unlike `sources.open_audio`, it does not read an archive's member into memory."""
    path = sources.location(cohort, file)
    with contextlib.ExitStack() as stack:
        with _source_faults(file):
            source: IO[bytes] | None
            if file.member is None:
                source = stack.enter_context(open(path, "rb"))
            elif path.suffix.lower() == ".zip":
                source = stack.enter_context(stack.enter_context(zipfile.ZipFile(path)).open(file.member))
            else:
                tarred = stack.enter_context(tarfile.open(path))
                source = next((tarred.extractfile(entry) for entry in tarred if entry.name == file.member), None)
            if source is None:
                raise KeyError(file.member)
        yield source


def _check_hash(cohort: Cohort, file: AudioFile, sha256: str) -> None:
    if sha256 != file.sha256:
        raise TccError(
            f"{file.name} has changed since it came into cohort {cohort.name}, so nothing was packed: "
            "add the source to the cohort again, or put the earlier file back."
        )


def add_as_it_is(writer: Writer, member: str, cohort: Cohort, file: AudioFile) -> None:
    with _opened(cohort, file) as source:

        def read(size: int) -> bytes:
            with _source_faults(file):
                return source.read(size)

        _check_hash(cohort, file, writer.stream(member, read))


@contextlib.contextmanager
def _seekable(cohort: Cohort, file: AudioFile) -> Iterator[BinaryIO]:
    """An archive's member goes through a nameless file, since the decoder moves about in it."""
    if file.member is None:
        with sources.open_audio(cohort, file) as loose:
            yield loose
        return
    with tempfile.TemporaryFile(dir=workspace.folder("unfinished")) as scratch:
        with _opened(cohort, file) as source, _source_faults(file):
            shutil.copyfileobj(source, scratch)
        scratch.seek(0)
        yield cast(BinaryIO, scratch)


def add_sound_alone(writer: Writer, member: str, cohort: Cohort, file: AudioFile) -> str:
    """As the workbench hears it, in FLAC. A file's tags, pictures and other tracks may say who and when.

    Returns the hash of the new file.
    """
    with _seekable(cohort, file) as source:
        _check_hash(cohort, file, sources.file_hash(source))
        wave = decode(source, file.name, file.channel, file.track).wave
    peak = max(float(np.abs(frames).max()) for frames in wave.frames(_BLOCK_SAMPLES))
    with tempfile.TemporaryFile(dir=workspace.folder("unfinished")) as scratch:
        with soundfile.SoundFile(scratch.fileno(), "w", RATE_HZ, 1, "PCM_24", format="FLAC", closefd=False) as flac:
            for start in range(0, len(wave), _BLOCK_SAMPLES):
                flac.write(wave.read(start, min(start + _BLOCK_SAMPLES, len(wave))) / max(peak, 1))
        scratch.seek(0)
        return writer.stream(member, scratch.read)
