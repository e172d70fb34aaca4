"""The public calls that hand a study on."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from tcc_core.api.arguments import also_as_flags, column_names, stored_cohort, stored_runs, warn
from tcc_core.api.results import Cohort, Run
from tcc_core.errors import with_options


@also_as_flags(run="runs")
def export(
    cohort: Cohort | str,
    output: str | Path | None = None,
    *,
    runs: Sequence[Run | str] = (),
    deidentify: bool = False,
    keep: Sequence[str] = (),
    leave_out: Sequence[str] = (),
    leave_out_identifiers: bool = False,
    egemaps: bool = False,
) -> pd.DataFrame:
    """Return the analysis table: a row for each participant, visit and task, with totals, items and voice measures.

    output: a .csv or .xlsx file to write it to, with a data dictionary. Only you can read it.
    runs: runs whose held-out predictions become columns.
    deidentify: give codes for ids and days for dates. Of your own columns it keeps arm, sex, age, site, split and fold.
    keep: further own columns to keep with `deidentify`.
    leave_out, leave_out_identifiers: own columns to leave out, and whether to leave out all likely identifiers.
    egemaps: add the 88 eGeMAPS features. It needs the egemaps extra, which is under openSMILE's research licence.

    Recordings that have not been measured are measured first, which takes a few seconds each. Likely identifiers,
    and runs whose data have changed, are given as warnings. The export is entered in the cohort's history.
    """
    from tcc_core.handing.disclosure import Disclosure
    from tcc_core.handing.exporting import export_cohort

    disclosure = Disclosure(deidentify, column_names(keep), column_names(leave_out), leave_out_identifiers)
    held_out = stored_runs(runs)
    path = Path(output) if output else None
    made, _ = export_cohort(stored_cohort(cohort), held_out, disclosure, path, adds_egemaps=egemaps)
    warn([*made.warnings, *with_options(made.identifiers), *made.remarks])
    return made.table.rows


def pack(
    cohort: Cohort | str,
    output: str | Path,
    *,
    without_audio: bool = False,
    deidentify: bool = False,
    keep: Sequence[str] = (),
    leave_out: Sequence[str] = (),
) -> Path:
    """Write one study into one .zip file, to move it or back it up: its data, history, plan, runs and checkpoints.

    without_audio: leave the recordings out. They are measured first, so that the pack gives the same export.
    deidentify, keep, leave_out: as for `export`. The history, runs and checkpoints then stay behind. A voice
        identifies a person, so such a pack is not anonymous.

    Returns the file's path. Only you can read it.
    """
    from tcc_core.handing.disclosure import Disclosure
    from tcc_core.handing.packing import pack_cohort

    disclosure = Disclosure(deidentify, column_names(keep), column_names(leave_out))
    packed = pack_cohort(stored_cohort(cohort), Path(output), disclosure, with_audio=not without_audio)
    warn([*packed.warnings, *packed.changes, *with_options(packed.identifiers), *packed.remarks])
    return packed.path


def unpack(file: str | Path, *, name: str | None = None) -> Cohort:
    """Store the study that `pack` wrote, under its own name or under `name`. Nothing here is overwritten.

    Returns the cohort. A damaged or foreign file raises TccError, and changes nothing.
    """
    from tcc_core.handing.unpacking import unpack_cohort

    unpacked = unpack_cohort(Path(file), name)
    warn(unpacked.remarks)
    return Cohort(unpacked.cohort)


def key(cohort: Cohort | str, output: str | Path | None = None) -> pd.DataFrame:
    """Return the key to a cohort's de-identified exports and packs: each `code` with its `participant`.

    output: a .csv file to write it to. Keep it apart from whatever you hand on.
    """
    from tcc_core.handing.codes import give_key

    return give_key(stored_cohort(cohort), Path(output) if output else None)
