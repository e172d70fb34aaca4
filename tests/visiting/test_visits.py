"""A visit through the screens' own addresses."""

import errno
import io
import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from starlette.testclient import TestClient

import tcc_core
from tcc_core.audio import sources
from tcc_core.audio.recording import load_recording
from tcc_core.cohorts import planning
from tcc_core.cohorts.known_scales import KNOWN
from tcc_core.screens import staff, uploads
from tcc_core.screens.serving import application
from tcc_core.storage import cohort_store
from tcc_core.visiting import forms
from tests.speech import write
from tests.tools import tcc
from tests.visiting import made
from tests.visiting.made import MICROPHONE, PIN, SUPPORT, TODAY, Tab


def at_the_reading(participant="P1"):
    tab = Tab().hand_over(participant, is_new=True)
    tab.press("agree")
    tab.press("skip")
    return tab


def test_only_the_accepted_take_is_stored_and_it_is_stored_exactly(home):
    made.start()
    tab = Tab().hand_over("P1", is_new=True)
    tab.press("agree")
    tab.record(made.check_sound())
    assert "too quiet" in tab.judge(made.speech() / 100)
    assert not list(home.glob("recordings/*/*")) + list(home.glob("cache/*"))
    sent = tab.send(sound := made.speech())
    mark = tab.mark
    for _ in range(2):
        tab.press("keep", **sent, mark=mark)
    cohort = cohort_store.load("c")
    ((file,),), (path,) = [visit.files for visit in cohort.visits], home.glob("recordings/*/*")
    assert (path, file.task, cohort.visits[0].date) == (sources.location(cohort, file), "reading", TODAY)
    assert np.array_equal(soundfile.read(io.BytesIO(path.read_bytes()), dtype="float32")[0], sound)
    assert file.stats == load_recording(cohort, file).stats()
    assert file.device.items() >= MICROPHONE.items()
    assert file.device["room_db"] == pytest.approx(20 * np.log10(2e-4), abs=1)


def test_a_take_that_cannot_be_used_or_is_not_whole_is_not_kept():
    made.start()
    tab = at_the_reading()
    tab.record(made.held_vowel())
    sent = tab.send(made.speech())
    assert tab.press("keep", **sent | {"samples": sent["samples"] + 1}) == {"resend": True}
    uploads.drop(tab.token)
    assert tab.press("keep", **sent) == {"resend": True}
    assert made.stored("P1").files == []


def test_declining_stores_only_that_and_can_be_erased(home):
    made.start()
    tab = Tab().hand_over("Typo17", is_new=True)
    tab.hand_back()
    assert "Typo17" not in cohort_store.path_of("c").read_text()
    tab.hand_over("Zed99", is_new=True).press("decline")
    for action in ("answer", "skip", "back", "begin"):
        assert "html" in tab.press(action, option=0, rate_hz=16000)
    tab.hand_back()
    cohort = cohort_store.load("c")
    ((consent,),) = [sitting.consents for sitting in cohort.sittings]
    assert (cohort.visits, cohort.sittings[0].microphone, consent.is_given, consent.version) == ([], None, False, "1.0")
    assert tcc("history", "c", "--participant", "Zed99", "--json").json[0]["new"] == "declined, version 1.0"
    tcc("remove", "c", "--participant", "Zed99", "--yes")
    assert "Zed99" not in cohort_store.path_of("c").read_text()
    assert "was erased" in tab.propose("Zed99", is_new=True).text


@pytest.mark.parametrize("seed", range(12))
def test_any_run_of_slips_leaves_what_a_plain_model_has(seed):
    """Requests arrive twice, the participant goes back and stops, and the nurse hands the screen over again."""
    made.start(tasks=[])
    rng, tab = random.Random(seed), Tab().hand_over("P1", is_new=True)
    tab.press("agree")
    given, skipped, sealed, has_told = {}, set(), set(), False
    for _ in range(30):
        offered = [button["value"] for button in tab.page.select("form.visit button")]
        action = rng.choice(offered + ["answer"] * 5 * ("answer" in offered) + ["show", "again"])
        if action == "again":
            tab.hand_back()
            assert ("They answered" in tab.text) == has_told
            while "I have seen this" in tab.text:
                tab.desk("acknowledge")
            has_told = False
            if len(given) == 9:
                break
            skipped = set() if cohort_store.load("c").sittings[0].finished_at else skipped
            tab.hand_over("P1")
            sealed = set(given)
            continue
        number = int(tab.heading[-2]) if "answer" in offered else None
        assert number not in sealed
        option, mark = rng.randrange(4) if action == "answer" else None, tab.mark
        for _ in range(rng.choice([1, 2])):
            tab.press(action, option=option, mark=mark)
        if action == "answer":
            given[number] = option
            assert (tab.page.select_one("h1 + *").get_text() == SUPPORT) == (number == 9 and option > 0)
            has_told |= number == 9 and option > 0
        elif action == "skip":
            given.pop(number, None)
            skipped.add(number)
        visit = made.stored("P1")
        assert visit.items.get("PHQ-9", [None] * 9) == [given.get(number) for number in range(1, 10)]
        if len(given) == 9:
            assert (visit.scores, visit.prorated) == ({"PHQ-9": sum(given.values())}, [])
        elif len(given) == 8 and len(skipped | given.keys()) == 9:
            assert visit.scores == {"PHQ-9": pytest.approx(sum(given.values()) * 9 / 8, abs=0.006)}
        elif len(given) < 8:
            assert visit.scores == {}


