"""Runs as commands and Python calls give them: their figures, and whether those are out of date."""

import dataclasses

from tcc_core.evaluation.compare import Comparison, compare_runs
from tcc_core.evaluation.summary import run_summary
from tcc_core.records.runs import Run
from tcc_core.training import staleness
from tcc_core.training.staleness import Staleness


def run_document(run: Run, stale: Staleness | None) -> dict[str, object]:
    """What `--json` prints of a run."""
    if stale is None:
        return run_summary(run) | {"stale": False, "data_changes": []}
    warnings = [stale.sentence, *run.info.warnings]
    return run_summary(run) | {"warnings": warnings, "stale": True, "data_changes": stale.changes}


def compare_stored_runs(first: Run, second: Run) -> Comparison:
    """Its first cautions are of the runs that are out of date."""
    found = compare_runs(first, second)
    sentences = [stale.sentence for stale in staleness.of_runs([first, second]).values()]
    return dataclasses.replace(found, cautions=sentences + found.cautions)
