"""Where checkpoints are found, and which names are free. Importing this loads no torch."""

import itertools
from collections.abc import Collection
from pathlib import Path

from tcc_core import workspace
from tcc_core.errors import TccError
from tcc_core.records.cards import Card
from tcc_core.storage import tensorfile

SUFFIX = ".safetensors"


def paths() -> list[Path]:
    """The bundled ones first: the taught pair, the other TCCs, and the rest."""
    bundled = sorted(workspace.BUNDLED_CHECKPOINTS.glob(f"*{SUFFIX}"))
    bundled.sort(key=lambda path: ("taught" not in path.stem, "tcc" not in path.stem))
    return bundled + sorted(workspace.folder("checkpoints").glob(f"*{SUFFIX}"))


def read(path: Path) -> Card:
    return tensorfile.read_document(path, Card, f"Checkpoint {path.name}")


def listing() -> tuple[list[tuple[Path, Card]], list[str]]:
    return workspace.open_each(paths(), lambda path: (path, read(path)))


def own_names() -> dict[str, str]:
    """The user's saved models from the oldest on, each with the run that saved it."""
    own, _ = workspace.open_each(workspace.folder("checkpoints").glob(f"*{SUFFIX}"), lambda path: (path, read(path)))
    own.sort(key=lambda pair: (pair[1].created, pair[0].stat().st_mtime_ns))
    return {path.stem: card.run for path, card in own}


def names_by_run() -> dict[str, str]:
    """The name of the user's newest saved model, for each run that saved one."""
    return {run: name for name, run in own_names().items()}


def locate(name_or_path: str | Path) -> Path:
    # The user's own come first, so that a checkpoint bundled later never hides one.
    for path in reversed(paths()):
        if path.stem == str(name_or_path):
            return path
    if (path := Path(name_or_path).expanduser()).is_file():
        return path
    raise TccError(f"There is no checkpoint named “{name_or_path}”", "`tcc list checkpoints` shows them")


def _holder(name: str, run_id: str | None) -> Path | None:
    """The checkpoint that has this name, unless that run saved it."""
    same = (path for path in paths() if path.stem.casefold() == name.casefold())
    return next((path for path in same if run_id is None or read(path).run != run_id), None)


def free_name(name: str, run_id: str | None = None, promised: Collection[str] = ()) -> str:
    """This name, or else the first with a number added that no checkpoint has and none of `promised` is."""
    names = (f"{name[:55]}-{number}" if number > 1 else name for number in itertools.count(1))
    return next(each for each in names if each.casefold() not in promised and not _holder(each, run_id))


def place_for(name: str, run_id: str | None = None) -> Path:
    """Where a new checkpoint goes. A name is taken once, though the same run may finish saving it."""
    workspace.check_name(name, "checkpoint")
    if path := _holder(name, run_id):
        raise TccError(f"A checkpoint named {path.stem} exists already: choose another name.")
    return workspace.folder("checkpoints") / f"{name}{SUFFIX}"