def test_an_answer_about_self_harm_reaches_the_nurse_in_the_room():
    made.start(tasks=[])
    tab = Tab().hand_over("P1", is_new=True)
    tab.press("agree")
    tab.answer(*[0] * 8).press("stop", option=2)
    assert tab.heading == "Please read this"
    for action in ("go-on", "go-on", "back"):
        tab.press(action)
    tab.answer(0)
    other_room = Tab()
    other_room.desk("acknowledge")
    assert "Everyone" in other_room.text
    tab.hand_back()
    made.change(support="")
    tab.desk()
    assert ("They answered “Often” to item 9" in tab.text, "Everyone" in tab.text) == (True, False)
    tab.desk("acknowledge")
    assert "there is no message to show" in tab.text
    assert "there is no message to show" in tcc("collect", "c", status=1).err


def test_a_participant_sees_nothing_of_anyone_and_cannot_reach_the_desk(monkeypatch):
    made.start(tasks=[])
    tab = Tab().whole_visit("Other77")
    old_pass, first_token = tab.staff, tab.token
    tab.hand_over("Self88", is_new=True)
    seen = [str(tab.press(action, option=1)) for action in ("show", "agree", *["answer"] * 9, "go-on")]
    seen += [str(tab.desk(token=token)) for token in (old_pass, tab.token, "")]
    seen += [str(tab.desk("choose-pin", pin="1111", again="1111")), str(tab.press(token=first_token))]
    assert not [text for text in seen if "Other77" in text or "Self88" in text or "PHQ" in text]
    monkeypatch.setattr(staff, "_failures", {"c": []})
    assert [tab.press("hand-back", pin=pin) for pin in [*"01234", PIN]] == [{"problem": "wrong_pin"}] * 6


def test_foreign_pages_and_oversized_sound_are_refused():
    made.start()
    tab = at_the_reading()
    assert TestClient(application("c"), base_url="http://rebound.example").get("/").status_code == 400
    assert tab.client.post("/desk", content="{}", headers={"Content-Type": "text/plain"}).status_code == 415
    name = {"X-Upload": tab.press("begin", rate_hz=8000)["upload"]}
    assert tab.client.put("/sound/0", content=bytes(2**22), headers=name).status_code == 413
    assert tab.client.put(f"/sound/{8000 * 125}", content=bytes(4), headers=name).status_code == 400


def test_users_text_stays_text():
    made.start(consent="<img src=x>", tasks=[])
    tab = Tab().propose("<i>P1</i>", is_new=True)
    assert not tab.page.select("i") + tab.hand_over().page.select("img")
    assert "<img src=x>" in tab.text


def test_two_rooms_collect_at_once_and_one_visit_is_on_one_screen():
    made.start(tasks=["reading"])
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda n: Tab().whole_visit(f"P{n}", answers=[n] * 8 + [0]), range(4)))
    visits = cohort_store.load("c").visits
    assert [(visit.scores["PHQ-9"], len(visit.files)) for visit in visits] == [(8 * n, 1) for n in range(4)]
    first, second = Tab().propose("P9", is_new=True), Tab().propose("p-09", is_new=True)
    first.hand_over().press("agree")
    assert "visit" not in second.desk("hand-over", **second.chosen)
    assert "P9 is enrolled already" in second.text
    assert "open on another screen" in second.propose("P9").text
    second.hand_over()
    first.press("skip")
    assert ("cannot go on here" in first.heading, "test of the microphone" in second.heading) == (True, True)


def test_a_full_disk_is_told_before_anyone_speaks_and_a_failed_write_loses_nothing(monkeypatch, home):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    made.start()
    tab = at_the_reading()
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6))
        assert "The disk is too full" in Tab().propose("P2", is_new=True).text
        assert tab.press("begin", rate_hz=48000) == {"problem": "not_stored"}
    sent = tab.send(made.speech())
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert tab.press("keep", **sent) == {"problem": "not_stored"}
    tab.press("keep", **sent)
    assert len(made.stored("P1").files) == len(list(home.glob("recordings/*/*"))) == 1
    tab.answer(None, *[0] * 8)
    monkeypatch.setattr(os, "fsync", full)
    assert tab.press("answer", option=3, self_harm="Always") == {"problem": "not_stored"}
    assert "An answer about self-harm could not be stored. They answered “Always”" in tab.hand_back()


