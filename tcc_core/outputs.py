"""Writing the files that a user names, without harm to what is there."""

import contextlib
import itertools
import os
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from tcc_core.errors import TccError


def check_place(path: Path, suffix: str) -> None:
    if path.suffix.lower() != suffix or not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise TccError(f"Cannot write {path}: give a name that ends in {suffix}, in a folder that exists.")


def check(path: Path, suffix: str, what: str, is_ours: Callable[[bytes], bool]) -> None:
    """Call this before the work. A file that exists may be replaced only if `is_ours` accepts its content."""
    check_place(path, suffix)
    if path.exists() and (content := path.read_bytes()) and not is_ours(content):
        raise TccError(
            f"{path} exists and is not {what} as the workbench wrote it, so it is left alone: give a new name."
        )


class Draft:
    """A hidden file beside the one that it is to become."""

    def __init__(self, file: BinaryIO, staged: Path, target: Path) -> None:
        self.file, self._staged, self._target = file, staged, target

    def finish(self) -> None:
        """Wait until it is on the disk, which is slow for a large one."""
        if not self.file.closed:
            self.file.flush()
            os.fsync(self.file.fileno())
            self.file.close()

    def put_in_place(self) -> None:
        self.finish()
        self._staged.replace(self._target)


@contextlib.contextmanager
def drafted(path: Path, private: bool = False) -> Iterator[Draft]:
    """Nothing is left of a draft that was not put in place. A `private` file is its owner's alone from the start."""
    target = path.resolve()
    staged = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with open(staged, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if private else 0o666)) as file:
            if target.exists() and not private:
                staged.chmod(target.stat().st_mode)
            yield Draft(file, staged, target)
    except OSError as error:
        raise TccError(f"Could not write {path} ({error.strerror}); what was there before is unchanged.") from error
    finally:
        staged.unlink(missing_ok=True)


def write(path: Path, data: bytes, private: bool = False) -> None:
    """The file is replaced whole, or not at all."""
    with drafted(path, private) as draft:
        draft.file.write(data)
        draft.put_in_place()


def free_name_beside(path: Path) -> Path:
    candidates = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(candidate for candidate in candidates if not candidate.exists())


def place_for(path: Path, data: bytes) -> Path:
    """A file that holds something else may have been corrected by hand, so the data go beside it."""
    return free_name_beside(path) if path.exists() and path.read_bytes() not in (b"", data) else path
