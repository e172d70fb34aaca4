"""Every scorer, by its name. Importing this loads no torch."""

from collections.abc import Callable
from pathlib import Path

from tcc_core import workspace
from tcc_core.dam.scorer import DOWNLOAD as DAM_DOWNLOAD, DamScorer
from tcc_core.errors import TccError
from tcc_core.inference.checkpoint_scorer import CheckpointScorer
from tcc_core.inference.scorer import Scorer
from tcc_core.storage import checkpoint_store

_OUTSIDE: dict[str, Callable[[], Scorer]] = {DamScorer.name: DamScorer}
DOWNLOADS = {DamScorer.name: DAM_DOWNLOAD}


def is_own_name(name: str) -> bool:
    """A checkpoint that the user saved under an outside model's name keeps it."""
    return any(path.stem == name for path in checkpoint_store.paths())


def find(name_or_path: str | Path) -> Scorer:
    name = str(name_or_path)
    if name.lower() in _OUTSIDE and not is_own_name(name):
        return _OUTSIDE[name.lower()]()
    return CheckpointScorer(checkpoint_store.locate(name_or_path).resolve())


def listing() -> tuple[list[Scorer], list[str]]:
    """The checkpoints, then the outside models, installed or not. And a sentence for each that cannot be opened."""
    found: list[Scorer]
    found, problems = workspace.open_each(checkpoint_store.paths(), CheckpointScorer)
    for name in (name for name in _OUTSIDE if not is_own_name(name)):
        try:
            found.append(_OUTSIDE[name]())
        except TccError as error:
            problems.append(str(error))
    return found, problems
