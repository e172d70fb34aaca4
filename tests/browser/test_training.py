"""From a table to a model of one's own, and on to every view of the evidence."""

import http.client
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tcc_core.evaluation.compare import compare_runs
from tcc_core.storage import run_store
from tests.browser.driving import choose, download, fill, follow, press, settle, tab, unfold, upload, visit
from tests.speech import make_clinic, voice, write
from tests.tools import tcc


def test_the_evaluation_page_opens_on_softmax_against_kernel(page, url):
    visit(page, url, "Evaluation")
    expected = compare_runs(
        *(run_store.load(f"acted-tcc-{kind}-taught-speaker-3-seeds") for kind in ("softmax", "kernel"))
    )
    expect(page.get_by_text(expected.verdict)).to_be_visible()
    expect(page.get_by_text("acted sadness")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(0)
    page.get_by_text("What these figures mean").scroll_into_view_if_needed()
    page.mouse.wheel(0, 400)
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    page.locator(".js-plotly-plot").first.hover()
    with page.expect_download() as started:
        page.locator(".modebar-btn").first.click()
    assert started.value.suggested_filename.endswith(".svg")
    page.locator(".js-plotly-plot").first.scroll_into_view_if_needed()
    cell = page.locator(".js-plotly-plot .barlayer .point").nth(3).bounding_box()
    page.mouse.click(cell["x"] + 5, cell["y"] + cell["height"] - 5)
    expect(page.get_by_text("truly “sad” and were called “sad”")).to_be_visible()
    choose(page, "Second run", "mfcc-logistic on acted, tested on a new site")
    page.reload()
    expect(page.get_by_text("minus that of mfcc-logistic")).to_be_visible()


@pytest.mark.slow
def test_every_view_and_the_report_stay_on_this_machine(page, url, tmp_path):
    expect(visit(page, url).get_by_text("They do not measure depression.")).to_be_visible()
    for name in ("Analyze", "Cohorts", "Study", "Train", "Evaluation"):
        expect(follow(page, name).get_by_role("heading", level=1)).to_have_text(name)
    views = {
        "All runs": "Tick a row",
        "New people or not": "Coin-toss labels",
        "Cost of attention": "the whole model scores",
        "The paper's experiments": "Published figures, not ours.",
        "One run": "How well it works.",
    }
    for view, words in views.items():
        tab(page, view)
        expect(page.get_by_text(words)).to_be_visible()
        expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
    page.get_by_label("Prevalence (%)", exact=True).fill("7")
    page.goto(write(tmp_path / "report.html", download(page, "Report")).as_uri())
    expect(page.get_by_text("At a prevalence of 7.0%")).to_be_visible()
    expect(page.locator(".js-plotly-plot .main-svg").first).to_be_visible()
    expect(page.get_by_role("heading", name="TRIPOD+AI")).to_be_visible()


def test_a_foreign_page_or_host_is_refused_without_a_lookup(page, url):
    visit(page, url)
    upgrade = {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "A" * 22 + "==",
    }
    foreign = {"Origin": "http://elsewhere.invalid"}
    for headers, status in (({"Origin": url}, 101), (foreign, 403), (foreign | {"Host": "elsewhere.invalid"}, 403)):
        connection = http.client.HTTPConnection(urlsplit(url).netloc)
        connection.request("GET", "/_stcore/stream", headers=upgrade | headers)
        assert connection.getresponse().status == status
        connection.close()


@pytest.mark.slow
def test_import_train_open_the_run_and_score(new_page, url, clinic, tmp_path):
    page = visit(new_page(), url, "Cohorts")
    fill(page, "Path of the folder or table", f'"{clinic}"')
    expect(page.get_by_text("The label is “PHQ-9 ≥ 10”")).to_be_visible()
    fill(page, "Name for the cohort", "mood")
    press(page, "Import")
    expect(page.get_by_role("heading", name="Characteristics by class")).to_be_visible()
    page.get_by_text("Listen", exact=True).click()
    expect(page.get_by_text("are kept as the participant's speech")).to_be_visible()

    follow(settle(page), "Train")
    expect(page.get_by_text("The smaller class has only 8 people")).to_be_visible()
    unfold(page, "More settings")
    fill(page, "Folds", 9)
    expect(page.get_by_text("needs at least 9 participants in each class")).to_be_visible()
    fill(page, "Folds", 1)
    fill(page, "Training steps", 2)
    fill(page, "Save the trained model as", "own")
    page.get_by_role("button", name="Start").click()
    page.get_by_role("button", name="Cancel").wait_for()
    expect(page.get_by_text("choose another name")).to_have_count(0)
    page.close()

    page = visit(new_page(), url, "Train")
    page.get_by_role("link", name="Open the results").wait_for()
    verdict = "of own-softmax (pretrained tcc-softmax) minus that of own-kernel (pretrained tcc-kernel)"
    expect(follow(page, "Evaluation").get_by_text(verdict)).to_be_visible()
    page.get_by_text("What these figures mean").scroll_into_view_if_needed()
    page.mouse.wheel(0, 400)
    confusion = page.locator(".js-plotly-plot").first
    confusion.locator(".annotation-text").first.wait_for()
    filled = [text[0] != "0" for text in confusion.locator(".annotation-text").all_text_contents()].index(True)
    confusion.locator(".barlayer .point").nth(filled).click(force=True)
    expect(page.get_by_text("Tick another row to hear it")).to_be_visible()
    expect(page.locator("audio")).to_have_count(1)

    follow(follow(page, "Train"), "Score a recording with both")
    upload(page, write(tmp_path / "new.wav", voice(99)))
    expect(page.get_by_text("Overall score by own-kernel")).to_be_visible()
    expect(page.get_by_text("acted")).to_have_count(0)

    follow(page, "Cohorts").get_by_text("Remove", exact=True).click()
    choose(settle(page), "What to erase", "The whole cohort")
    for name in ("own-kernel", "own-softmax"):
        page.get_by_text(f"Delete checkpoint {name}").click()
        settle(page)
    page.get_by_text("I understand").click()
    press(settle(page), "Erase cohort mood")
    expect(page.get_by_text("Erased cohort mood")).to_be_visible()
    expect(page.get_by_text("Their data stays in run mood-tcc-kernel-speaker")).to_be_visible()
    assert tcc("list", "cohorts", "--json").json == []
    assert all(card["bundled"] for card in tcc("list", "checkpoints", "--json").json)


@pytest.mark.slow
def test_names_and_labels_stay_text(page, url, tmp_path):
    nasty = "![x](http://127.0.0.1:9/x) <img src=x> **b** :red[r] :smile: $a$ www.x.invalid"
    table = make_clinic(tmp_path, people=8, seconds=5)
    rows = [f"audio/P{n:03}.wav,{nasty} {n},{nasty if n % 2 else 'no'},{nasty}" for n in range(1, 10)]
    table.write_text("\n".join(["path,participant,label,site", *rows]))
    tcc("import", table, "--name", "odd", "--positive", nasty)
    run = tcc("train", "odd", "--model", "mfcc-logistic", "--folds", 2, "--save", "odd", "--json").json["run"]
    for name in ("Cohorts", "Analyze?checkpoint=odd", f"Evaluation?run={run}"):
        visit(page, url, name)
        if name.startswith("Analyze"):
            upload(page, write(tmp_path / "**a** <img src=x>.wav", voice(1, 5)))
        main = page.get_by_test_id("stMain")
        assert main.inner_text().replace("\u2060", "").count(nasty) >= 2
        expect(main.locator("img, .katex, a[href*='invalid'], a[href*=':9/']")).to_have_count(0)
    press(page, "Delete")
    press(page, "Delete this run")
    expect(page.get_by_text("The run was deleted.")).to_be_visible()
    assert run not in [path.name for path in run_store.own_paths()]
