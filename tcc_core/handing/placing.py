"""Where an unpacked cohort's recordings lie. None of the paths that it was packed with is trusted."""

import itertools
import re
from pathlib import PurePosixPath

from tcc_core import workspace
from tcc_core.handing.audio import file_key
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import AudioFile

_LONGEST_NAME_BYTES = 150
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def _plain(name: str) -> str:
    """A name that any system takes for one visible file."""
    name = re.sub(r"[^\w .()+-]", "_", name).encode()[-_LONGEST_NAME_BYTES:].decode(errors="ignore").strip(". ")
    return f"recording {name}".strip() if not name or _DEVICE.match(name) else name


def stored_names(cohort: Cohort) -> dict[str, str]:
    """By `file_key`: a name in one folder. It is the file's own, or with its folders' where two are alike."""
    files = {file_key(file): PurePosixPath(file.name) for visit in cohort.visits for file in visit.files}
    has_twins = len({path.name.casefold() for path in files.values()}) < len(files)
    names, taken = {}, set()
    for key, path in files.items():
        wanted = PurePosixPath(_plain("_".join(path.parts[-3:]) if has_twins else path.name))
        numbered = (f"{wanted.stem} ({count}){wanted.suffix}" for count in itertools.count(2))
        names[key] = next(name for name in itertools.chain([wanted.name], numbered) if name.casefold() not in taken)
        taken.add(names[key].casefold())
    return names


def _inside(path: str) -> str:
    """It may no longer leave its folder."""
    parts = [part.replace(":", "_").replace("\0", "_") for part in re.split(r"[/\\]", path) if part.strip(". ")]
    return "/".join(parts) or ("recording" if path else "")


def _moved(file: AudioFile, names: dict[str, str] | None) -> AudioFile:
    turns = file.turns and file.turns.but(source=None)
    if names is None:
        return file.but(path=_inside(file.path) or "recording", stored=False, turns=turns)
    return file.but(path=names[file_key(file)], member=None, stored=True, turns=turns)


def placed(cohort: Cohort, names: dict[str, str] | None) -> Cohort:
    """With its recordings under these names among the workspace's own. Without any, they wait to be relocated.

    It remembers what its source said, so that the source can be added again from wherever it lies here.
    """
    visits = [visit.with_files([_moved(file, names) for file in visit.files]) for visit in cohort.visits]
    is_waiting = names is None and bool(cohort.file_names)
    root = str(workspace.home() / "recordings" / cohort.name) if is_waiting else ""
    source_files = [said.but(path=_inside(said.path)) for said in cohort.source_files]
    if options := cohort.options:
        assignments = {_inside(path): whose for path, whose in options.assignments.items()}
        options = options.but(audio=None, assignments=assignments)
    return cohort.but(visits=visits, root=root, source=None, source_files=source_files, options=options)
