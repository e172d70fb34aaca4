"""Stop the product's writing at every point in turn: `python -m tests.faulty kill|full-disk TABLE`.

Each attempt is a forked child, so torch is imported once. A child is killed just before its n-th file operation
in the workspace, or is given a limit on file size. Prints how many attempts of each kind were stopped.
"""

import gc
import itertools
import json
import os
import resource
import shutil
import signal
import sys
import traceback
from pathlib import Path

from tcc_core import TccError, workspace
from tcc_core.audio.recording import load_recording
from tcc_core.features.cache import Entry
from tcc_core.importers import importing
from tcc_core.importers.previews import ImportRequest
from tcc_core.models import checkpoint
from tcc_core.records.settings import Settings
from tcc_core.storage import checkpoint_store, cohort_store, run_store, tensorfile
from tcc_core.training import experiment
from tcc_core.training.scheduling import ExecutionOptions
from tests import tools
from tests.speech import voice, wav

HOME = workspace.home()
SETTINGS = Settings(model="mfcc-logistic", folds=3)


def import_cohort():
    importing.import_cohort(ImportRequest(Path(sys.argv[2]), "small", mode="replace"))


def save():
    if "N1" not in cohort_store.load("study").participants:
        tools.save("study", wav(voice(70, 4)), "N1", 20)


def train():
    return experiment.train(cohort_store.load("small"), SETTINGS, ExecutionOptions("cpu"), "small")[
        0
    ].segments.score.tolist()


def kill_at(point):
    count = itertools.count()

    def hook(event, arguments):
        writing = event == "os.rename" or (event == "open" and arguments[1] == "w")
        if writing and "unfinished" in str(arguments[0]) and next(count) == point:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)


def limit_size(point):
    resource.setrlimit(resource.RLIMIT_FSIZE, (300 * 3**point, resource.RLIM_INFINITY))


def is_stopped(work, fault, point):
    gc.freeze()  # a child that collected one of PyAV's filter graphs would wait for its parent's threads
    if (child := os.fork()) == 0:
        try:
            fault(point)
            work()
            os._exit(0)
        except TccError as error:
            os._exit(1 if "Could not write" in str(error) else 2)
        except BaseException:
            traceback.print_exc()
            os._exit(2)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, 1, -signal.SIGKILL), f"{work.__name__} failed in another way at point {point}"
    return status != 0


def contents():
    """Everything listed, which must open whole."""
    cohorts, problems = cohort_store.listing()
    assert not problems, problems
    for path in (HOME / "cache").iterdir():
        tensorfile.read(path, Entry, path.name)
    for cohort in cohorts:
        assert all(load_recording(cohort, f) for visit in cohort.visits for f in visit.files if f.stored)
    found = {(cohort.name, visit.name) for cohort in cohorts for visit in cohort.visits}
    found |= {tuple(run_store.read(path).segments.score) for path in (HOME / "runs").iterdir()}
    return found | {checkpoint.load(path).name for path in checkpoint_store.paths() if path.is_relative_to(HOME)}


def stop_everywhere(work, fault):
    shutil.copytree(HOME, start := HOME.with_name(work.__name__))
    before = contents()
    work()
    complete = contents()
    for point in itertools.count():
        shutil.rmtree(HOME)
        shutil.copytree(start, HOME)
        stopped = is_stopped(work, fault, point)
        assert before <= contents() <= complete
        work()
        assert contents() == complete
        if not stopped:
            return point


if __name__ == "__main__":
    chosen = {"kill": kill_at, "full-disk": limit_size}[sys.argv[1]]
    counts = {"import": stop_everywhere(import_cohort, chosen), "save": stop_everywhere(save, chosen)}
    for path in (HOME / "cache").glob(f"{cohort_store.load('small').visits[0].key}.*"):
        path.unlink()
    print(json.dumps(counts | {"cache and train": stop_everywhere(train, chosen)}))
