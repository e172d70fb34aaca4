"""The command that reviews a cohort's recordings."""

from typing import Annotated

from typer import Option

from tcc_core.cli import terminal
from tcc_core.cli.arguments import CohortName, Json


def check(
    cohort: CohortName,
    keep: Annotated[str | None, Option(help="A recording to keep in spite of its findings, or to take back.")] = None,
    exclude: Annotated[str | None, Option(help="A recording to leave out of every analysis.")] = None,
    reassign: Annotated[str | None, Option(help="A recording to give to another person, visit or task.")] = None,
    participant: Annotated[str | None, Option(help="Whose the reassigned recording is.")] = None,
    visit: Annotated[str | None, Option(help="The visit that it is of.")] = None,
    task: Annotated[str | None, Option(help="The task that it is of.")] = None,
    reason: Annotated[str | None, Option(help="Why. Every decision needs one, and the history keeps it.")] = None,
    as_json: Json = False,
) -> None:
    """Look for missing recordings, another person's voice, a wrong task, retakes and poor sound. It shows no scores."""
    from tcc_core.review.decisions import Decision, check_cohort
    from tcc_core.review.findings import short_name
    from tcc_core.storage import cohort_store

    stored = cohort_store.load(cohort)
    with terminal.bar() as progress:
        review = check_cohort(stored, Decision(keep, exclude, reassign, participant, visit, task, reason), progress)
    if review.cohort is not stored:
        change = review.cohort.history[-1].change
        terminal.warn(f'Decided. To take it back: tcc history "{stored.name}" --undo {change}')
    if as_json:
        terminal.emit(review.document())
        return
    if rows := [(f.participant, f.visit, f.task, short_name(f.file or ""), f.kind, f.text) for f in review.findings]:
        terminal.table(["Participant", "Visit", "Task", "File", "Kind", "What was found"], rows)
    terminal.say(review.summary())
    if any(each.file for each in review.findings):
        terminal.say("Listen on the Cohorts page, or decide with --keep, --exclude or --reassign FILE, and --reason.")
