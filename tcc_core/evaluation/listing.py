"""The few figures that a list of runs shows.

Those of the bundled runs take seconds to work out, and never change. So `tcc_core.bundle` writes them down, and a test
holds them equal to what the predictions give.
"""

import json
from dataclasses import asdict, dataclass

from tcc_core import workspace
from tcc_core.records.runs import Run
from tcc_core.storage import run_store

OF_BUNDLED = workspace.ASSETS / "listed_runs.json"


@dataclass(frozen=True)
class Listed:
    kind: str
    """Of its target. Runs of one kind have the same headings."""
    cells: dict[str, str]
    """By heading."""


def listed(run: Run) -> Listed:
    from tcc_core.evaluation.seeds import run_metrics  # these load SciPy, which the bundled runs do not need
    from tcc_core.evaluation.targets import target_of

    target, visit = target_of(run.info.cohort), run_metrics(run)
    main = target.metrics.main
    cells = {heading: str(visit[metric]) for metric, heading in target.metrics.in_terminal.items()}
    cells[f"Segment {main.upper()} (95%)"] = str(run_metrics(run, "segment")[main])
    cells["People tested"] = str(visit[main].sample.people)
    cells["People on both sides"] = str(run.info.shared_participants)
    return Listed(target.kind, cells)


def of_bundled() -> dict[str, Listed]:
    """By id."""
    return {name: Listed(**values) for name, values in json.loads(OF_BUNDLED.read_bytes()).items()}


def write_bundled() -> None:
    values = {path.name: asdict(listed(run_store.read(path))) for path in sorted(run_store.BUNDLED.iterdir())}
    OF_BUNDLED.write_text(json.dumps(values, indent=1) + "\n", encoding="utf-8")
