"""Commands that move a study as one file, and the options that keep identifiers back."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tcc_core.cli import terminal
from tcc_core.cli.arguments import CohortName, Json
from tcc_core.errors import with_options

Deidentify = Annotated[
    bool,
    Option(
        "--deidentify",
        help="Give codes for ids and days for dates. Of your own columns, keep arm, sex, age, site, split and fold.",
    ),
]
Keep = Annotated[list[str] | None, Option(help="Another own column to keep with --deidentify. May be repeated.")]
LeaveOut = Annotated[list[str] | None, Option(help="An own column to leave out. May be repeated.")]


def pack(
    cohort: CohortName,
    output: Annotated[Path, Option("--output", "-o", help="The zip file to write.")],
    without_audio: Annotated[bool, Option("--without-audio", help="Carry the voice measures, and no sound.")] = False,
    deidentify: Deidentify = False,
    keep: Keep = None,
    leave_out: LeaveOut = None,
) -> None:
    """Write one study into one file, to move it or back it up: its data, history, plan, runs and checkpoints."""
    from tcc_core.handing.disclosure import Disclosure
    from tcc_core.handing.packing import pack_cohort
    from tcc_core.storage import cohort_store

    disclosure = Disclosure(deidentify, tuple(keep or ()), tuple(leave_out or ()))
    with terminal.bar() as progress:
        packed = pack_cohort(cohort_store.load(cohort), output, disclosure, not without_audio, progress)
    terminal.warn(*packed.warnings, *packed.changes, *with_options(packed.identifiers), *packed.remarks)
    terminal.warn(f"Wrote {output}: {packed.description}.")


def unpack(
    file: Annotated[Path, Argument(help="A zip file from `tcc pack`.")],
    name: Annotated[str | None, Option(help="The cohort's name here, if not the one that it was packed with.")] = None,
    as_json: Json = False,
) -> None:
    """Store a packed study in this workspace. Nothing here is overwritten."""
    from tcc_core.cohorts.identifiers import pointed_out
    from tcc_core.cohorts.summary import import_document
    from tcc_core.handing.unpacking import unpack_cohort

    with terminal.bar() as progress:
        unpacked = unpack_cohort(file, name, progress)
    terminal.warn(*unpacked.remarks)
    if as_json:
        of_a_source: dict[str, object] = {"doubtful": [], "unknown_words": [], "columns": {}}
        of_a_source |= {"changes": [], "conflicts": [], "identifiers": with_options(pointed_out(unpacked.cohort))}
        arrived = {"runs": unpacked.runs, "checkpoints": unpacked.checkpoints}
        terminal.emit(import_document(unpacked.cohort) | of_a_source | arrived)
    else:
        terminal.say(terminal.cohort_line(unpacked.cohort))
        terminal.say(*(f"Run {run}" for run in unpacked.runs), *(f"Checkpoint {each}" for each in unpacked.checkpoints))


def key(
    cohort: CohortName,
    output: Annotated[Path | None, Option("--output", "-o", help="Write it to this CSV file instead.")] = None,
) -> None:
    """Print the key to a cohort's de-identified exports and packs: each code with its participant."""
    from tcc_core.handing.codes import give_key
    from tcc_core.storage import cohort_store

    table = give_key(cohort_store.load(cohort), output)
    if output:
        terminal.warn(f"Wrote {output}. Keep it apart from whatever you hand on.")
    else:
        terminal.table(["Code", "Participant"], table.itertuples(index=False))
