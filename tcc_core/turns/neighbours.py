"""Finding the turns file that lies beside a recording, under the same name."""

from collections.abc import Callable, Iterable
from pathlib import Path

from tcc_core.errors import TccError
from tcc_core.turns.file import TurnsFile
from tcc_core.turns.lines import UnreadableTime
from tcc_core.turns.remarks import Remarks

ONLY_TURNS = (".rttm", ".textgrid", ".eaf", ".cha", ".vtt", ".srt", ".lab")
_BESIDE = (".rttm", ".txt", ".tsv", ".csv", *ONLY_TURNS[1:], ".transcript.vtt", ".json")
"""The endings that are looked for, the preferred first."""


class Neighbours:
    def __init__(self, paths: Iterable[Path]) -> None:
        self._paths = {str(path).casefold(): path for path in paths}

    def of(self, recording: Path) -> list[Path]:
        """The files that may hold its turns, the preferred first."""
        names = (f"{stem}{ending}".casefold() for ending in _BESIDE for stem in (recording.with_suffix(""), recording))
        return list(dict.fromkeys(self._paths[name] for name in names if name in self._paths))


def _is_something_else(path: Path, read: Callable[[Path], TurnsFile]) -> bool:
    """Such as a transcript without times. Damaged turns are not, since they may be the corrected ones."""
    if path.suffix.lower() in ONLY_TURNS:
        return False
    try:
        return not read(path).names_anyone
    except UnreadableTime:
        return False
    except TccError:
        return True


def choose(paths: list[Path], read: Callable[[Path], TurnsFile], remarks: Remarks) -> Path:
    """The first that holds speakers' turns. Failing that it is the first, whose refusal says what it lacks."""
    for place, path in enumerate(paths):
        if not _is_something_else(path, read):
            remark = "file(s) of the same name were passed over, since no speakers' turns could be read from them"
            remarks.add_each(remark, [each.name for each in paths[:place]])
            return path
    return paths[0]
