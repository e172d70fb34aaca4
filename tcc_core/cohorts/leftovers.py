"""Features and saved recordings that no visit needs any more."""

from collections.abc import Iterable

from tcc_core import workspace
from tcc_core.records.cohorts import Cohort
from tcc_core.records.visits import Visit
from tcc_core.storage import cohort_store


def cache_keys(visits: Iterable[Visit]) -> set[str]:
    """A visit's features are cached for all its speech, and for each task. Proposed turns are cached for each file."""
    keys = set()
    for visit in visits:
        keys |= {part.key for part in (visit.speech(), *map(visit.of_task, visit.tasks))}
        keys |= {file.sound_key for file in visit.files}
    return keys


def stray_features() -> list[str]:
    """Cache entries that belong to no cohort that can be opened, such as those of a killed import."""
    keys = cache_keys(visit for cohort in cohort_store.listing()[0] for visit in cohort.visits)
    return [path.name for path in workspace.folder("cache").iterdir() if path.name.partition(".")[0] not in keys]


def erase_stray_features() -> None:
    for name in stray_features():
        (workspace.folder("cache") / name).unlink(missing_ok=True)
    workspace.sweep()


def erase_outdated_features(before: Cohort, after: Cohort) -> None:
    """Of sound that a change took out of the cohort. Those of an import that is under way elsewhere stay."""
    if gone := cache_keys(before.visits) - cache_keys(after.visits):
        for name in stray_features():
            if name.partition(".")[0] in gone:
                (workspace.folder("cache") / name).unlink(missing_ok=True)


def saved_paths(cohort: Cohort) -> set[str]:
    return {file.path for visit in cohort.visits for file in visit.files if file.stored}


def erase_saved_recordings(cohort: Cohort, paths: Iterable[str]) -> None:
    """Those of `paths` that the cohort does not list."""
    for path in set(paths) - saved_paths(cohort):
        (workspace.folder("recordings", cohort.name) / path).unlink(missing_ok=True)
