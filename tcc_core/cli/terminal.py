"""What the command line prints. Results go to standard output, and everything else to standard error."""

import contextlib
import json
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
from rich.table import Table

from tcc_core import progress

if TYPE_CHECKING:
    from tcc_core.evaluation.listing import Listed
    from tcc_core.records.cohorts import Cohort
    from tcc_core.records.runs import Run, RunInfo
    from tcc_core.training.staleness import Staleness


def printable(text: str) -> str:
    """A file's name may hold escape codes, which a terminal would obey."""
    return "".join(c if c.isprintable() else "?" for c in text)


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def warn(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


def emit(document: object) -> None:
    print(json.dumps(document, indent=2))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    grid = Table(box=None, pad_edge=False)
    for title in header:
        grid.add_column(printable(title), overflow="fold")
    for row in rows:
        grid.add_row(*(printable(str(cell)) for cell in row))
    Console(markup=False, emoji=False, width=None if sys.stdout.isatty() else 240).print(grid)


@contextlib.contextmanager
def bar() -> Iterator["progress.Progress"]:
    """A progress bar on a terminal. In a log, a line every 20 seconds."""
    columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
    live, logged_at = sys.stderr.isatty(), time.monotonic()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, disable=not live, redirect_stdout=False
    ) as shown:
        task = shown.add_task("", total=1)

        def report(fraction: float, text: str) -> None:
            nonlocal logged_at
            shown.update(task, completed=fraction, description=printable(text))
            if not live and time.monotonic() - logged_at > 20:
                logged_at = time.monotonic()
                warn(f"{fraction:.0%} {text}")

        yield report


def cohort_line(cohort: "Cohort") -> str:
    summary = cohort.summary()
    positives = f" ({summary['positive_visits']} “{summary['positive_label']}”)" if cohort.labels else ""
    if not summary["visits"]:
        return (
            f"{cohort.name}: {summary['all_participants']} participants, {summary['all_visits']} visits, "
            f"none yet with {'a recording and a label' if cohort.labels else 'a recording'}."
        )
    by_hand = sum(bool(file.exclusion) for visit in cohort.visits for file in visit.files)
    return (
        f"{cohort.name}: {summary['participants']} participants, {summary['visits']} visits{positives}, "
        f"{summary['files']} files, {len(cohort.excluded) + by_hand} exclusions."
    )


def warn_of_stale(found: Iterable["Staleness"]) -> None:
    for stale in found:
        warn(stale.sentence, f"  {stale.command_advice}")


def show_listed(
    runs: Iterable[tuple["RunInfo", "Listed"]], stale: Mapping[str, "Staleness"], designs: Mapping[str, list[str]]
) -> None:
    """A table for each kind of target. `designs` has what to say of a run besides, by its id."""
    by_kind, notices = defaultdict(list), []
    for info, listed in runs:
        name = f"{info.id} (adapted to sites)" if info.settings.adapts else info.id
        if info.settings.recipe not in name:
            name += f" ({info.settings.recipe})"
        if info.id in stale:
            name += " (out of date)"
        if designs.get(info.id):
            name += f" ({', '.join(designs[info.id])})"
        by_kind[listed.kind].append({"Run": name} | listed.cells)
        notices.append(info.notice)
    for _, rows in sorted(by_kind.items()):
        table(list(rows[0]), [list(row.values()) for row in rows])
    warn_of_stale(stale.values())
    warn(*dict.fromkeys(filter(None, notices)))


def show_runs(runs: Sequence["Run"], as_json: bool) -> None:
    from tcc_core.evaluation.listing import listed
    from tcc_core.reporting.run_documents import run_document
    from tcc_core.training import staleness

    stale = staleness.of_runs(runs)
    if as_json:
        emit([run_document(run, stale.get(run.info.id)) for run in runs])
    else:
        show_listed([(run.info, listed(run)) for run in runs], stale, {})


def show_run(run: "Run", as_json: bool) -> None:
    from tcc_core.reporting import tables
    from tcc_core.reporting.run_documents import run_document
    from tcc_core.reporting.run_views import view_with_words
    from tcc_core.training import staleness

    if as_json:
        warn(*run.info.warnings)
        emit(run_document(run, staleness.of_run(run)))
        return
    show_runs([run], False)
    view = view_with_words(run)
    evidence = view.evidence
    parts = {f"Fold {name}": found for name, found in evidence.folds.items()} if len(evidence.folds) > 1 else {}
    if run.info.protocol != "site":
        parts |= {f"Site {name}": found for name, found in evidence.sites.items()}
    if parts:
        shown, rows = view.target.metrics.in_terminal, []
        for name, found in parts.items():
            estimates = [found[metric] for metric in shown]
            rows.append((name, *estimates, estimates[0].sample.people))
        say("")
        table(["Part", *shown.values(), "People tested"], rows)
    for frame in (tables.repeats(run), tables.coefficients(run)):
        if not frame.empty:
            say("")
            table(list(frame.columns), frame.itertuples(index=False))
    say("", *view.finding().values(), *(f"- {worry}" for worry in view.worries()))
