"""What a user asks of an import."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from tcc_core.cohorts.adding.conflicts import ALL, SIDES, Side
from tcc_core.errors import TccError
from tcc_core.records.importing import ImportOptions

Mode = Literal["new", "add", "replace"]


def import_mode(add: bool, replace: bool) -> Mode:
    if add and replace:
        raise TccError("An import either adds to a cohort or replaces it, not both.")
    return "add" if add else "replace" if replace else "new"


def preferences(given: str | Mapping[str, str] | None) -> dict[str, Side]:
    """From one side for every disagreement, or a side for each key."""
    sides = {ALL: given} if isinstance(given, str) else given or {}
    if unknown := [side for side in sides.values() if side not in SIDES]:
        raise TccError(f"“{unknown[0]}” is no side of a disagreement: choose cohort or source.")
    return {key: "source" if side == "source" else "cohort" for key, side in sides.items()}


@dataclass(frozen=True)
class ImportRequest:
    source: Path | None
    """None adds from the cohort's own source again."""
    name: str = ""
    options: ImportOptions = field(default_factory=ImportOptions)
    mode: Mode = "new"
    accept_proposals: bool = False
    readmit: tuple[str, ...] = ()
    """Ids that may come back in, though they were erased, or visits of theirs were removed."""
    prefer: Mapping[str, Side] = field(default_factory=dict)
    """The answers to disagreements, by their keys."""
    forget: tuple[str, ...] = ()
    """The names of the cohort's stored options that no longer apply."""
