"""Random sequences of import, add, correct, overwrite, rename, move, exclude, undo and erase."""

import os

import pytest

from tcc_core.storage import cohort_store
from tests.cohorts.study_model import Clinic

FIRST, LAST = map(int, os.environ.get("TCC_SEEDS", "0:12").split(":"))
ONCE_FAILED = (1069, 2166, 3420)
"""Each renames a row whose values change, while its id passes to someone else."""


def check(clinic):
    cohort = cohort_store.load("c")
    found = []
    for visit in sorted(cohort.visits, key=lambda visit: visit.id):
        files = [file.sha256 for file in visit.files], [bool(file.exclusion) for file in visit.files]
        found.append((*visit.id, visit.scores.get("PHQ-9"), visit.info["age"], *files))
    assert found == clinic.expected()
    stored = cohort_store.path_of("c").read_text("utf-8")
    reused = {name for name, times in clinic.times_given.items() if times > 1}
    for person in (each for each in clinic.people if each.is_erased):
        assert not [name for name in {person.id, person.kept_id} - reused if name in stored]
        assert f'"age":"{person.age}"' not in stored


@pytest.mark.parametrize("seed", sorted({*range(FIRST, LAST), *ONCE_FAILED}))
def test_the_cohort_holds_what_the_model_does(seed, tmp_path):
    clinic = Clinic(tmp_path / "clinic", seed)
    for _ in range(3):
        clinic.enrol()
    clinic.add("new")
    try:
        for _ in range(40):
            clinic.step()
            check(clinic)
        clinic.add()
        check(clinic)
    finally:
        print(*clinic.steps, sep="\n")
