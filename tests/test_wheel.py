import json
import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

import tcc_core
from tests.browser import driving
from tests.speech import ROOT, SAMPLES
from tests.tools import free_port, spawn


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A wheel built from the source archive, installed by itself beside this environment's libraries."""
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder / "dist", ROOT],
        check=True,
        capture_output=True,
    )
    (wheel,) = (folder / "dist").glob("*.whl")
    install = ["-m", "pip", "install", "--no-deps", "--no-index", "--no-compile", "--target", folder / "site", wheel]
    subprocess.run([sys.executable, *install], check=True, capture_output=True)
    return {"cwd": folder, "env": {"PYTHONPATH": str(folder / "site")}}


def test_it_scores_outside_the_checkout(installed):
    site = installed["cwd"] / "site"
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"bin", "tcc_core", "tcc_ui"}
    out, err = spawn(
        site / "bin/tcc", "score", site / "tcc_core/bundled/assets/samples/synthetic-man.flac", "--json", **installed
    ).communicate()
    assert json.loads(out)[0]["score"] == pytest.approx(tcc_core.score(SAMPLES / "synthetic-man.flac").score), err
    assert (
        spawn("-c", "from tcc_core.storage import run_store; print(run_store.paths()[0])", **installed)
        .communicate()[0]
        .startswith(str(site))
    )


@pytest.mark.skipif(os.name != "posix", reason="Elsewhere the server is a child process, which would outlive the test.")
@pytest.mark.slow
def test_its_app_binds_to_loopback_and_draws_its_pages(installed):
    driving.require_browser()
    env = installed["env"] | {"STREAMLIT_SERVER_HEADLESS": "true", "PYTHONUNBUFFERED": "1"}
    app = spawn(installed["cwd"] / "site/bin/tcc", "app", "--port", port := free_port(), cwd=installed["cwd"], env=env)
    try:
        url = next(line for line in app.stdout if "URL" in line).split()[-1]
        assert url == f"http://127.0.0.1:{port}"
        with driving.chromium() as browser:
            page = driving.visit(browser.new_page(), url, "Evaluation")
            expect(page.get_by_text("We cannot tell them apart")).to_be_visible()
            driving.tab(driving.visit(page, url, "Analyze"), "Sample")
            page.get_by_role("button", name="Synthetic woman").click()
            expect(page.get_by_text("More like")).to_be_visible()
            expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
    finally:
        app.kill()
        app.wait()
        app.stdout.close()  # reading to the end would wait for Praat's idle workers
        app.stderr.close()
