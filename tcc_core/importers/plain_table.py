"""A preview as a plain table with a path column, which imports to the same cohort."""

import os
from pathlib import Path

import pandas as pd

from tcc_core.audio import sources
from tcc_core.importers.previews import Preview
from tcc_core.importers.spreadsheet import classes, preview_columns, scale_names
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import AudioFile
from tcc_core.records.visits import Visit


def _full_path(root: str, path: str) -> str:
    return os.path.normpath(Path(root, path))


def _visit_cells(cohort: Cohort, visit: Visit) -> dict[str, object]:
    cells: dict[str, object] = {
        "participant": visit.participant,
        "visit": visit.visit,
        "task": None,
        "date": visit.date,
    }
    if cohort.labels and cohort.labels.scale is None:
        cells[classes.column_title(cohort.labels)] = None if visit.label is None else str(visit.label)
    for scale in sorted(cohort.scales, key=lambda scale: scale != cohort.main_scale):
        if cohort.labels and cohort.labels.scale == scale.name:
            scale = scale.but(cutoff=cohort.labels.cutoff)
        total = visit.scores.get(scale.name)
        cells[scale_names.column_title(scale)] = None if total is None else f"{total:g}"
    return cells | {name: text for name, text in visit.info.items() if name not in cells}


def _file_cells(cohort: Cohort, file: AudioFile) -> dict[str, object]:
    path = str(sources.location(cohort, file)) if file.stored else _full_path(cohort.root, file.path)
    cells: dict[str, object] = {"path": path, "task": file.task}
    if file.turns and file.turns.source:
        cells |= {"turns": _full_path(cohort.root, file.turns.source), "speaker": file.turns.participant}
    return cells | {
        name: str(number) for name, number in (("channel", file.channel), ("sound track", file.track)) if number
    }


def plain_table(preview: Preview) -> pd.DataFrame:
    """A doubtful file has no participant, so that importing the table confirms no guess."""
    cohort = preview.cohort
    rows: list[dict[str, object]] = []
    for visit in cohort.visits:
        cells = {"path": None} | _visit_cells(cohort, visit)
        rows += [cells | _file_cells(cohort, file) for file in visit.files] or [cells]
    doubtful: list[dict[str, object]] = [
        {"path": _full_path(preview.source_root, match.file)} | preview_columns.cells_of(match)
        for match in preview.doubtful
    ]
    columns = list(dict.fromkeys(name for row in rows + doubtful for name in row))
    return pd.DataFrame(doubtful + rows, columns=columns)
