"""How quickly the pages answer, against an earlier release that is taken from git's history.

Each release gets a fresh server in each round, and they take turns. A time ends when the page last became still.
"""

import io
import json
import statistics
import subprocess
import tarfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from threading import Barrier

from playwright.sync_api import Page

from benchmarks.harness import ROOT, ROUNDS, seconds, speech_file
from tests.browser import driving
from tests.tools import spawn

EARLIER = "727b9e1"
_USERS = 8
_NOTE_PRESS = "addEventListener('pointerdown', () => { window.pressedAt = Date.now() / 1000; }, true)"
_PARTS = {"the score shows": "More like", "rate, pauses and pitch show": "Articulation rate"}
_NOTE_TEXTS = """(texts) => {
    window.seenAt = {};
    const timer = setInterval(() => {
        const all = document.querySelector('[data-testid=stMain]').textContent;
        for (const text of texts) if (all.includes(text)) seenAt[text] ??= Date.now() / 1000;
        if (texts.every((text) => seenAt[text])) clearInterval(timer);
    }, 50);
}"""
_SCROLL_TO_FIGURES = """() => {
    document.querySelector('[class*=st-key-when-seen] button, .js-plotly-plot')?.scrollIntoView();
    return document.querySelector('.js-plotly-plot .main-svg');
}"""
_STILL_SINCE = """() => new Promise((resolve) => {
    let since = Date.now(), last = since;
    const timer = setInterval(() => {
        const isDrawn = document.querySelector('[data-test-script-state=notRunning]') && document.querySelector('h1')
            && !document.querySelector('[data-testid=stSkeleton], [data-stale=true]');
        const now = Date.now();
        if (!isDrawn || now - last > 50) since = now;  // a late tick means that the browser was busy drawing
        last = now;
        if (now - since > 1500) { clearInterval(timer); resolve(since / 1000); }
    }, 20);
})"""


def _earlier_tree(scratch: Path) -> Path:
    archive = subprocess.run(["git", "archive", EARLIER], cwd=ROOT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(scratch / EARLIER, filter="data")
    return scratch / EARLIER


def _until_still(page: Page, act: Callable[[], object]) -> float:
    began = time.time()
    act()
    return page.evaluate(_STILL_SINCE) - began


def _choice(page: Page, name: str, number: int) -> float:
    box = page.get_by_role("combobox", name=name, exact=True)
    box.scroll_into_view_if_needed()
    page.wait_for_timeout(300)
    box.click()
    if name == "Segment":
        box.fill(f"Segment {number + 1} of")
    option = page.get_by_role("option").nth(0 if name == "Segment" else number)
    option.hover()
    page.evaluate(_NOTE_PRESS)
    option.click()
    return page.evaluate(_STILL_SINCE) - page.evaluate("window.pressedAt")


def _upload(page: Page, path: Path) -> dict[str, float]:
    """The seconds until each part of the page is there."""
    if page.get_by_text("More like").count():
        driving.press(page, "Discard")
    page.evaluate(_NOTE_TEXTS, list(_PARTS.values()))
    began = time.time()
    driving.upload(page, path, wait=False)
    page.get_by_text("More like").wait_for()
    still = page.evaluate(_STILL_SINCE)
    seen = page.evaluate("window.seenAt")
    return {name: seen[text] - began for name, text in _PARTS.items()} | {"everything shows": still - began}


def _scrolled(page: Page, url: str) -> None:
    page.goto(f"{url}/Evaluation")
    page.wait_for_function(_SCROLL_TO_FIGURES, polling=20)


def _user(url: str, start: Barrier, path: Path) -> float:
    with driving.chromium() as browser:
        page = driving.visit(browser.new_page(), url, "Analyze")
        driving.tab(page, "Upload")
        start.wait()
        began = time.perf_counter()
        driving.upload(page, path, wait=False)
        page.get_by_text("More like").wait_for()
        waited = time.perf_counter() - began
        start.wait()  # its page goes on being drawn while the others wait
        (result,) = json.loads(driving.download(page, "JSON"))
        assert result["file"] == path.name, "a user got another's score"
        return waited


def _round(tree: Path, home: Path, files: list[Path]) -> dict[str, float]:
    found = {}
    with driving.server(home, tree=tree) as (url, _):
        with driving.chromium() as browser:
            page = driving.visit(browser.new_page(), url)
            found["Opening Evaluation, the first time"] = _until_still(page, partial(page.goto, f"{url}/Evaluation"))
            opened = [_until_still(page, partial(page.goto, f"{url}/Evaluation")) for _ in range(3)]
            found["Opening Evaluation"] = statistics.median(opened)
            scrolled = [_until_still(page, partial(_scrolled, page, url)) for _ in range(3)]
            found["The same, and scrolling to its figures at once"] = statistics.median(scrolled)
            driving.tab(driving.visit(page, url, "Analyze"), "Upload")
            _, *uploads = (_upload(page, path) for path in files[_USERS:])
            for part in uploads[0]:
                found[f"A minute's upload, until {part}"] = statistics.median(each[part] for each in uploads)
            found["Choosing another segment"] = statistics.median(_choice(page, "Segment", n) for n in (1, 2, 3))
            driving.unfold(page, "The full attention maps")
            driving.settle(page)
            found["Choosing another layer"] = statistics.median(_choice(page, "Layer", n) for n in (1, 2, 3))
            driving.unfold(page, "The full attention maps")
            _upload(page, speech_file(home.parent / "long.wav", 3.5))
            far = (_choice(page, "Segment", n) for n in (8, 16))
            found["Choosing a far segment of a longer recording"] = statistics.mean(far)
        with ThreadPoolExecutor(_USERS) as pool:
            waits = pool.map(partial(_user, url, Barrier(_USERS)), files[:_USERS])
            found["Eight users at once, until their scores show"] = statistics.median(waits)
    env = {"PYTHONPATH": str(tree), "TCC_HOME": str(home)}
    found["tcc list runs"] = seconds(
        lambda: spawn("-m", "tcc_core.cli", "list", "runs", env=env, cwd=home).communicate(), 1
    )
    return found


def run(scratch: Path) -> None:
    files = [speech_file(scratch / f"minute-{n}.wav", 1, 150_000 * n) for n in range(_USERS + 4)]
    trees = {"earlier": _earlier_tree(scratch), "now": ROOT}
    rounds: dict[str, list[dict[str, float]]] = {name: [] for name in trees}
    for number in range(ROUNDS):
        for name, tree in trees.items():
            rounds[name].append(_round(tree, scratch / f"{name}-{number}", files))
    for work in rounds["now"][0]:
        earlier, now = (statistics.median(each[work] for each in rounds[name]) for name in trees)
        print(f"{work}: {EARLIER} {earlier:.2f} s, now {now:.2f} s, {now / earlier:.2f} of it")
