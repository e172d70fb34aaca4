"""The app under load, through Chromium: many analyses, and large things on each page."""

import re
import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Page

from benchmarks.harness import apart, seconds, speech_file
from tcc_core.cohorts.visit_order import with_visits
from tcc_core.storage import cohort_writing
from tests.browser import driving
from tests.tools import made_run, tcc


def _once(work: Callable[[], object]) -> float:
    return seconds(work, 1, warm_ups=0)


def _analyses(page: Page, scratch: Path, memory_mb: Callable[[], float]) -> None:
    readings = []
    for batch in range(20):
        files = [speech_file(scratch / f"{batch}-{n}.wav", 0.5, 5000 * (10 * batch + n)) for n in range(10)]
        driving.upload(page, *files)
        readings.append(memory_mb())
    print("Server memory after 50, 100, 150 and 200 analyses:", ", ".join(f"{mb:.0f} MB" for mb in readings[4::5]))


def _hour(page: Page, scratch: Path) -> None:
    for name, minutes in (("minute", 1), ("hour", 60)):
        first = _once(partial(driving.upload, page, speech_file(scratch / f"{name}.wav", minutes)))
        if not page.get_by_role("combobox", name="Layer").is_visible():
            driving.unfold(page, "The full attention maps")
        changes = [_once(partial(driving.choose, page, "Layer", layer)) for layer in "23412"]
        print(
            f"One {name} on the Analyze page: all shown in {first:.1f} s; "
            f"a change of layer takes {statistics.median(changes):.1f} s"
        )


def _fill_workspace(scratch: Path) -> None:
    """Copies of one visit and of one made-up run, which cost the pages as much as real ones."""
    from tcc_core.storage import cohort_store, run_store

    speech_file(scratch / "p.wav", 0.5)
    (scratch / "one.csv").write_text("path,participant,label\np.wav,p,1\n")
    tcc("import", scratch / "one.csv", "--name", "many")
    cohort = cohort_store.load("many")
    cohort_writing.write(
        with_visits(cohort, [cohort.visits[0].but(participant=f"p{n}", label=n % 2) for n in range(2000)])
    )
    rng, label = np.random.default_rng(0), np.arange(2000) % 2
    for number in range(500):
        size = 2000 if number == 499 else 100
        run_store.save(made_run(label[:size], rng.uniform(size=size), f"run-{number}"))


def _pages(page: Page, url: str, what: str) -> None:
    for name in ("Cohorts", "Train", "Evaluation"):
        print(f"{name} page {what}: opens in {seconds(partial(driving.visit, page, url, name), 3):.1f} s")


def run(scratch: Path) -> None:
    with driving.server(scratch / "home") as (url, process):

        def memory_mb() -> float:
            return psutil.Process(process.pid).memory_info().rss / 1e6

        with driving.chromium() as browser:
            page = browser.new_page()
            _analyses(driving.visit(page, url, "Analyze"), scratch, memory_mb)
            _hour(driving.visit(page, url, "Analyze"), scratch)
            _pages(page, url, "on an empty workspace")
            apart(partial(_fill_workspace, scratch))
            _pages(page, url, "with 2,000 participants and 500 runs")
            first = _once(partial(driving.visit, page, url, "Evaluation?run=run-499"))
            page.get_by_text(re.compile("On 2000 people")).wait_for()
            print(f"The evidence for a run of 2,000 participants: {first:.1f} s the first time")
