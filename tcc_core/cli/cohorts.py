"""Commands that keep up a stored cohort."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from tcc_core.cli import terminal
from tcc_core.cli.arguments import CohortName, Json
from tcc_core.errors import TccError


def relocate(cohort: CohortName, folder: Annotated[Path, Argument(help="Where its files are now.")]) -> None:
    """Find a cohort's files again, by their content, after their folder was moved or renamed."""
    from tcc_core.cohorts import relocating

    moved, missing = relocating.relocate(cohort, folder)
    terminal.warn(*(f"Still missing: {file.path}" for file in missing))
    terminal.say(f"Cohort {cohort} now reads its files from {moved.root}.")


def remove(
    cohort: CohortName,
    participant: Annotated[str | None, Option(help="Remove only this person.")] = None,
    also: Annotated[
        list[str] | None, Option(help="Also delete this run or checkpoint, or erase them from this other cohort.")
    ] = None,
    yes: Annotated[bool, Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Erase a cohort or a participant, with saved recordings and cached features. Source files stay."""
    from tcc_core.cohorts import erase

    plan = erase.plan(cohort, participant)
    if unknown := set(also or []) - {copy.name for copy in plan.copies}:
        raise TccError(f"Nothing named “{min(unknown)}” holds data of {plan.subject}, so nothing was erased.")
    chosen = [copy for copy in plan.copies if copy.name in (also or [])]
    if warning := plan.warning():
        terminal.warn(warning)
    if not yes:
        terminal.warn(*(f"Their data is also in {copy}." for copy in plan.copies))
        typer.confirm(terminal.printable(f"Erase {plan.subject} for good?"), err=True, abort=True)
        if sys.stdin.isatty():
            offered = [copy for copy in plan.copies if copy not in chosen]
            chosen += [copy for copy in offered if typer.confirm(f"{copy.action()} too?", err=True)]
    staying = erase.erase(cohort, participant, chosen)
    terminal.warn(f"Erased {plan.subject}.", *(f"Their data stays in {copy}." for copy in staying))
    if staying and participant is not None:
        terminal.warn("To delete one of those too, repeat the command with --also NAME.")


def history(
    cohort: CohortName,
    participant: Annotated[str | None, Option(help="Only this person's, also under ids that they had before.")] = None,
    undo: Annotated[
        int | None, Option(help="Take back the correction of this number, and print what that did.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Print every change to a cohort: when, by whom, the old value and the new. It is no regulatory audit trail."""
    from tcc_core.cohorts import history as histories, undoing
    from tcc_core.storage import cohort_store

    entries = histories.of_person(cohort_store.load(cohort), participant)
    if undo is not None:
        entries = histories.last_change(undoing.undo(cohort, undo))
    terminal.warn(histories.CAVEAT)
    if as_json:
        terminal.emit(histories.document(entries))
    else:
        terminal.table(histories.HEADINGS, map(histories.row, entries))
