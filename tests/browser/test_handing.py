import io

import pandas as pd
from playwright.sync_api import expect

from tcc_core.storage import cohort_store
from tests.browser.driving import download, fill, press, settle, tab, unfold, visit
from tests.handing import made
from tests.speech import write


def entries(name, action):
    return [each.new for each in cohort_store.load(name).history if each.action == action]


def part(page, url, cohort, name):
    visit(page, url, f"Cohorts?cohort={cohort}").get_by_role("radio", name=name).click()
    return settle(page)


def test_identifiers_are_left_out_and_each_download_is_entered_once(page, url, tmp_path):
    made.trial(tmp_path)
    part(page, url, "trial", "Measures and export")
    expect(page.get_by_text("These columns may identify people: full_name, email, dob.")).to_be_visible()
    page.get_by_text("Leave out “email”").click()
    arrived = []
    settle(page).on("download", lambda each: arrived.append(each))
    with page.expect_download():
        page.get_by_role("button", name="CSV").first.dblclick(delay=60)
    page.get_by_text("De-identify").click()
    expect(page.get_by_text("its voiceprints identify a person")).to_be_visible()
    settle(page)
    assert (len(arrived), entries("trial", "export")) == (1, ["CSV: 9 rows, 6 of 7 own columns"])
    assert {"email", "dob"} & set(pd.read_csv(arrived[0].path())) == {"dob"}

    workbook = download(page, "Both, as xlsx")
    assert b"ZQ50" not in made.all_bytes(workbook)
    unfold(settle(page), "The key to the codes")
    with page.expect_download() as started:
        page.get_by_role("button", name="The key").last.click()
    key = pd.read_csv(started.value.path())
    assert set(key.code) == set(pd.read_excel(io.BytesIO(workbook)).participant)
    assert (sorted(key.participant), len(entries("trial", "export"))) == (list(made.NAMES), 3)


def test_packing_and_unpacking(page, url, tmp_path):
    made.trial(tmp_path / "source", "moving")
    press(part(page, url, "moving", "Pack or back up"), "Pack")
    expect(page.get_by_text("Give the whole path of a folder")).to_be_visible()
    page.locator('input[aria-label^="Folder to write"]').fill(str(tmp_path))
    page.get_by_role("button", name="Pack").last.dblclick(delay=60)
    expect(page.get_by_text("Only you can read it.")).to_be_visible()
    settle(page)
    assert ([path.name for path in tmp_path.glob("*.zip")], len(entries("moving", "pack"))) == (["moving.zip"], 1)

    page.get_by_text("With the audio", exact=True).click()
    expect(page.get_by_text("was packed with other choices than those above")).to_be_visible()
    settle(page)

    tab(page, "Unpack a study")
    fill(page, "The packed study", write(tmp_path / "cut.zip", (tmp_path / "moving.zip").read_bytes()[:900]))
    expect(page.get_by_text("cut.zip is damaged or incomplete")).to_be_visible()
    fill(page, "The packed study", tmp_path / "moving.zip")
    expect(page.get_by_text("A cohort named moving exists already")).to_be_visible()
    page.locator('input[aria-label="Its name here"]').fill("moved")
    page.get_by_role("button", name="Unpack").last.dblclick(delay=60)
    expect(page.get_by_text("Unpacked cohort moved")).to_be_visible()
    press(settle(page), "Open it")
    expect(page.get_by_role("combobox", name="Cohort")).to_have_value("moved")
    assert cohort_store.load("moved").participants == list(made.NAMES)
