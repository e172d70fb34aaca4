"""Starting the app and Chromium, and working a page as a person does."""

import contextlib
import os
import re
import shutil
import socket
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.speech import ROOT
from tests.tools import free_port, spawn, until

BROWSER = os.environ.get("TCC_BROWSER") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
PATIENCE_MS = int(os.environ.get("TCC_PATIENCE_MS", 180_000))
expect.set_options(timeout=PATIENCE_MS)


_NOTE_CLICKS = """() => {
    window.noteClick ??= (event) => { window.lastClick = event; };
    window.addEventListener("click", window.noteClick, true);
}"""
_IS_NO_DOUBLE_CLICK = """(button) => {
    const last = window.lastClick, box = button.getBoundingClientRect();
    return !last || performance.now() - last.timeStamp > 900
        || Math.hypot(box.x + box.width / 2 - last.clientX, box.y + box.height / 2 - last.clientY) > 20;
}"""


def require_browser():
    if not BROWSER:
        stop = pytest.fail if os.environ.get("TCC_REQUIRE_BROWSER") else pytest.skip
        stop("The browser tests need Chromium: install it, or name one in TCC_BROWSER.")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def server(home, *flags, tree=ROOT):
    """`tree` holds the code to run."""
    port = free_port()
    env = {"TCC_HOME": str(home), "TCC_LOOPBACK_ONLY": "1", "PYTHONPATH": str(tree)}
    with open(home.parent / "server.log", "a") as log:
        process = spawn(
            "-m",
            "tests.browser.server",
            f"--server.port={port}",
            "--server.headless=true",
            *flags,
            env=env,
            stdout=log,
            stderr=log,
            cwd=home.parent,
        )
    try:
        until(lambda: is_listening(port))
        yield f"http://127.0.0.1:{port}", process
    finally:
        process.kill()
        process.wait()


@contextlib.contextmanager
def chromium(microphone=None, host=None):
    """`host` is a name that leads to loopback."""
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    flags += [f"--host-resolver-rules={f'MAP {host} 127.0.0.1, ' if host else ''}MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    flags += ["--no-proxy-server"]
    if microphone:
        flags += [
            "--use-fake-device-for-media-stream",
            "--use-fake-ui-for-media-stream",
            f"--use-file-for-fake-audio-capture={microphone}",
        ]
        flags += ["--allow-loopback-in-peer-connection", "--disable-features=WebRtcHideLocalIpsWithMdns"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=flags)


def settle(page):
    """Until the script has ended, and no other run follows it."""
    page.evaluate("window.calmSince = 0")
    page.evaluate(_NOTE_CLICKS)
    page.wait_for_function(
        """() => {
            const calm = document.querySelector('[data-test-script-state=notRunning]') && document.querySelector('h1')
                && !document.querySelector('[data-testid=stSkeleton], [data-stale=true]');
            window.calmSince = calm ? window.calmSince || Date.now() : 0;
            return calm && Date.now() - window.calmSince > 300;
        }""",
        polling=50,
    )
    return page


def visit(page, url, name=""):
    page.set_default_timeout(PATIENCE_MS)
    page.goto(f"{url}/{name}")
    return settle(page)


def tab(page, name):
    page.get_by_role("tab", name=name).click()
    settle(page)


def press(page, name):
    """A test can click one spot again sooner than a person, and the page would take that for a double click."""
    button = page.get_by_role("button", name=re.compile(f"{re.escape(name)}$")).first
    button.hover()
    until(lambda: button.evaluate(_IS_NO_DOUBLE_CLICK))
    button.click()
    settle(page)


def unfold(page, name):
    page.locator("summary", has_text=name).click()
    page.wait_for_timeout(700)  # while it slides open, the page scrolls, which closes any list of options


def fill(page, label, text):
    box = page.locator(f'input[aria-label^="{label}"]')
    box.fill(str(text))
    box.blur()
    settle(page)


def choose(page, label, option):
    box = page.locator("[data-testid=stSelectbox]", has=page.locator("label").get_by_text(label, exact=True)).first
    box.locator("input").click()
    box.locator("input").fill(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)


def add_choice(page, label, option):
    box = page.locator("[data-testid=stMultiSelect]", has=page.locator("label").get_by_text(label, exact=True)).first
    box.locator("input").click()
    box.locator("input").fill(option)
    page.get_by_role("option", name=option, exact=True).click()
    settle(page).keyboard.press("Escape")


def upload(page, *paths, wait=True):
    if not page.get_by_text("One or many recordings").is_visible():
        tab(page, "Upload")
    page.locator("input[type=file]").first.set_input_files(paths)
    if wait:
        expect(page.get_by_role("combobox", name="Recording")).to_have_value(Path(paths[0]).name)
        settle(page)


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).first.click()
    return Path(started.value.path()).read_bytes()


def edit_cell(page, row, x, text):
    """The grid is a canvas, so its cells are found by their place."""
    canvas = page.get_by_test_id("stDataFrame").first.locator(".dvn-scroller")
    canvas.dblclick(position={"x": x, "y": 35 * (row + 1) + 18}, delay=50)
    page.locator("#portal textarea").fill(text)
    page.keyboard.press("Enter")
    settle(page)


def follow(page, link):
    page.get_by_role("link", name=link).first.click()
    return settle(page)
