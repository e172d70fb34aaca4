"""Reading the workspace's cohorts, which are one JSON file each. `cohorts.door` changes them."""

from pathlib import Path

from tcc_core import workspace
from tcc_core.errors import TccError
from tcc_core.records.base import parse
from tcc_core.records.cohorts import Cohort
from tcc_core.records.older_cohorts import with_source_inferred
from tcc_core.storage import erasures


def path_of(name: str) -> Path:
    return workspace.folder("cohorts") / f"{workspace.check_name(name, 'cohort')}.json"


def paths() -> list[Path]:
    return sorted(workspace.folder("cohorts").glob("[!.]*.json"))


def names() -> list[str]:
    return [path.stem for path in paths()]


def read(path: Path) -> Cohort:
    mark = erasures.mark(path.stem)  # first: an erasure changes the cohort, and then its mark
    with workspace.reading(f"Cohort {path.stem}"):
        cohort = parse(Cohort, workspace.read(path), f"Cohort {path.stem}")
    if not cohort.last_number:
        cohort = with_source_inferred(cohort)
    return cohort.but(name=path.stem, erasure_mark=mark)


def load(name: str) -> Cohort:
    if not path_of(name).exists():
        raise TccError(
            f"There is no cohort named “{name}”", "`tcc list cohorts` shows them, and `tcc import` makes one"
        )
    return read(path_of(name))


def listing() -> tuple[list[Cohort], list[str]]:
    return workspace.open_each(paths(), read)


def check_free(name: str, replace: bool = False) -> None:
    workspace.check_name(name, "cohort")
    for taken in names():
        if taken.casefold() == name.casefold() and not (replace and taken == name):
            raise TccError(
                f"A cohort named {taken} exists already: choose another name, add to it, or replace it",
                option="--add or --replace",
            )
