"""Commands that read what is stored."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from tcc_core import outputs, workspace
from tcc_core.cli import terminal
from tcc_core.cli.arguments import Json, Read, RunId


def compare(first: RunId, second: RunId, as_json: Json = False) -> None:
    """Say whether two runs differ per visit in UA, or for a total in MAE (the first minus the second)."""
    from tcc_core.evaluation.compare import compare_runs
    from tcc_core.storage import run_store
    from tcc_core.training import staleness

    runs = run_store.load(first), run_store.load(second)
    found, stale = compare_runs(*runs), staleness.of_runs(runs).values()
    terminal.warn_of_stale(stale)
    terminal.warn(*found.cautions)
    if as_json:
        warnings = [*(each.sentence for each in stale), *found.cautions]
        terminal.emit(found.summary() | {"stale": bool(stale), "warnings": warnings})
    else:
        terminal.say(found.verdict)


def report(
    run: RunId,
    output: Annotated[Path, Option("--output", "-o", help="The HTML file to write.")],
    prevalence: Annotated[float | None, Option(help="For predictive values. By default the cohort's own.")] = None,
    subgroup: Annotated[list[str] | None, Option(help="A column to split the results by. May be repeated.")] = None,
    read: Read = None,
) -> None:
    """Write a run's report: one file that opens offline, with no audio, paths or participant ids."""
    from tcc_core.cohorts.columns import parse_readings
    from tcc_core.cohorts.doubts import assumptions, check_are_answered
    from tcc_core.evaluation.subgroups import RunColumns
    from tcc_core.reporting.documents import is_report
    from tcc_core.reporting.report import render_report
    from tcc_core.reporting.run_views import view_with_words
    from tcc_core.storage import run_store
    from tcc_core.training import staleness

    outputs.check(output, ".html", "a report", is_report)
    stored = run_store.load(run)
    chosen = RunColumns(stored).subgroups(subgroup or (), parse_readings(read or ()))
    check_are_answered(chosen.doubts)
    outputs.write(output, render_report(view_with_words(stored), prevalence, chosen).encode())
    terminal.warn(*assumptions(chosen.doubts))
    terminal.warn_of_stale(staleness.of_runs([stored]).values())
    terminal.warn(f"Wrote {output}.")


class Listed(StrEnum):
    cohorts = "cohorts"
    runs = "runs"
    checkpoints = "checkpoints"


def _show(rows: list[dict[str, object]], keys: list[str], as_json: bool) -> None:
    if as_json:
        terminal.emit(rows)
        return
    header = [key.replace("_", " ").capitalize() for key in keys]
    terminal.table(header, (["" if row[key] is None else row[key] for key in keys] for row in rows))


def _list_runs() -> list[str]:
    """Returns a sentence for each that cannot be opened."""
    from tcc_core.evaluation import listing
    from tcc_core.storage import run_store

    figures = listing.of_bundled()
    bundled, problems = workspace.open_each(sorted(run_store.BUNDLED.glob("*")), run_store.read_info)
    own, own_problems = workspace.open_each(run_store.own_paths(), run_store.read)
    stale, designs = {}, {}
    if own:
        from tcc_core.evaluation.naming import differing_designs
        from tcc_core.training import staleness

        stale, designs = staleness.of_runs(own), differing_designs([run.info for run in own])
    rows = [(info, figures[info.id]) for info in bundled] + [(run.info, listing.listed(run)) for run in own]
    terminal.show_listed(rows, stale, designs)
    return problems + own_problems


def list_(what: Listed, as_json: Json = False) -> None:
    """List what is stored, bundled runs and checkpoints included."""
    if what == Listed.runs and as_json:
        from tcc_core.storage import run_store

        runs, problems = run_store.read_all()
        terminal.show_runs(runs, as_json)
    elif what == Listed.runs:
        problems = _list_runs()
    elif what == Listed.cohorts:
        from tcc_core.records.models import NOTICES
        from tcc_core.storage import cohort_store

        cohorts, problems = cohort_store.listing()
        keys = ["name", "participants", "visits", "positive_visits", "positive_label"]
        _show([cohort.summary() for cohort in cohorts], keys, as_json)
        terminal.warn(*(f"{cohort.name}: {NOTICES['invented']}" for cohort in cohorts if cohort.invented))
    else:
        from tcc_core import scorers

        found, problems = scorers.listing()
        keys = ["name", "model", "pretrained", "teacher", "cohort", "positive_label", "notice"]
        _show([scorer.summary() for scorer in found if not scorer.missing], keys, as_json)
    terminal.warn(*problems)
