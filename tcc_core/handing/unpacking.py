"""Storing a packed study. All of it is checked in a scratch folder first, and the cohort appears last."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from tcc_core import workspace
from tcc_core.cohorts import door
from tcc_core.errors import TccError
from tcc_core.handing import archive, measures, placing
from tcc_core.handing.archive import Reader
from tcc_core.handing.audio import file_key
from tcc_core.handing.disclosure import NOT_ANONYMOUS
from tcc_core.handing.packing import COHORT_MEMBER, SECRET_MEMBER
from tcc_core.handing.results import Arrivals
from tcc_core.progress import Progress, silent
from tcc_core.records.base import parse
from tcc_core.records.cohorts import Cohort
from tcc_core.storage import code_secrets, cohort_store, erasures

_WITHOUT_AUDIO = "It has its voice measures and no audio, so it can be studied and exported, but not trained on."


@dataclass(frozen=True)
class Unpacked:
    cohort: Cohort
    runs: list[str]
    checkpoints: list[str]
    remarks: list[str]


def check_free(name: str) -> None:
    """Nothing is overwritten, and that goes for what is left of a cohort whose erasure was interrupted."""
    workspace.check_name(name, "cohort")
    if name.casefold() in map(str.casefold, cohort_store.names()):
        raise TccError(f"A cohort named {name} exists already: give this one another name", option="--name NAME")
    if any((workspace.home() / "recordings" / name).glob("*")):
        raise TccError(
            f"The workspace still has recordings of an earlier cohort named {name}: give this one another name",
            option="--name NAME",
        )


def _check_room(reader: Reader) -> None:
    free_bytes = shutil.disk_usage(workspace.folder()).free
    if reader.size_bytes > free_bytes:
        raise TccError(
            f"{reader.path.name} needs {reader.size_bytes / 1e9:,.1f} GB, and the workspace's disk has "
            f"{free_bytes / 1e9:,.1f} GB free, so nothing was unpacked."
        )


def _stage_audio(reader: Reader, cohort: Cohort, folder: Path, progress: Progress) -> dict[str, str]:
    """Returns each recording's name there."""
    names, members = placing.stored_names(cohort), reader.manifest.audio
    hashes = {file_key(file): file.sha256 for visit in cohort.visits for file in visit.files}
    if members.keys() != names.keys() or len(set(members.values())) < len(members):
        raise archive.damaged(reader.path)
    folder.mkdir(mode=0o700)
    for done, (key, name) in enumerate(names.items()):
        progress(done / len(names), f"Unpacking recording {done + 1} of {len(names)}")
        with open(folder / name, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            if reader.stream(members[key], file) != hashes[key]:
                raise archive.damaged(reader.path)
            file.flush()
            os.fsync(file.fileno())
    return names


def _stamped(cohort: Cohort, folder: Path) -> Cohort:
    """So that no file has to be read again to see that it is unchanged."""
    visits = []
    for visit in cohort.visits:
        statuses = [(file, (folder / file.path).stat()) for file in visit.files]
        visits.append(visit.with_files([file.but(stamp=(now.st_size, now.st_mtime_ns)) for file, now in statuses]))
    return cohort.but(visits=visits)


def _stage_secret(reader: Reader, path: Path) -> None:
    secret = reader.read(SECRET_MEMBER)
    if len(secret) != code_secrets.SECRET_BYTES:
        raise archive.damaged(reader.path)
    workspace.write(path, secret)


def _unpack(reader: Reader, name: str, staging: workspace.Staging, progress: Progress) -> Unpacked:
    what, parts = f"The study in {reader.path.name}", {}
    cohort = parse(Cohort, reader.read(COHORT_MEMBER), what).but(name=name)
    voices = parse(measures.PackedMeasures, reader.read(measures.MEMBER), what)
    arrivals = Arrivals(reader, staging.path, name)
    arrivals.stage()
    if reader.has(SECRET_MEMBER):
        _stage_secret(reader, staging.path / "secret")
        parts[staging.path / "secret"] = code_secrets.path_of(name)
    recordings = workspace.folder("recordings") / name
    if reader.manifest.has_audio:
        folder = staging.path / "audio"
        cohort = _stamped(placing.placed(cohort, _stage_audio(reader, cohort, folder, progress)), folder)
        parts[folder] = recordings
    else:
        cohort = placing.placed(cohort, None)

    progress(1, "Storing the study")
    with door.opened(name, "unpack") as opened:
        workspace.sweep()
        check_free(name)
        cohort = cohort.but(erasure_mark=erasures.mark(name))
        opened.check(cohort)
        remarks = measures.keep(cohort, voices)
        if recordings.exists():
            recordings.rmdir()
        code_secrets.delete(name)
        with workspace.lock("checkpoints"), workspace.lock("runs"):
            staging.move(parts | arrivals.places(), undone_without=cohort_store.path_of(name))
        cohort = opened.adopt(cohort)
    if not reader.manifest.has_audio and cohort.file_names:
        remarks.append(_WITHOUT_AUDIO)
    if reader.manifest.is_deidentified:
        remarks.append(NOT_ANONYMOUS)
    runs, checkpoints = list(arrivals.run_ids.values()), list(arrivals.checkpoint_names.values())
    return Unpacked(cohort, runs, checkpoints, arrivals.remarks() + remarks)


def unpack_cohort(path: Path, name: str | None = None, progress: Progress = silent) -> Unpacked:
    """Under `name`, or the name that it was packed with. If it raises TccError, nothing has changed."""
    with archive.reading(path.expanduser()) as reader:
        name = reader.manifest.cohort if name is None else name
        workspace.sweep()
        check_free(name)
        _check_room(reader)
        with workspace.staging() as staging:
            return _unpack(reader, name, staging, progress)
