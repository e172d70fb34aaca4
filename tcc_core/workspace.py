"""Where things are stored, and how they get there whole."""

import contextlib
import functools
import hashlib
import json
import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

import platformdirs
from filelock import FileLock, Timeout

from tcc_core.errors import TccError

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries these inside the package. A checkout has them at its top.
_BUNDLE = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
ASSETS = _BUNDLE / "assets"
BUNDLED_CHECKPOINTS = _BUNDLE / "checkpoints"
DEFAULT_CHECKPOINT = "tcc-kernel-taught"


T = TypeVar("T")


def home() -> Path:
    """The workspace: `$TCC_HOME`, else the user's data folder."""
    return Path(os.environ.get("TCC_HOME") or platformdirs.user_data_dir("tcc-workbench", False)).expanduser().resolve()


def folder(*parts: str) -> Path:
    """A folder of the workspace, made if missing and readable by its owner only."""
    path = home()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    for part in parts:
        path /= part
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def check_name(name: str, kind: str) -> str:
    """Names become file names, so they may not hold anything that a path could."""
    if not re.fullmatch(r"[^\W_]([\w .-]{0,58}[^\W_])?", name):
        raise TccError(
            f"“{name}” cannot name a {kind}: use up to 60 letters, digits, spaces, dots, dashes "
            "or underscores, beginning and ending with a letter or digit."
        )
    return name


def lock(name: str) -> FileLock:
    """A lock between processes and threads. The system frees it when its holder dies."""
    return FileLock(folder("locks") / f"{name}.lock")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def digest(*values: object) -> str:
    """A stable name for JSON-like values."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]


def _patiently(action: Callable[[], T]) -> T:
    """Windows refuses to replace a file while it is being read, and to read one while it is being replaced."""
    for _ in range(100):
        with contextlib.suppress(PermissionError):
            return action()
        time.sleep(0.02)
    return action()


def read(path: Path) -> bytes:
    """A workspace file that another process may be replacing."""
    return _patiently(path.read_bytes)


def write(path: Path, data: bytes) -> None:
    """Make a workspace file appear whole or not at all."""
    write_folder(path.parent, {path.name: data})


def write_folder(path: Path, files: dict[str, bytes]) -> None:
    """Make a new folder appear with all its files, or replace files one by one in an existing one."""
    try:
        with lock("writing"), tempfile.TemporaryDirectory(dir=folder("unfinished")) as scratch:
            staged = Path(scratch, "staged")
            staged.mkdir(mode=0o700)
            for name, data in files.items():
                with open(staged / name, "wb", opener=lambda p, flags: os.open(p, flags, 0o600)) as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
            if path.is_dir():
                for name in files:
                    _patiently(functools.partial((staged / name).replace, path / name))
            else:
                staged.rename(path)
    except OSError as error:
        raise TccError(f"Could not write to {path} ({error.strerror}); what was stored before is unchanged.") from error


class Staging:
    """A folder for slow writing, whose parts then move into the workspace and count only all together."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def move(self, places: dict[Path, Path], undone_without: Path) -> None:
        """Move each part to its place, which must be free. They are taken back if that last file never appears."""
        journal = [str(path.relative_to(home())) for path in (undone_without, *places.values())]
        write(self.path / "moves.json", json.dumps(journal).encode())
        for part, place in places.items():
            part.rename(place)

    def clear(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            last, *moved = (home() / name for name in json.loads((self.path / "moves.json").read_bytes()))
            for path in [] if last.exists() else moved:
                if path.is_dir():
                    shutil.rmtree(path)
                path.unlink(missing_ok=True)
        shutil.rmtree(self.path, ignore_errors=True)


@contextlib.contextmanager
def staging() -> Iterator[Staging]:
    """Unlike `write`, it holds up no other writer."""
    with lock("writing"):
        staged = Staging(Path(tempfile.mkdtemp(dir=folder("unfinished"))))
        alive = FileLock(staged.path / "alive.lock")
        alive.acquire()
    try:
        yield staged
    finally:
        with lock("writing"):
            alive.release()
            staged.clear()


def sweep() -> None:
    """Erase what killed writers left behind. A living one holds this lock, or one in its own folder."""
    with lock("writing"):
        for path in filter(Path.is_dir, folder("unfinished").iterdir()):
            with contextlib.suppress(Timeout):
                with FileLock(path / "alive.lock", timeout=0):
                    pass
                Staging(path).clear()


@contextlib.contextmanager
def reading(what: str, *faults: type[Exception]) -> Iterator[None]:
    """Turn any sign of a damaged file into a sentence that names it."""
    expected: tuple[type[Exception], ...] = (ValueError, KeyError, TypeError, OSError, *faults)
    try:
        yield
    except expected as error:
        raise TccError(f"{what} is damaged and cannot be opened.") from error


def open_each(items: Iterable[Path], load: Callable[[Path], T]) -> tuple[list[T], list[str]]:
    """What opens, and a sentence for each thing that does not."""
    opened, problems = [], []
    for item in items:
        if item.name.startswith("."):
            continue
        try:
            opened.append(load(item))
        except TccError as error:
            problems.append(str(error))
    return opened, problems
