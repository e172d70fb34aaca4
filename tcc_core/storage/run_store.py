"""Runs in the workspace: a folder each, with run.json and predictions.json."""

import json
import shutil
import zlib
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from tcc_core import workspace
from tcc_core.errors import TccError
from tcc_core.records.base import Values, parse
from tcc_core.records.runs import Run, RunInfo

BUNDLED = workspace.ASSETS / "runs"


def _tables(**frames: pd.DataFrame) -> Values:
    return {name: json.loads(frame.to_json(orient="split", index=False)) for name, frame in frames.items()}


def _of_seed(run: Run) -> Values:
    return _tables(segments=run.segments, dev_segments=run.dev_segments) | {"trained": run.trained}


def save(run: Run, folder: Path | None = None) -> None:
    """Store a run. Its id follows from its data and settings, so an intact run of that id is left as it is."""
    path = (folder or workspace.folder("runs")) / run.info.id
    tables = _tables(visits=run.visits, details=run.details, interviewer=run.interviewer) | _of_seed(run)
    tables["later_seeds"] = [_of_seed(later) for later in run.later_seeds]
    predictions = json.dumps(tables, separators=(",", ":")).encode()
    info = run.info.but(predictions_crc32=zlib.crc32(predictions))
    with workspace.lock("runs"):
        intact, _ = workspace.open_each([path], read)
        if not intact:
            workspace.write_folder(path, {"predictions.json": predictions, "run.json": info.encode()})


def read_info(path: Path) -> RunInfo:
    with workspace.reading(f"Run {path.name}"):
        info = parse(RunInfo, workspace.read(path / "run.json"), f"Run {path.name}")
    return info.but(id=path.name)


def read(path: Path) -> Run:
    info = read_info(path)
    with workspace.reading(f"Run {path.name}"):
        text = (path / "predictions.json").read_bytes()
        if zlib.crc32(text) != info.predictions_crc32:
            raise ValueError("wrong checksum")
        tables = json.loads(text)
        visits = pd.DataFrame(**tables["visits"]).astype({"age": float, "questionnaire": float})
        details, interviewer = (pd.DataFrame(**tables.get(name, {})) for name in ("details", "interviewer"))

        def of_seed(info: RunInfo, own: Values, later: list[Run]) -> Run:
            segments, dev = pd.DataFrame(**own["segments"]), pd.DataFrame(**own.get("dev_segments", {}))
            return Run(info, visits, segments, own["trained"], details, dev, interviewer.astype(float), later)

        later = [of_seed(info.of_later_seed(n), own, []) for n, own in enumerate(tables.get("later_seeds", []))]
        return of_seed(info, tables, later)


def own_paths() -> list[Path]:
    return sorted(workspace.folder("runs").iterdir())


def paths() -> list[Path]:
    return sorted(BUNDLED.glob("*")) + own_paths()


def listing() -> tuple[list[RunInfo], list[str]]:
    """Bundled runs and the workspace's, and a sentence for each that cannot be opened."""
    return workspace.open_each(paths(), read_info)


def read_all() -> tuple[list[Run], list[str]]:
    return workspace.open_each(paths(), read)


def is_bundled(run_id: str) -> bool:
    return locate(run_id).parent == BUNDLED


def held_out(infos: Iterable[RunInfo], cohort_name: str) -> list[RunInfo]:
    """This cohort's runs that were tested on people they were not trained on, the newest first."""
    own = (info for info in infos if info.cohort.name == cohort_name and not info.shared_participants)
    return sorted(own, key=lambda info: (not is_bundled(info.id), info.created), reverse=True)


def locate(run_id: str) -> Path:
    for path in (workspace.folder("runs") / run_id, BUNDLED / run_id):
        if run_id and path.is_dir():
            return path
    raise TccError(f"There is no run named “{run_id}”", "`tcc list runs` shows them")


def load(run_id: str) -> Run:
    return read(locate(run_id))


def delete(run_id: str) -> None:
    """One of the workspace's own."""
    for path in own_paths():
        if path.name == run_id:
            shutil.rmtree(path)