def test_another_microphone_is_pointed_out():
    made.start(tasks=["reading"], questionnaires=[])
    tab = Tab().whole_visit("P1", answers=[])
    made.corrected("P1", date=made.days_ago(28))
    assert "anyway" not in tab.propose("P1", "week 4").text
    headset = MICROPHONE | {"label": "Headset", "automatic_gain": True}
    doubts = Tab(microphone=headset).propose("P1", "week 4").text
    assert ("would not switch off automatic gain" in doubts, "at baseline it was “Desk" in doubts) == (True, True)
    tab.hand_over().press("agree")
    tab.press("skip")
    tab.microphone = headset
    assert "The microphone has changed" in tab.judge(made.speech())
    tab.press("keep", **tab.sound)
    tab.hand_back()
    assert "changed during the visit, to “Headset”" in tab.text
    assert made.stored("P1", "week 4").files[0].device["automatic_gain"] is True


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_sitting_follows_corrections_a_pack_and_an_erasure(home, tmp_path):
    made.start(tasks=["reading"])
    tab = Tab().whole_visit("Wrong1").whole_visit("P2")
    made.corrected("Wrong1", new_participant="Right1")
    assert "has done all of baseline" in tab.propose("Right1").text
    made.corrected("Right1", file=made.stored("Right1").files[0].name, exclusion="A cough")
    assert "To do: reading." in tab.propose("Right1").text
    tab.hand_over().press("skip")
    tab.record(made.speech())
    assert (tab.heading[:12], len(made.stored("Right1").files_in_use)) == ("That was all", 1)
    made.corrected("P2", scores={"PHQ-9": 9})
    assert (made.stored("P2").corrected, made.stored("Right1").corrected) == (["PHQ-9"], [])
    tcc_core.unpack(tcc_core.pack("c", tmp_path / "all.zip"), name="copy")
    tcc_core.unpack(tcc_core.pack("c", tmp_path / "coded.zip", deidentify=True), name="coded")
    assert (cohort_store.load("copy").sittings, cohort_store.load("coded").sittings) == (
        cohort_store.load("c").sittings,
        [],
    )
    tcc("remove", "c", "--participant", "Right1", "--yes")
    stored = cohort_store.path_of("c").read_text()
    assert ("Right1" in stored, "Wrong1" in stored, len(list(home.glob("recordings/c/*")))) == (False, False, 1)
    assert "cannot go on here" in tab.press()["html"]
    tcc("remove", "c", "--yes")
    assert not list(home.glob("keys/c.*"))


def test_an_answer_about_self_harm_outlasts_a_changed_step_and_none_is_pointed_out():
    text = made.form_text() + "\n99 = Rather not say\nEver?\n1 = Yes\n0 = No"
    made.start(tasks=[], questionnaires=[form := forms.read_form(KNOWN["PHQ-9"], text, self_harm=[10])])
    tab = Tab().hand_over("P1", is_new=True)
    tab.press("agree")
    tab.answer(*[0] * 8, 4)
    made.change(questionnaires=[form.but(introduction="Reworded")])
    tab.press("answer", option=0, self_harm="Yes")
    assert tab.heading == "Please read this"
    tab.press("go-on")
    other = Tab()
    assert "They chose “Yes”" in other.text
    other.desk("acknowledge")
    assert "They gave no answer to item 9" in other.text
    assert other.hand_over("P1").answer(0).heading == "Please read this"
    tab.press("answer", option=0, self_harm="Yes")
    assert (SUPPORT in tab.text, "They answered “Yes”" in tab.hand_back()) == (True, True)


def test_someone_who_declined_is_neither_doubled_nor_erased_with_another(tmp_path):
    made.start(tasks=[])
    tab = Tab().whole_visit("P13")
    made.corrected("P13", new_participant="P12")
    tab.hand_over("P13", is_new=True).press("decline")
    tcc("remove", "c", "--participant", "P12", "--yes")
    assert [sitting.participant for sitting in cohort_store.load("c").sittings] == ["P13"]
    sheet = write(tmp_path / "t.csv", "id,visit,madrs\nP013,baseline,3")
    assert "Is P013 the cohort's participant P13?" in tcc("import", sheet, "--name", "c", "--add", status=1).err


def test_a_phone_number_keeps_its_order_in_any_direction():
    made.start(language="ar", consent="اتصل على +44 (0)20 7946-0000 أو 116 123 خلال 2-3 أيام <b>")
    page = Tab().hand_over("P1", is_new=True).page
    assert [each.get_text() for each in page.select("bdi[dir=ltr], b")] == ["+44 (0)20 7946-0000", "116 123"]


def test_a_papers_list_of_changes_has_no_consent_and_no_notice():
    made.start(tasks=[])
    Tab().whole_visit("P1", answers=[1] * 9).desk("acknowledge")
    cohort = cohort_store.load("c")
    assert [entry.new for entry in cohort.history if entry.field == "answer about self-harm"] == ["acknowledged"]
    changes = " ".join(planning._changes_in_words(cohort, cohort.history))
    assert ("PHQ-9" in changes, "consent" in changes, "self-harm" in changes) == (True, False, False)
