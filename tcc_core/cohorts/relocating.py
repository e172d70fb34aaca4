"""Finding a cohort's files again, by their content, after their folder was moved or renamed."""

import contextlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from tcc_core.audio import folders, sources
from tcc_core.cohorts import door
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort, Exclusion
from tcc_core.records.importing import ImportOptions
from tcc_core.records.recordings import AudioFile
from tcc_core.records.source import SourceFile, SourceVisit, source_key

F = TypeVar("F", AudioFile, SourceFile)
R = TypeVar("R", SourceVisit, SourceFile, Exclusion)


def _candidates(file: AudioFile, by_size: dict[int, list[str]]) -> list[str]:
    """Only a file of the same size can be the same. One that still has its name is tried first."""
    name = file.path.rpartition("/")[2]
    return sorted(by_size[file.stamp[0]], key=lambda path: (path != file.path, not path.endswith(name)))


def _find(moved: Cohort, file: AudioFile, by_size: dict[int, list[str]]) -> AudioFile | None:
    for path in _candidates(file, by_size):
        there = file.but(path=path)
        if sources.present_hash(moved, there) == file.sha256:
            return there.but(stamp=sources.stamp(moved, there))
    return None


def _source_there(cohort: Cohort, root: Path) -> str | None:
    """The table, if it moved along with the recordings."""
    if cohort.source and not Path(cohort.source).exists():
        there = (root / folders.relative(Path(cohort.source), Path(cohort.root))).resolve()
        if there.exists():
            return folders.storable(str(there))
    return cohort.source


def _with_source(cohort: Cohort, source: str | None) -> Cohort:
    """Adding looks for recordings where they are now, which may no longer be beside the table."""
    old, new = source_key(cohort.source), source_key(source)

    def rekeyed(records: Sequence[R]) -> list[R]:
        return [each.but(source=new) if each.source == old else each for each in records]

    options = cohort.options or ImportOptions()
    if source and cohort.source_format == "table":
        is_beside = Path(cohort.root) in (Path(source), Path(source).parent)
        options = options.but(audio=None if is_beside else cohort.root)
    return cohort.but(
        source=source,
        options=cohort.options and options,
        source_said=rekeyed(cohort.source_said),
        tables={new if key == old else key: fields for key, fields in cohort.tables.items()},
        source_files=rekeyed(cohort.source_files),
        excluded=rekeyed(cohort.excluded),
        note_sources={note: new if key == old else key for note, key in cohort.note_sources.items()},
    )


def with_paths(cohort: Cohort, paths: Mapping[int, str]) -> Cohort:
    """With the recordings of these numbers under new paths, wherever it remembers something of them."""

    def renamed(file: F) -> F:
        return file.but(path=paths[file.number]) if file.number in paths else file

    options, names = cohort.options, {said.path: renamed(said).path for said in cohort.source_files}
    if options:
        options = options.but(assignments={names.get(path, path): whose for path, whose in options.assignments.items()})
    return cohort.but(
        visits=[visit.with_files([renamed(file) for file in visit.files]) for visit in cohort.visits],
        source_files=[renamed(said) for said in cohort.source_files],
        options=options,
    )


def rebased(cohort: Cohort, root: str) -> Cohort:
    """The same files, named from another folder."""
    if cohort.root in ("", root):
        return cohort.but(root=root)

    def moved(path: str) -> str:
        return path and folders.rebased(path, cohort.root, root)

    def of_file(file: AudioFile) -> AudioFile:
        turns = file.turns.but(source=moved(file.turns.source)) if file.turns and file.turns.source else file.turns
        return file.but(path=file.path if file.stored else moved(file.path), turns=turns)

    options = cohort.options
    if options:
        options = options.but(assignments={moved(path): whose for path, whose in options.assignments.items()})
    return cohort.but(
        root=root,
        visits=[visit.with_files([of_file(file) for file in visit.files]) for visit in cohort.visits],
        source_files=[said.but(path=moved(said.path)) for said in cohort.source_files],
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
        cohort = opened.cohort
        moved = cohort.but(root=folders.storable(str(root)))
        linked = [file for visit in cohort.visits for file in visit.files if not file.stored]
        found = {file.number: there for file in linked if (there := _find(moved, file, by_size))}
        if not found:
            example = f", such as {linked[0].path}" if linked else ""
            raise TccError(f"{folder} lacks {len(linked)} of the cohort's files{example}, and holds none of them.")
        old_places = {file.number: sources.location(cohort, file) for file in linked if file.number not in found}
        paths = {number: folders.relative(place, root) for number, place in old_places.items() if place.exists()}
        visits = [visit.with_files([found.get(file.number, file) for file in visit.files]) for visit in cohort.visits]
        moved = with_paths(moved.but(visits=visits), paths | {number: file.path for number, file in found.items()})
        moved = opened.save(_with_source(moved, _source_there(cohort, root)))
    return moved, sources.missing(moved)
