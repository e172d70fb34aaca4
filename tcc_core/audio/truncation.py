"""Whether a file stops before its own headers say it should. FFmpeg decodes such files without complaint."""

import io
from typing import BinaryIO

import av
from av.container import InputContainer

_UNKNOWN_SIZE = 0x7FFF0000  # recorders that stream write this much or more in place of a size


def ends_early(container: InputContainer, file: BinaryIO, decoded_s: float) -> bool:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    head = file.read(4096)
    if head[:4] in (b"RIFF", b"FORM"):
        declared = int.from_bytes(head[4:8], "little" if head[:4] == b"RIFF" else "big")
        # Some writers count the 8 bytes before the size, or a missing pad byte.
        return size + 1 < declared < _UNKNOWN_SIZE
    if head[:4] == b"OggS":
        return not _ogg_is_closed(file, size)
    if container.format.name == "aac" or (container.format.name == "mp3" and not _counts_frames(file)):
        return False  # a bare stream states no length, and FFmpeg's is a guess from the bit rate
    stream = container.streams.audio[0]
    if stream.duration and stream.time_base:
        return decoded_s < float(stream.duration * stream.time_base) - 0.25
    # Matroska gives one length for all its tracks, and a picture may outlast the sound a little.
    slack_s = 2.0 if container.streams.video else 0.25
    return decoded_s < (container.duration or 0) / av.time_base - slack_s


def _ogg_is_closed(file: BinaryIO, size: int) -> bool:
    """The last page is whole and bears the end-of-stream flag (RFC 3533, section 6)."""
    file.seek(max(0, size - 65307))
    tail = file.read()
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) < 27:
        return False
    return bool(page[5] & 4) and len(page) >= 27 + page[26] + sum(page[27 : 27 + page[26]])


def _counts_frames(file: BinaryIO) -> bool:
    """An MP3 states its length only in an optional first frame, which follows any ID3 tag."""
    file.seek(0)
    head = file.read(10)
    if head[:3] == b"ID3":
        file.seek(10 + sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:]))))
    first = file.read(256)
    return any(mark in first for mark in (b"Xing", b"Info", b"VBRI"))
