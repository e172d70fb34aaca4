"""Finding a cohort's files again, by their content, after their folder was moved or renamed."""

import contextlib
from collections import defaultdict
from pathlib import Path
from typing import TypeVar

from tcc_core.audio import folders, sources
from tcc_core.cohorts import door
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import AudioFile

T = TypeVar("T")


def _candidates(file: AudioFile, by_size: dict[int, list[str]]) -> list[str]:
    """Only a file of the same size can be the same. One that still has its name is tried first."""
    name = file.path.rpartition("/")[2]
    return sorted(by_size[file.stamp[0]], key=lambda path: (path != file.path, not path.endswith(name)))


def _find(moved: Cohort, file: AudioFile, by_size: dict[int, list[str]], hashes: dict[str, str]) -> AudioFile | None:
    for path in _candidates(file, by_size):
        there = file.but(path=path)
        with contextlib.suppress(TccError):
            if there.name not in hashes:
                hashes[there.name] = sources.content_hash(moved, there)
            if hashes[there.name] == file.sha256:
                return there.but(stamp=sources.stamp(moved, there))
    return None


def _source_there(cohort: Cohort, root: Path) -> str | None:
    """The table, if it moved along with the recordings."""
    if cohort.source and not Path(cohort.source).exists():
        there = (root / folders.relative(Path(cohort.source), Path(cohort.root))).resolve()
        if there.exists():
            return folders.storable(str(there))
    return cohort.source


def _renamed(cohort: Cohort, names: dict[str, str]) -> Cohort:
    """With these files under their new names, wherever it remembers something of them."""

    def rekeyed(by_file: dict[str, T]) -> dict[str, T]:
        return {names.get(name, name): value for name, value in by_file.items()}

    options = cohort.options
    if options:
        options = options.but(assignments=rekeyed(options.assignments), audio=options.audio and cohort.root)
    return cohort.but(
        corrections=[each.but(file=names.get(each.file or "", each.file)) for each in cohort.corrections],
        source_said=[row.but(files=rekeyed(row.files)) for row in cohort.source_said],
        options=options,
    )


def relocate(name: str, folder: Path) -> tuple[Cohort, list[AudioFile]]:
    """Point the cohort at the files below `folder`. Returns it, and the files that are still missing."""
    root = folder.expanduser().resolve()
    by_size = defaultdict(list)
    for path in folders.walk(root):
        with contextlib.suppress(OSError):
            by_size[path.stat().st_size].append(folders.relative(path, root))
    with door.opened(name, "relocate") as opened:
        cohort, hashes = opened.cohort, dict[str, str]()
        moved = cohort.but(root=folders.storable(str(root)))
        linked = [file for visit in cohort.visits for file in visit.files if not file.stored]
        found = {file.name: there for file in linked if (there := _find(moved, file, by_size, hashes))}
        if not found:
            example = f", such as {linked[0].path}" if linked else ""
            raise TccError(f"{folder} lacks {len(linked)} of the cohort's files{example}, and holds none of them.")

        def followed(file: AudioFile) -> AudioFile:
            if file.name in found:
                return file.but(path=found[file.name].path, stamp=found[file.name].stamp)
            if not file.stored and (old_place := sources.location(cohort, file)).exists():
                return file.but(path=folders.relative(old_place, root))
            return file

        names = {old: there.name for old, there in found.items()}
        visits = [visit.with_files([followed(file) for file in visit.files]) for visit in cohort.visits]
        moved = opened.save(_renamed(moved, names).but(visits=visits, source=_source_there(cohort, root)))
    return moved, sources.missing(moved)
