"""Finding the file that a cell names."""

import re
import unicodedata
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from tcc_core.audio import folders
from tcc_core.errors import TccError


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _endings(path: str) -> list[str]:
    steps = path.split("/")
    return ["/".join(steps[start:]) for start in range(len(steps))]


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.has_moved = False
        """A cohort has its recordings here, so a path in its table may begin with the folder's earlier name."""

    @cached_property
    def paths(self) -> list[Path]:
        return folders.walk(self.root)

    @cached_property
    def files(self) -> list[str]:
        return [folders.relative(path, self.root) for path in self.paths]

    @cached_property
    def audio(self) -> list[str]:
        return [name for name in self.files if Path(name).suffix.lower() in folders.AUDIO_SUFFIXES]

    @cached_property
    def _by_ending(self) -> dict[str, set[str]]:
        index = defaultdict(set)
        spellings = [(name, name) for name in self.files] + [(name.rpartition(".")[0], name) for name in self.audio]
        for spelling, name in spellings:
            for ending in _endings(_folded(spelling)):
                index[ending].add(name)
        return index

    def resolve(self, typed: str) -> list[str]:
        """The file that a cell names, or the recordings in the folder that it names."""
        text = typed.replace("\\", "/")
        path = folders.on_disk(self.root / text)
        try:
            if path.is_file():
                return [folders.relative(path, self.root)]
            if path.is_dir() and (inside := folders.audio_files(path)):
                return [folders.relative(file, self.root) for file in inside]
        except (OSError, ValueError):  # too long, or holding a character that no path may
            raise TccError(f"“{typed}” is not a path.") from None
        # Another letter case, no extension, or a bare name; a full path on another computer; or a folder that moved.
        wanted = _folded(text).removeprefix("./")
        found = self._by_ending.get(wanted, set())
        first, _, rest = text.partition("/")
        is_moved_folder = self.has_moved and rest and not folders.on_disk(self.root / first).exists()
        if not found and (re.match(r"/|[a-z]:/", wanted) or is_moved_folder):
            whole = ({n for n in self._by_ending.get(e, ()) if _folded(n) == e} for e in _endings(wanted))
            found = next(filter(None, whole), set())
        found = {name for name in found if _folded(name) == wanted} or found
        if len(found) != 1:
            fault = f"could be any of {', '.join(sorted(found)[:3])}" if found else "was not found"
            raise TccError(f"“{typed}” {fault} in {self.root.name}.")
        return list(found)
