"""Working a visit's screens as a nurse and a participant do."""

import contextlib
import os
import re
import shutil
import subprocess

import pytest
import soxr
from playwright.sync_api import expect

from tests.browser.driving import PATIENCE_MS, is_listening
from tests.speech import RATE, ROOT, wav, write
from tests.tools import free_port, spawn, until
from tests.visiting.made import PIN

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
HOST, LOGIN = "collect.example.org", {"username": "nurse", "password": "secret"}


def press(page, name):
    """By the keyboard, which is never taken for a double click."""
    idle(page).get_by_role("button", name=name, exact=isinstance(name, str)).first.press("Enter")
    return idle(page)


def idle(page):
    page.set_default_timeout(PATIENCE_MS)
    expect(page.locator("[aria-busy=true]:has(.visit, .desk)")).to_have_count(0)
    return page


def heading(page):
    return page.locator(".visit h1")


def hand_over(page):
    page.get_by_role("button", name=re.compile("^Hand over")).press("Enter")
    heading(page).wait_for()
    return idle(page)


def enrol(page, participant):
    page.get_by_label("Study id").fill(participant)
    return hand_over(press(page, "Enrol"))


def unlock(page, url):
    idle(page).goto(url)
    page.get_by_label("Staff PIN").fill(PIN)
    return press(page, "Open the list")


def hand_back(page, pin=PIN):
    if not page.locator(".staff input").is_visible():
        page.locator(".staff summary").click()
    page.locator(".staff input").fill(pin)
    page.keyboard.press("Enter")


def speak(microphone, samples):
    """Chromium reads the file anew each time that its fake microphone is opened."""
    write(microphone, wav(soxr.resample(samples, RATE, 44100), 44100))


def wait_until_recorded(page, seconds):
    expect(page.locator(".clock")).to_have_text(re.compile(rf"0:(0[{seconds}-9]|[1-5]\d)"))


def record(page, seconds, start="Start recording"):
    wait_until_recorded(press(page, start), seconds)
    return press(page, "I have finished").locator(".said")


def answer(page, *texts):
    for text in texts:
        idle(page).get_by_role("radio", name=text).check()
        press(page, "Next")


@contextlib.contextmanager
def serving(cohort, port, *flags, **env):
    process = spawn("-m", "tcc_core.cli", "collect", cohort, "--port", port, *flags, env=env)
    try:
        line = process.stderr.readline()
        assert f"http://127.0.0.1:{port}" in line, line + process.stderr.read()
        yield process
    finally:
        process.kill()
        assert "Traceback" not in process.communicate()[1]


@contextlib.contextmanager
def proxy(folder, behind):
    """nginx, set up as the manual has it, with a certificate and a login of its own."""
    if not NGINX:
        (pytest.fail if os.environ.get("TCC_REQUIRE_BROWSER") else pytest.skip)("This test needs nginx.")
    port = free_port()
    (server,) = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/privacy.md").read_text("utf-8"), re.DOTALL)
    changes = {"443": f"127.0.0.1:{port}", "tcc.example.org": HOST, "/etc/tcc": str(folder), "8501": str(behind)}
    server = re.sub("|".join(changes), lambda found: changes[found[0]], server)
    scratch = "".join(
        f"{kind}_temp_path {folder}/{kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    top = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    write(folder / "nginx.conf", f"{top} http {{ access_log off; {scratch} {server} }}")
    write(folder / "users", "{username}:{{PLAIN}}{password}\n".format(**LOGIN))
    certificate = f"req -x509 -newkey rsa:2048 -nodes -subj /CN={HOST} -keyout key.pem -out certificate.pem"
    subprocess.run(["openssl", *certificate.split()], cwd=folder, check=True, capture_output=True)
    process = subprocess.Popen([NGINX, "-e", folder / "error.log", "-c", folder / "nginx.conf"])
    try:
        until(lambda: is_listening(port) or process.poll())
        assert process.poll() is None, (folder / "error.log").read_text()
        yield port
    finally:
        process.kill()
        process.wait()
