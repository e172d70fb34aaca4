"""Telling the formats of turns apart by their content, and refusing what is too large before it is parsed."""

import io
import re
import struct
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from tcc_core import limits
from tcc_core.errors import TccError
from tcc_core.tables.reading import text_of
from tcc_core.tables.statistics_files import is_statistics_file
from tcc_core.turns import chat, delimited, elan, foreign, headerless, rttm, subtitles, textgrid, transcripts
from tcc_core.turns.foreign import FORMAT_NAMES
from tcc_core.turns.lines import POINTS, Reading

__all__ = ["FORMAT_NAMES", "parse_turns"]

_HEAD = 20_000
_LATEST_S = 1000 * limits.RECORDING_S
"""Milliseconds that were taken for seconds pass here, and get their own advice once the recording is opened."""


class _Format(NamedTuple):
    title: str
    sign: str
    read: Callable[[str, str], Reading]
    marks: dict[bytes, int]
    """What to count in place of its entries, and how many of that an entry may have."""


_FORMATS = [
    _Format("JSON", r"\A(\{\s*[\"}]|\[\s*[\[{\]])", transcripts.read, {b"{": 1, b"[": 1, b",": 10}),
    _Format("a TextGrid", r"ooTextFile|\A\"Praat chronological", textgrid.read_text, {b'"': 2}),
    _Format("an ELAN file", r"<ANNOTATION_DOCUMENT", elan.read, {b"_ANNOTATION ": 1, b"<": 10}),
    _Format("a CHAT file", r"^@(Begin|Participants|UTF8)", chat.read, {b"\n*": 1, b"_": 1, b"\n": 10}),
    _Format("a VTT or SRT file", r"\AWEBVTT|^ ?[\d:.,]+ *--> *\d", subtitles.read, {b"-->": 1, b"\n": 10}),
]


def _parse_archive(name: str, data: bytes) -> Reading:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if kind := foreign.kind_of_archive(archive.namelist()):
                raise foreign.refusal(name, kind)
            limits.check_table_size(name, sum(member.file_size for member in archive.infolist()))
            for member in archive.namelist():
                if member.startswith("xl/worksheets/"):  # rows that are only formatted hold no value
                    limits.check_turns_entries(name, archive.read(member).count(b"</v>") // 2)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        pass  # the reader of tables says so
    return delimited.read(name, data, is_tabbed=False)


def _text(name: str, data: bytes) -> str:
    try:
        return text_of(name, data).replace("\r\n", "\n").replace("\r", "\n")
    except TccError:
        raise foreign.refusal(name, "a binary file of an unknown kind") from None


def _parse_text(name: str, data: bytes) -> Reading:
    # Without its zero bytes, UTF-16 has the same signs and marks as any other encoding.
    narrow = data.replace(b"\0", b"")
    head = narrow[:_HEAD].lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n").decode("latin-1").replace("\r", "\n")
    for each in _FORMATS:
        if re.search(each.sign, head, re.MULTILINE):
            limits.check_turns_entries(name, max(narrow.count(mark) // most for mark, most in each.marks.items()))
            try:
                return each.read(name, _text(name, data).lstrip("\ufeff \t\n"))
            except TccError:
                raise
            except Exception as error:  # a damaged file fails wherever its damage lies
                raise TccError(f"{name} looks like {each.title}, but cannot be read: export it again.") from error
    if kind := foreign.kind_of_text(head):
        raise foreign.refusal(name, kind)
    limits.check_turns_entries(name, max(narrow.count(b"\n"), narrow.count(b"\r")))
    text = _text(name, data)
    if rttm.is_rttm(head, text):
        return rttm.read(name, text)
    return headerless.read(name, text) or delimited.read(name, data, is_tabbed="\t" in head)


def _parse(name: str, data: bytes) -> Reading:
    if data.startswith(b"PK\x03\x04"):
        return _parse_archive(name, data)
    if data.startswith(b"ooBinaryFile"):
        try:
            return textgrid.read_binary(name, data)
        except (struct.error, ValueError) as error:
            raise TccError(f"{name} looks like a TextGrid, but cannot be read: save it again in Praat.") from error
    if kind := foreign.kind_of_bytes(data):
        raise foreign.refusal(name, kind)
    if is_statistics_file(name, data):
        return delimited.read(name, data, is_tabbed=False)
    return _parse_text(name, data)


def parse_turns(name: str, data: bytes) -> Reading:
    reading = _parse(name, data)
    # Words and phones may outnumber turns, on tiers that are left out later.
    sizes = Counter(line.speaker for line in reading.lines)
    limits.check_table_rows(name, len(reading.lines) if reading.names_speakers else min(sizes.values(), default=0))
    for line in reading.lines:
        if not 0 <= line.start_s <= line.end_s <= _LATEST_S:
            raise TccError(f"{name} has a turn from {line.start_s:g} s to {line.end_s:g} s, which cannot be.")
    for origin_s in reading.origins_s.values():
        if not abs(origin_s) <= _LATEST_S:
            raise TccError(f"{name} has a time origin of {origin_s:g} s, which cannot be.")
    points = [line.speaker for line in reading.lines if line.start_s == line.end_s]
    reading.remarks.add(POINTS, len(points), filter(None, points))
    reading.lines = [line for line in reading.lines if line.start_s < line.end_s]
    if not reading.lines:
        raise TccError(" ".join([f"{name} holds no timed turns.", *reading.remarks.sentences("it")]))
    return reading
