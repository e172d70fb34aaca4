import json
import os
import subprocess
import sys
import urllib.request

import pytest

import tcc_core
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
        spawn("-c", "from tcc_core.evaluation import runs; print(runs.paths()[0])", **installed)
        .communicate()[0]
        .startswith(str(site))
    )


@pytest.mark.skipif(os.name != "posix", reason="Elsewhere the server is a child process, which would outlive the test.")
def test_its_app_binds_to_loopback(installed):
    env = installed["env"] | {"STREAMLIT_SERVER_HEADLESS": "true", "PYTHONUNBUFFERED": "1"}
    app = spawn(installed["cwd"] / "site/bin/tcc", "app", "--port", port := free_port(), cwd=installed["cwd"], env=env)
    try:
        assert next(line for line in app.stdout if "URL" in line).split()[-1] == f"http://127.0.0.1:{port}"
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            f"http://127.0.0.1:{port}/Evaluation"
        ) as answer:
            assert answer.status == 200
    finally:
        app.kill()
        app.communicate()
