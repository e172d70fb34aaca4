"""Whether a stored run is out of date, and what to do about it. This loads no torch, and decodes no audio."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from tcc_core import workspace
from tcc_core.errors import TccError
from tcc_core.features.overwritten import add_command, overwritten_files
from tcc_core.records.cards import Card
from tcc_core.records.cohorts import Cohort
from tcc_core.records.runs import Run, RunInfo
from tcc_core.storage import cohort_store, run_store
from tcc_core.training.data_changes import data_changes


@dataclass(frozen=True)
class Staleness:
    info: RunInfo
    changes: list[str]
    """Clauses, which name nobody."""
    first: Literal["add", "import"] | None = None
    """What the cohort needs before the run can be repeated."""

    @property
    def reason(self) -> str:
        return f"Since it was made on {self.info.created[:10]}, {'; '.join(self.changes)}."

    @property
    def sentence(self) -> str:
        """For pages, reports and commands alike."""
        return f"Run {self.info.id} is out of date. {self.reason} Its figures are those of the earlier data."

    @property
    def command_advice(self) -> str:
        before = {
            None: "Run it again",
            "add": f"Take the new recordings in with `{add_command(self.info.cohort.name)}`, and then run it again",
            "import": "Once the cohort is imported again, repeat the run",
        }[self.first]
        has_table = self.info.outside == "table" or self.info.settings.features
        return f"{before}{', from the folder of its table' if has_table else ''}: {self.info.command}"


def can_be_stale(info: RunInfo) -> bool:
    """Only the workspace's own runs rest on its cohorts. A bundled run's cohort may merely share a name with one."""
    return (workspace.folder("runs") / info.id).is_dir()


def against(run: Run, cohort: Cohort, overwritten: Collection[str]) -> Staleness | None:
    """`cohort` is the run's own, and `overwritten` has its `overwritten_files`."""
    changes, on_disk = data_changes(run, cohort, overwritten)
    if on_disk:
        changes.append(f"{on_disk} recording(s) were overwritten on disk")
    return Staleness(run.info, changes, "add" if on_disk else None) if changes else None


def without_cohort(info: RunInfo) -> Staleness:
    """Of a run whose cohort cannot be loaded."""
    fate = "has become unreadable" if info.cohort.name in cohort_store.names() else "was deleted"
    return Staleness(info, [f"its cohort {info.cohort.name} {fate}"], "import")


def of_runs(runs: Iterable[Run]) -> dict[str, Staleness]:
    """By id, for those that are out of date."""
    by_cohort = defaultdict(list)
    for run in runs:
        if can_be_stale(run.info):
            by_cohort[run.info.cohort.name].append(run)
    found: dict[str, Staleness] = {}
    for name, own in by_cohort.items():
        try:
            cohort = cohort_store.load(name)
        except TccError:
            found |= {run.info.id: without_cohort(run.info) for run in own}
            continue
        overwritten = overwritten_files(cohort)
        found |= {run.info.id: stale for run in own if (stale := against(run, cohort, overwritten))}
    return found


def of_run(run: Run) -> Staleness | None:
    return of_runs([run]).get(run.info.id)


def of_model(card: Card) -> Staleness | None:
    """Of the run that saved it, if the workspace has that."""
    runs, _ = workspace.open_each([workspace.folder("runs") / card.run], run_store.read)
    return of_run(runs[0]) if runs else None
