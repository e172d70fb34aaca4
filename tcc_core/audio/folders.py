"""Finding files in a user's folders, and naming them in a way that can be stored."""

import contextlib
import os
from collections import deque
from pathlib import Path, PurePosixPath

from tcc_core import workspace

AUDIO_SUFFIXES = frozenset(
    {".wav", ".wave", ".w64", ".flac", ".mp3", ".mp2", ".ogg", ".oga", ".opus", ".m4a", ".m4b", ".aac", ".weba", ".mka"}
    | {".aif", ".aiff", ".aifc", ".wma", ".caf", ".amr", ".awb", ".3ga", ".sph", ".au", ".snd"}
    | {".mp4", ".m4v", ".mov", ".webm", ".mkv", ".3gp", ".3g2", ".avi", ".wmv", ".mts", ".m2ts", ".mpg", ".mpeg"}
)
# Python holds a name's bytes that are not UTF-8 as lone surrogates, which JSON cannot store.
_TO_PRIVATE_USE = {0xDC00 + byte: 0xF700 + byte for byte in range(0x80, 0x100)}
_FROM_PRIVATE_USE = {private: surrogate for surrogate, private in _TO_PRIVATE_USE.items()}


def is_sidecar(path: str) -> bool:
    """macOS and Office leave these beside real files, with the same endings."""
    return any(part == "__MACOSX" or part.startswith(("._", "~$")) for part in PurePosixPath(path).parts)


def storable(path: str) -> str:
    """A path as text that can be stored and shown. `on_disk` gives it back."""
    return path.translate(_TO_PRIVATE_USE)


def on_disk(path: Path) -> Path:
    return Path(str(path).translate(_FROM_PRIVATE_USE))


def walk(root: Path) -> list[Path]:
    """Every visible, ordinary file below `root`, in order. What links also lead to is listed once, by its own name.

    The workspace may lie below a table's folder. Its recordings belong to cohorts already, and are passed over.
    """
    found: dict[str, Path] = {}
    seen_folders = {os.path.realpath(workspace.home() / "recordings")} - {os.path.realpath(root)}
    waiting = deque([root])
    while waiting:
        folder = waiting.popleft()
        if (real_folder := os.path.realpath(folder)) in seen_folders:
            continue
        seen_folders.add(real_folder)
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in sorted(entries, key=lambda entry: entry.name):
                if entry.name.startswith(".") or is_sidecar(entry.name):
                    continue
                path = folder / entry.name
                if entry.is_symlink() and os.path.isdir(path):
                    waiting.append(path)  # after every real folder
                elif entry.is_symlink():
                    if os.path.isfile(path) or not os.path.exists(path):  # opening a broken link says what is wrong
                        found.setdefault(os.path.realpath(path), path)
                elif entry.is_dir():
                    waiting.appendleft(path)
                elif entry.is_file():
                    found[os.path.join(real_folder, entry.name)] = path
    return sorted(found.values())


def audio_files(root: Path) -> list[Path]:
    return [path for path in walk(root) if path.suffix.lower() in AUDIO_SUFFIXES]


def relative(path: Path, root: Path) -> str:
    try:
        return storable(Path(os.path.relpath(path, root)).as_posix())
    except ValueError:  # another drive on Windows
        return storable(path.as_posix())


def rebased(path: str, old_root: str, new_root: str) -> str:
    return path if old_root == new_root else relative(Path(old_root, path), Path(new_root))
