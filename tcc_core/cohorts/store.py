"""Cohorts in the workspace: one JSON file each."""

from pathlib import Path

from tcc_core import workspace
from tcc_core.cohorts.manifest import Cohort
from tcc_core.errors import TccError


def path_of(name: str) -> Path:
    return workspace.folder("cohorts") / f"{workspace.check_name(name, 'cohort')}.json"


def paths() -> list[Path]:
    return sorted(workspace.folder("cohorts").glob("[!.]*.json"))


def read(path: Path) -> Cohort:
    with workspace.reading(f"Cohort {path.stem}"):
        return workspace.parse(Cohort, path.read_bytes(), f"Cohort {path.stem}").model_copy(update={"name": path.stem})


def load(name: str) -> Cohort:
    if not path_of(name).exists():
        raise TccError(f"There is no cohort named “{name}”: `tcc list cohorts` shows them, and `tcc import` makes one.")
    return read(path_of(name))


def listing() -> tuple[list[Cohort], list[str]]:
    return workspace.open_each(paths(), read)


def save(cohort: Cohort) -> None:
    """The caller holds the "cohorts" lock from its reading to this writing."""
    workspace.write(path_of(cohort.name), cohort.model_dump_json().encode())


def check_free(name: str, replace: bool = False) -> None:
    workspace.check_name(name, "cohort")
    for path in paths():
        if path.stem.casefold() == name.casefold() and not (replace and path.stem == name):
            raise TccError(
                f"A cohort named {path.stem} exists already: choose another name, or replace it (--replace)."
            )


def create(cohort: Cohort, replace: bool = False) -> Cohort:
    """Replacing a cohort keeps the recordings that were saved into it, which exist nowhere else."""
    from tcc_core.cohorts import features

    workspace.sweep(older_than_s=3600)
    with workspace.lock("cohorts"):
        check_free(cohort.name, replace)
        old = load(cohort.name) if path_of(cohort.name).exists() else cohort.model_copy(update={"visits": []})
        if collected := [visit for visit in old.visits if visit.files[0].stored]:
            if old.labels != cohort.labels or {v.name for v in collected} & {v.name for v in cohort.visits}:
                raise TccError(
                    f"Cohort {old.name} holds saved recordings that do not fit the new import: choose another name."
                )
            cohort = cohort.with_visits(collected)
        save(cohort)
        keys = {visit.key for visit in cohort.visits}
        for visit in old.visits:
            if visit.key not in keys:
                features.erase(visit)
    return cohort
