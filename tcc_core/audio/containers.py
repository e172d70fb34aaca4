"""Opening a file with FFmpeg, by its content alone, and choosing its sound track."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import BinaryIO

import av
from av.container import InputContainer

from tcc_core.errors import TccError

_OPTIONS = {
    # Without these two, a playlist that is named like a recording makes FFmpeg read other files.
    "protocol_whitelist": "none",
    "format_whitelist": "wav,w64,flac,mp3,ogg,mov,matroska,aiff,asf,amr,aac,caf,nistsphere,au,avi,mpeg,mpegts",
    "max_size": str(2**18),  # WAV in large packets
}


class _Nameless:
    """A file without its name, so that FFmpeg goes by content and never by extension."""

    def __init__(self, file: BinaryIO) -> None:
        self.read, self.tell, self._seek = file.read, file.tell, file.seek

    def seek(self, offset: int, whence: int) -> int:
        try:
            return self._seek(offset, whence)
        except (OSError, ValueError):  # a damaged header points before the beginning
            return -1


def open_container(file: BinaryIO, name: str, ignore_length: bool = False) -> InputContainer:
    """With `ignore_length`, a WAV file is read to its end, whatever size its header states."""
    file.seek(0)
    options = _OPTIONS | {"ignore_length": str(int(ignore_length))}
    if file.read(4) == b"RIFF":
        options["max_probe_packets"] = "1"  # FFmpeg would search 32 large packets for a compressed sound in disguise
    file.seek(0)
    try:
        container = av.open(_Nameless(file), "r", options=options, metadata_errors="replace")
    except av.FFmpegError as error:
        raise TccError(f"{name} is not an audio file, or is too damaged to read.") from error
    if not container.streams.audio:
        container.close()
        raise TccError(f"{name} has no sound track.")
    return container


def choose_track(container: InputContainer, name: str, track: int | None) -> int:
    """The track to read, counted from 1. Unless one is asked for, it is the one that a player starts with."""
    streams = container.streams.audio
    if track is None:
        defaults = [n for n, stream in enumerate(streams, 1) if stream.disposition & av.stream.Disposition.default]
        track = defaults[0] if defaults else 1
    if not 1 <= track <= len(streams):
        raise TccError(f"{name} has {len(streams)} sound track(s), so there is no track {track}.")
    if streams[track - 1].codec_context is None:
        raise TccError(f"{name} holds its sound in an encoding that cannot be read: convert it to WAV or FLAC.")
    return track


@contextlib.contextmanager
def deferred_interrupts() -> Iterator[Callable[[], None]]:
    """Hold Ctrl-C back until the yielded function is called, or the block ends.

    FFmpeg reads through Python callbacks. An interrupt raised in one is lost, and looks like the end of the file.
    """
    pending: list[int] = []

    def deliver() -> None:
        if pending:
            pending.clear()
            raise KeyboardInterrupt

    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield deliver
        return
    signal.signal(signal.SIGINT, lambda number, frame: pending.append(number))
    try:
        yield deliver
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        deliver()
