"""How soon, and in how much memory, a turns file of a million turns is refused, and a long interview is read."""

import struct
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.harness import apart, own_peak_mb
from tcc_core.errors import TccError
from tcc_core.turns.file import TurnsFile

MILLION, LONG_INTERVIEW = 1_000_000, 20_000


def _binary_heading(turns: int) -> bytes:
    extent = struct.pack(">dd", 0, turns)
    tier = b"\x0cIntervalTier\0\x03who" + extent + struct.pack(">i", turns)
    return b"ooBinaryFile\x08TextGrid" + extent + b"\x01" + struct.pack(">i", 1) + tier


def _formats(turns: int) -> dict[str, tuple[str, Callable[[int], str], str]]:
    """What comes before the turns, the turn at a given second, and what comes after."""
    annotation = '<ALIGNABLE_ANNOTATION TIME_SLOT_REF1="a" TIME_SLOT_REF2="b"/>'
    slots = '<TIME_SLOT TIME_SLOT_ID="a" TIME_VALUE="0"/><TIME_SLOT TIME_SLOT_ID="b" TIME_VALUE="900"/>'
    return {
        "RTTM": ("", lambda n: f"SPEAKER talk 1 {n} 1 <NA> <NA> A <NA> <NA>\n", ""),
        "table": ("start,end,speaker\n", lambda n: f"{n},{n + 1},A\n", ""),
        "Audacity": ("", lambda n: f"{n}\t{n + 1}\tA\n", ""),
        "TextGrid": (
            f'File type = "ooTextFile"\n"TextGrid"\n0 {turns} <exists> 1 "IntervalTier" "who" 0 {turns} {turns}\n',
            lambda n: f'intervals [{n + 1}]:\n  xmin = {n}\n  xmax = {n + 1}\n  text = "A"\n',
            "",
        ),
        "ELAN": (
            f'<ANNOTATION_DOCUMENT>{slots}<TIER TIER_ID="A">',
            lambda n: f"<ANNOTATION>{annotation}</ANNOTATION>\n",
            "</TIER></ANNOTATION_DOCUMENT>",
        ),
        "CHAT": ("@Begin\n", lambda n: f"*A:\tyes . \x15{n}000_{n + 1}000\x15\n", "@End\n"),
        "VTT": ("WEBVTT\n\n", lambda n: f"{n // 60}:{n % 60:02}.000 --> {n // 60}:{n % 60:02}.900\n<v A>yes\n\n", ""),
        "WhisperX": ("[", lambda n: f'{"," if n else ""}{{"start": {n}, "end": {n + 1}, "speaker": "A"}}', "]"),
    }


def _write(path: Path, kind: str, turns: int) -> None:
    if kind == "xlsx":
        import openpyxl

        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        sheet.append(["start", "end", "speaker"])
        for n in range(turns):
            sheet.append([n, n + 1, "A"])
        book.save(path)
        return
    with path.open("wb") as file:
        if kind == "binary TextGrid":
            file.write(_binary_heading(turns))
            file.writelines(struct.pack(">dd", n, n + 1) + b"\0\x01A" for n in range(turns))
            return
        before, turn, after = _formats(turns)[kind]
        file.write(before.encode())
        file.writelines(turn(n).encode() for n in range(turns))
        file.write(after.encode())


def _read(path: Path) -> str:
    began = time.perf_counter()
    try:
        outcome = f"{len(TurnsFile(path).turns_for('talk.wav', 'A').turns):,} turns read"
    except TccError as error:
        outcome = "refused" if "limit" in str(error) else str(error)
    return f"{outcome} in {time.perf_counter() - began:.1f} s and {own_peak_mb():.0f} MB"


def run(scratch: Path) -> None:
    path = scratch / "turns"
    for kind in (*_formats(0), "binary TextGrid", "xlsx"):
        outcomes = []
        for turns in (MILLION, LONG_INTERVIEW):
            apart(partial(_write, path, kind, turns))
            outcomes.append(apart(partial(_read, path)))
        print(f"Turns, {kind}: a million {outcomes[0]}; {outcomes[1]}", flush=True)
