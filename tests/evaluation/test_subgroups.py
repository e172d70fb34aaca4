"""Splitting a run's results by any column."""

import numpy as np
import pytest

from tcc_core import workspace
from tcc_core.errors import TccError
from tcc_core.evaluation.subgroups import RunColumns
from tcc_core.reporting.run_views import view_of
from tcc_core.storage import cohort_store, run_store
from tests.study import simulated
from tests.tools import tcc


@pytest.fixture
def cohort():
    """The run is older than these columns, and than a corrected id."""
    simulated.keep(made := simulated.measured(40))
    visits = []
    for number, visit in enumerate(made.cohort.visits):
        more = {
            "device": ("Zoom", "zoom ", "phone", "n/a")[number % 4],
            "bmi": f"{18 + number / 10:.1f}",
            "note": f"n{number}",
        }
        visits.append(visit.but(info=visit.info | more, participant=visit.participant.replace("P0000", "Q")))
    cohort = made.cohort.but(visits=visits)
    workspace.write(cohort_store.path_of("made"), cohort.encode())
    return cohort


def test_each_group_gets_the_error_of_its_own_visits(cohort):
    run = run_store.load("made")
    chosen = RunColumns(run).subgroups(["Device", "bmi"])
    errors, place = (run.by_visit.score - run.by_visit.truth).abs(), run.by_visit.row % 4
    table = view_of(run).subgroups_table(chosen).set_index("Subgroup")["Mean error (MAE)"]
    for name, is_in in {"Zoom": place < 2, "phone": place == 2, "not known": place == 3}.items():
        assert table[f"device: {name}"].parts[""] == pytest.approx(errors[is_in].mean())
    assert np.ptp([len(visits) for name, visits in chosen.parts.items() if name.startswith("bmi")]) <= 1
    assert "may count in several" in chosen.remarks[0]
    with pytest.raises(TccError, match="gives no subgroups"):
        RunColumns(run).subgroups(["note"])


def test_a_run_whose_cohort_is_gone_splits_by_what_it_kept(cohort):
    cohort_store.path_of("made").unlink()
    columns = RunColumns(run_store.load("made"))
    assert columns.names() == ["visit", "PHQ-9"]
    assert [name.rpartition(" ")[0] for name in columns.subgroups(["PHQ-9"]).parts] == ["PHQ-9: over", "PHQ-9: up to"]


def test_the_report_takes_them(cohort, tmp_path):
    tcc("report", "made", "-o", tmp_path / "r.html", "--subgroup", "arm")
    assert "arm: placebo" in (tmp_path / "r.html").read_text("utf-8")
    assert "no column “arms”" in tcc("report", "made", "-o", tmp_path / "r.html", "--subgroup", "arms", status=1).err
