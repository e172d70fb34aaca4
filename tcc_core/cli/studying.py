"""The command that answers a study's questions."""

from pathlib import Path
from typing import Annotated

from typer import Option

from tcc_core import outputs
from tcc_core.cli import terminal
from tcc_core.cli.arguments import CohortName, Json, Runs


def study(
    cohort: CohortName,
    scale: Annotated[str | None, Option(help="The scale of severity, if not the cohort's main one.")] = None,
    adjust: Annotated[list[str] | None, Option(help="age, sex or site. May be repeated.")] = None,
    repeat: Annotated[list[str] | None, Option(help="A visit that repeats another. Give two or more.")] = None,
    arm: Annotated[str | None, Option(help="The column of the trial's arms, if it is not named arm.")] = None,
    control: Annotated[str | None, Option(help="The arm that the others are compared with.")] = None,
    baseline: Annotated[str | None, Option(help="The visit before treatment, if not so named, or the first.")] = None,
    run: Runs = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Also write a report, as HTML.")] = None,
    as_json: Json = False,
) -> None:
    """Ask what goes with severity, how large a change counts, and whether the arms differ."""
    from tcc_core.reporting import study_text
    from tcc_core.reporting.documents import is_report
    from tcc_core.reporting.study_report import render_study_report
    from tcc_core.storage import cohort_store, run_store
    from tcc_core.study.questions import StudyOptions, stale_runs, study_cohort

    if output:
        outputs.check(output, ".html", "a report", is_report)
    options = StudyOptions(scale, tuple(adjust or ()), tuple(repeat or ()), arm, control, baseline)
    runs = [run_store.load(name) for name in dict.fromkeys(run or [])]
    with terminal.bar() as progress:
        answers, warnings = study_cohort(cohort_store.load(cohort), options, runs, progress)
    stale = stale_runs(answers.study)
    of_runs = [each.sentence for each in stale]
    terminal.warn(*filter(None, [answers.notice]), *(each for each in warnings if each not in of_runs))
    terminal.warn_of_stale(stale)
    if output:
        outputs.write(output, render_study_report(answers).encode())
        terminal.warn(f"Wrote {output}.")
    if as_json:
        terminal.emit(study_text.document(answers))
        return
    for question, reply in study_text.replies(answers).items():
        terminal.say(question, *(f"  {line}" for line in [*reply.sentences, *reply.remarks]), "")
    terminal.say(f"The data have the fingerprint {answers.study.fingerprint}.")
