"""Turns as RTTM and as a Praat TextGrid."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath

from tcc_core import outputs
from tcc_core.errors import TccError
from tcc_core.records.recordings import REMOVED, Turn

RTTM_LIMIT = "RTTM cannot mark doubtful stretches. To measure pauses or response latency from a file, use the TextGrid."


def to_rttm(recording: str, turns: Sequence[Turn]) -> bytes:
    """Its fields are split at spaces, so the recording's name may hold none.

    Doubtful stretches are left out, since many tools read nothing but SPEAKER lines.
    """
    name = re.sub(r"\s", "_", PurePath(recording).stem)
    lines = [
        f"SPEAKER {name} 1 {start_s:.3f} {end_s - start_s:.3f} <NA> <NA> {speaker} <NA> <NA>\n"
        for start_s, end_s, speaker, _ in turns
        if speaker != REMOVED
    ]
    return "".join(lines).encode(errors="replace")


def textgrid_of(tiers: Mapping[str, Sequence[tuple[float, float, str]]], duration_s: float) -> bytes:
    """From each tier's labelled intervals, by its name."""
    from praatio.utilities.textgrid_io import getTextgridAsStr

    extent = {"xmin": 0, "xmax": max([duration_s, *(end_s for entries in tiers.values() for _, end_s, _ in entries)])}
    grid = [{"class": "IntervalTier", "name": name, "entries": list(each), **extent} for name, each in tiers.items()]
    return getTextgridAsStr({"tiers": grid, **extent}, "long_textgrid", includeBlankSpaces=True).encode()


def to_textgrid(turns: Sequence[Turn], duration_s: float) -> bytes:
    """One tier, whose labels name the speakers and the doubtful stretches."""
    return textgrid_of({"speakers": [turn[:3] for turn in turns]}, duration_s)


def check_turns_path(path: Path) -> None:
    """Call this before the work."""
    if path.suffix.lower() not in (".rttm", ".textgrid"):
        raise TccError(f"Cannot write {path}: give a name that ends in .rttm or .TextGrid.")
    outputs.check(path, path.suffix.lower(), "a file of proposed turns", lambda content: True)


def write_turns(path: Path, recording: str, turns: Sequence[Turn], duration_s: float) -> Path:
    """Turns that are there may have been corrected by hand, so other ones go beside them. Returns where they went."""
    data = to_rttm(recording, turns) if path.suffix.lower() == ".rttm" else to_textgrid(turns, duration_s)
    path = outputs.place_for(path, data)
    outputs.write(path, data)
    return path
