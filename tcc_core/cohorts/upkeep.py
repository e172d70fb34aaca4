"""Changing a stored cohort: following its folder, removing people, and listing its segments."""

import shutil
from pathlib import Path

import pandas as pd

from tcc_core import workspace
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.cohorts import features, sources, store
from tcc_core.cohorts.identity import person_hash
from tcc_core.cohorts.manifest import Cohort, Labels
from tcc_core.errors import TccError


def relocate(name: str, folder: Path) -> Cohort:
    """Point the cohort at its moved folder, once every file is found there with the same content."""
    with workspace.lock("cohorts"):
        cohort = store.load(name).model_copy(update={"root": str(folder.expanduser().resolve())})
        if absent := [file for file in sources.missing(cohort) if not file.stored]:
            raise TccError(f"{folder} lacks {len(absent)} of the cohort's files, such as {absent[0].path}.")
        visits = []
        for visit in cohort.visits:
            for file in visit.files:
                features.check_unchanged(cohort, file)
            files = [f if f.stored else f.model_copy(update={"stamp": sources.stamp(cohort, f)}) for f in visit.files]
            visits.append(visit.model_copy(update={"files": files}))
        store.save(cohort := cohort.model_copy(update={"visits": visits}))
    return cohort


def _to_remove(name: str) -> Cohort:
    """A damaged cohort can be erased too, though its cached features can no longer be told from the others."""
    try:
        return store.load(name)
    except TccError:
        if not store.path_of(name).exists():
            raise
    return Cohort(name=name, source_format="", root="", labels=Labels(negative="", positive=""), visits=[])


def remove(name: str, participant: str | None = None) -> None:
    """Erase a participant, or the whole cohort, with saved recordings, cached features and finished fits.

    Source files are never touched. Derived data goes first, so an interrupted removal can be repeated.
    """
    with workspace.lock("cohorts"):
        cohort = _to_remove(name) if participant is None else store.load(name)
        if participant is not None and participant not in cohort.participants:
            raise TccError(f"Cohort {name} has no participant “{participant}”.")
        kept = [visit for visit in cohort.visits if participant not in (None, visit.participant)]
        for visit in cohort.visits:
            if participant in (None, visit.participant):
                features.erase(visit)
        shutil.rmtree(workspace.folder("fits", name))
        if participant is None:
            shutil.rmtree(workspace.folder("recordings", name))
            store.path_of(name).unlink()
        else:
            note = f"One participant was removed on {workspace.now()[:10]}."
            erased = [*cohort.erased, person_hash(participant)]
            store.save(cohort.model_copy(update={"visits": kept, "notes": [*cohort.notes, note], "erased": erased}))
            needed = {file.path for visit in kept for file in visit.files if file.stored}
            for path in workspace.folder("recordings", name).iterdir():
                if path.name not in needed:
                    path.unlink()
    workspace.sweep(older_than_s=60)


def segment_list(cohort: Cohort) -> pd.DataFrame:
    """One row for each unbroken piece of each segment, with its times in the original file."""
    rows = [
        (
            visit.participant,
            visit.visit,
            cohort.labels[visit.label],
            number,
            visit.files[file].name,
            start / RATE_HZ,
            stop / RATE_HZ,
        )
        for visit in cohort.visits
        for number, segment in enumerate(features.visit_segments(cohort, visit, "windows", []), 1)
        for file, start, stop in segment
    ]
    return pd.DataFrame(rows, columns=["participant", "visit", "label", "segment", "file", "start_s", "end_s"])
