import os
import shutil

# Two test processes share the cores, and results are compared across processes with equal threads.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["HF_HUB_OFFLINE"] = "1"

import pytest
from hypothesis import HealthCheck, settings

from tests.speech import make_clinic
from tests.tools import tcc

settings.register_profile(
    "quick", max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has an empty workspace of its own."""
    monkeypatch.setenv("TCC_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def clinic(tmp_path_factory):
    """The table of a 16-person study. Tests that change it work on a copy."""
    return make_clinic(tmp_path_factory.mktemp("clinic"))


@pytest.fixture(scope="session")
def _study(clinic, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TCC_HOME", str(home := tmp_path_factory.mktemp("study")))
        tcc("import", clinic, "--name", "study")
        run = tcc("train", "study", "--model", "mfcc-logistic", "--folds", 4, "--save", "mine", "--json").json["run"]
    return home, run


@pytest.fixture
def study(_study, home):
    """The workspace holds cohort "study" and checkpoint "mine". This is the id of their run."""
    shutil.copytree(_study[0], home, dirs_exist_ok=True)
    return _study[1]
