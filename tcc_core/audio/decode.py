"""The one decoder, for paths and uploads alike."""

import contextlib
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
import soxr
from av.container import InputContainer

from tcc_core import limits
from tcc_core.audio.truncation import ends_early
from tcc_core.audio.waveform import RATE_HZ, Waveform
from tcc_core.errors import TccError

Source = str | Path | bytes | BinaryIO
_BLOCK = 2**18
_OPTIONS = {
    # Without these two, a playlist that is named like a recording makes FFmpeg read other files.
    "protocol_whitelist": "none",
    "format_whitelist": "wav,w64,flac,mp3,ogg,mov,matroska,aiff,asf,amr,aac,caf",
    "max_size": str(2**18),  # WAV in large packets
}


@dataclass
class Decoded:
    wave: Waveform
    clipped: float = 0.0
    """The fraction of samples that sit at the recording's peak."""
    warnings: list[str] = field(default_factory=list)


def decode(source: Source, name: str, channel: int | None = None) -> Decoded:
    """Decode to mono at 16 kHz. `channel` counts from 1; without it the channels are mixed.

    Raises TccError, naming `name`, when there is no usable sound.
    """
    with _opened(source, name) as file:
        if not file.seek(0, io.SEEK_END):
            raise TccError(f"{name} is an empty file.")
        with _container(file, name) as container:
            _refuse_long(container, name)
        with _container(file, name) as container:
            decoded, damaged = _read(container, name, channel)
            cut_short = ends_early(container, file, decoded.wave.duration_s)
    if damaged or cut_short:
        decoded.warnings.append(
            f"The file is truncated or damaged: only {decoded.wave.duration_s:.1f} s of it could be read."
        )
    return decoded


def suffix(audio: bytes, name: str) -> str:
    """The usual ending for this content, whatever the file was called."""
    with _container(io.BytesIO(audio), name) as container:
        kind = container.format.name.split(",")[0]
    return {"mov": "mp4", "matroska": "mkv"}.get(kind, kind)


def _opened(source: Source, name: str) -> contextlib.AbstractContextManager[BinaryIO]:
    if isinstance(source, bytes):
        return io.BytesIO(source)
    if not isinstance(source, str | Path):
        return contextlib.nullcontext(source)
    try:
        return open(source, "rb")
    except OSError as error:
        raise TccError(f"{name} cannot be opened: {error.strerror}.") from error


class _Nameless:
    """A file without its name, so that FFmpeg goes by content and never by extension."""

    def __init__(self, file: BinaryIO) -> None:
        self.read, self.tell, self._seek = file.read, file.tell, file.seek

    def seek(self, offset: int, whence: int) -> int:
        try:
            return self._seek(offset, whence)
        except (OSError, ValueError):  # a damaged header points before the beginning
            return -1


def _container(file: BinaryIO, name: str) -> InputContainer:
    file.seek(0)
    try:
        container = av.open(_Nameless(file), "r", options=_OPTIONS, metadata_errors="replace")
    except av.FFmpegError as error:
        raise TccError(f"{name} is not an audio file, or is too damaged to read.") from error
    if not container.streams.audio:
        container.close()
        raise TccError(f"{name} has no sound track.")
    return container


def _too_long(name: str) -> TccError:
    return TccError(f"{name} is longer than the limit of {limits.RECORDING_S // 3600} hours: split it first.")


def _refuse_long(container: InputContainer, name: str) -> None:
    """Where the header gives no length or too great a one, add up the packets without decoding them."""
    if container.duration is not None and container.duration / av.time_base <= limits.RECORDING_S:
        return
    stream, ticks = container.streams.audio[0], 0
    most = (limits.RECORDING_S + 1) / float(stream.time_base or 1)
    with contextlib.suppress(av.FFmpegError):  # decoding meets the same damage, and reports it
        for packet in container.demux(stream):
            ticks += packet.duration or 0
            if ticks > most:
                raise _too_long(name)


def _blocks(container: InputContainer, faults: list[Exception]) -> Iterator[av.AudioFrame]:
    """Large float frames, up to the first damage. Skipping damage would shift every later time."""
    joiner = av.AudioResampler(format="flt", frame_size=_BLOCK)
    try:
        for frame in container.decode(audio=0):
            frame.pts = None
            yield from joiner.resample(frame)
    except (av.FFmpegError, ValueError) as fault:
        faults.append(fault)
    yield from joiner.resample(None)


def _read(container: InputContainer, name: str, channel: int | None) -> tuple[Decoded, bool]:
    wave, resampler = Waveform(), None
    peaks: list[tuple[float, int]] = []
    faults: list[Exception] = []
    count = 0
    for frame in _blocks(container, faults):
        if resampler is None:
            if frame.sample_rate < 4000:
                raise TccError(f"{name} has a sample rate of {frame.sample_rate} Hz, too low for speech.")
            resampler = soxr.ResampleStream(frame.sample_rate, RATE_HZ, 1, quality="HQ")
        samples = frame.to_ndarray().reshape(frame.samples, -1)
        if channel is not None:
            if channel not in range(1, samples.shape[1] + 1):
                raise TccError(f"{name} has {samples.shape[1]} channel(s), so there is no channel {channel}.")
            samples = samples[:, channel - 1 : channel]
        size = np.abs(samples)
        peak = float(size.max())
        if not peak < 1e12:
            raise TccError(f"{name} holds samples that are not finite numbers, so the file is corrupt.")
        peaks.append((peak, int(np.count_nonzero(size >= 0.99 * peak))))
        count += samples.size
        mono = _mix(samples)
        wave.append(mono if frame.sample_rate == RATE_HZ else resampler.resample_chunk(mono))
        if wave.duration_s > limits.RECORDING_S + 1:
            raise _too_long(name)
    if resampler is None:
        raise TccError(f"{name} {'is too damaged to read' if faults else 'has a header but no sound'}.")
    wave.append(resampler.resample_chunk(np.zeros(0, np.float32), last=True))
    top = max(peaks)[0]
    if top == 0:
        raise TccError(f"{name} is silent.")
    return Decoded(wave, sum(n for peak, n in peaks if peak >= 0.99 * top) / count), bool(faults)


def _mix(samples: np.ndarray) -> np.ndarray:
    """The mean of (samples, channels), after turning over any channel that would cancel the loudest."""
    if samples.shape[1] == 1:
        return np.ascontiguousarray(samples[:, 0])
    products = np.einsum("ij,ik->jk", samples, samples, dtype=np.float64)
    power = products.diagonal()
    loudest = power.argmax()
    inverted = products[loudest] < -0.5 * np.sqrt(power * power[loudest])
    return np.einsum("ij,j->i", samples, np.where(inverted, -1, 1).astype(np.float32) / len(power))
