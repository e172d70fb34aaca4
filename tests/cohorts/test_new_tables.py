"""Ordinary slips in a study that grows by new tables, exports and copies of its folder."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

from tcc_core.cohorts import editing, erase, history, undoing
from tcc_core.records.importing import Correction
from tcc_core.storage import cohort_store
from tests.cohorts.study_model import digest, sound
from tests.speech import voice, wav, write
from tests.tools import tcc

H = "participant,visit,phq9,sex;"
R = "007,baseline,4,f;031,baseline,9,m;032,baseline,21,f"
P = "path,participant,visit,phq9;"


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    (tmp_path / "clinic").mkdir()
    monkeypatch.chdir(tmp_path / "clinic")


def at(name):
    return Path.cwd() / name


def sounds(**files):
    for name, number in files.items():
        write(at(f"{name.lstrip('_')}.wav"), sound(number))


def sheet(text, name="t.csv"):
    return write(at(name), text.replace(";", "\n") + "\n")


def first(*words):
    tcc("import", "--name", "c", *words)


def base():
    sounds(_007_baseline=1, _031_baseline=2, _032_baseline=3)
    first(sheet(H + R))


def add(*words):
    return tcc("import", "--name", "c", "--add", "--json", *words).json


def add_unless_asked(*words):
    if not any(each["needs_answer"] for each in add(*words, "--dry-run")["conflicts"]):
        add(*words)


def correct(participant, visit="baseline", **changes):
    editing.correct("c", [Correction(participant=participant, visit=visit, **changes)])


def undo_last():
    undoing.undo("c", max(undoing.undoable(cohort_store.load("c"))))


def held():
    known = {digest(number): number for number in range(1, 10)}
    return {
        " ".join(visit.id): (visit.scores.get("PHQ-9"), sorted(known.get(file.sha256, 0) for file in visit.files))
        for visit in cohort_store.load("c").visits
    }


def reasons():
    return " | ".join(f"{each.item}: {each.reason}" for each in cohort_store.load("c").excluded)


def test_the_real_032_in_a_table_of_new_rows_does_not_land_on_023():
    base()
    correct("032", new_participant="023")
    at("032_baseline.wav").rename("023_baseline.wav")
    sounds(_032_baseline=5)
    add_unless_asked(sheet(H + "032,baseline,5,f", "week3.csv"))
    assert held()["023 baseline"] == (21, [3])


def test_the_real_week_6_does_not_land_on_the_visit_that_was_corrected_to_baseline():
    sounds(P1_week6=1, P2_week6=2)
    first(sheet("participant,visit,phq9;P1,week6,4;P2,week6,9"))
    correct("P1", "week6", new_visit="baseline")
    at("P1_week6.wav").rename("P1_baseline.wav")
    sounds(P1_week6=3)
    add_unless_asked(sheet("participant,visit,phq9;P1,week6,17", "week6.csv"))
    assert held()["P1 baseline"] == (4, [1])


@pytest.mark.parametrize("cut", ["turns", "channel"])
def test_an_erased_interview_stays_out_when_ids_are_recoded(cut):
    rows = "a.wav,S3,baseline,4;b.wav,S4,baseline,14"
    if cut == "turns":
        sounds(a=1, b=2)
        write(at("a.txt"), "0\t1\tDr\n1\t5\tPt\n")
        write(at("b.txt"), "0\t4\tPt\n4\t5\tDr\n")
        first(sheet(P + rows), "--speaker", "Pt")
    else:
        for name, seed in (("a", 1), ("b", 3)):
            write(at(f"{name}.wav"), wav(np.stack([voice(seed, 5), voice(seed + 1, 5)], 1)))
        first(sheet(P + rows), "--channel", 1)
    erase.erase("c", "S3")
    add_unless_asked(sheet(P + rows.replace("S3", "S30").replace("S4", "S40")))
    assert "S30 baseline" not in held()


def test_a_recoded_erased_person_stays_out_once_their_audio_is_deleted():
    base()
    erase.erase("c", "032")
    at("032_baseline.wav").rename("S32_baseline.wav")
    add(sheet(H + R.replace("032", "S32")))
    assert "S32 baseline" not in held()
    at("S32_baseline.wav").unlink()
    add_unless_asked()
    assert "S32 baseline" not in held()


def test_a_path_that_is_fixed_in_the_next_export_is_asked_about():
    sounds(a=1, b=2, c=3)
    first(sheet(P + "a.wav,P1,baseline,4;b.wav,P2,baseline,9", "export1.csv"))
    add_unless_asked(sheet(P + "c.wav,P1,baseline,4;b.wav,P2,baseline,9", "export2.csv"))
    assert held()["P1 baseline"][1] != [1, 3]


def test_a_file_that_is_overwritten_in_a_copy_of_the_folder_is_not_joined_to_the_old(tmp_path):
    base()
    copy = shutil.copytree(tmp_path / "clinic", tmp_path / "week2")
    write(copy / "031_baseline.wav", sound(6))
    add_unless_asked(copy / "t.csv")
    assert held()["031 baseline"][1] != [2, 6]


def test_another_table_with_another_day_is_asked_about():
    sounds(a=1, b=2, c=3, d=4)
    head = "path,participant,visit,date,phq9;"
    first(sheet(head + "a.wav,P1,followup,2026-01-05,4;c.wav,P2,followup,2026-01-05,4", "january.csv"))
    add_unless_asked(sheet(head + "b.wav,P1,followup,2026-03-05,19;d.wav,P3,followup,2026-03-05,19", "march.csv"))
    assert held()["P1 followup"] == (4, [1])


def test_a_second_round_without_a_visit_column_is_asked_about():
    sounds(a=1, b=2, d=4, e=5)
    first(sheet("path,participant,phq9;a.wav,P1,4;b.wav,P2,9"))
    add_unless_asked(sheet("path,participant,phq9;d.wav,P1,14;e.wav,P2,19", "week6.csv"))
    assert held()["P1 1"] == (4, [1])


def test_undo_does_not_restore_a_value_that_the_source_has_since_fixed():
    base()
    correct("032", scores={"PHQ-9": 12})
    add(sheet(H + R.replace("21", "15")), "--prefer", "cohort")
    undo_last()
    add_unless_asked()
    assert held()["032 baseline"][0] == 15


def test_undoing_an_id_does_not_split_a_person_for_good():
    base()
    correct("032", new_participant="023")
    sounds(_032_week6=4)
    add(sheet(H + R + ";032,week6,5,f"), "--prefer", "cohort")
    undo_last()
    assert add("--dry-run")["conflicts"] or "023 week6" not in held()


def test_erasing_9_does_not_hide_the_faults_of_others():
    sounds(_9_baseline=1, _12_baseline=2, _16_baseline=3)
    first(sheet("participant,visit,phq9;9,baseline,4;12,baseline,10;16,baseline,99"))
    erase.erase("c", "9")
    add()
    assert "“99”" in reasons()
    assert any("comes from column" in note for note in cohort_store.load("c").notes)


def test_erasing_12_does_not_hide_another_persons_week_12():
    sounds(_12_baseline=3, _13_baseline=5)
    first(sheet(H + "12,baseline,4,f;13,baseline,9,m"))
    erase.erase("c", "12")
    sounds(_15_week12=8)
    add(sheet(H + "13,baseline,9,m"))
    assert "15_week12.wav" in reasons()


def test_replacing_keeps_the_recording_that_an_erased_id_was_wrongly_on():
    sounds(_007_baseline=1, _031_baseline=2, _007_week6=3, _032_baseline=4)
    first(sheet(H + R + ";007,week6,10,m"))
    correct("007", "week6", new_participant="031")
    erase.erase("c", "007")
    tcc("import", "--name", "c", "--replace", at("t.csv"))
    assert held()["031 week6"] == (10, [3])


def test_readmitting_gives_back_the_recording_too():
    base()
    correct("032", new_participant="023")
    erase.erase("c", "023")
    assert "032 was erased" in tcc("import", "--name", "c", "--add").err
    add("--readmit", "032")
    assert list(held().values()).count((21, [3])) == 1


def test_readmit_takes_the_id_that_was_removed():
    base()
    correct("032", new_participant="023")
    correct("023", remove=True)
    add("--readmit", "023")
    assert (21, [3]) in held().values()


def test_a_redcap_export_of_follow_ups_is_not_refused_over_sex():
    head = "record_id,redcap_event_name,sex,phq9_total;"
    sounds(_1_baseline=1, _2_baseline=2, _1_week_6=3)
    first(sheet(head + "1,baseline_arm_1,f,4;2,baseline_arm_1,m,14;1,week_6_arm_1,,5", "e1.csv"))
    sounds(_2_week_6=4)
    add(sheet(head + "1,week_6_arm_1,,5;2,week_6_arm_1,,15", "e2.csv"))


def test_a_redcap_follow_up_gets_its_persons_sex():
    head = "record_id,redcap_event_name,sex,phq9_total;"
    sounds(_1_baseline=1, _2_baseline=2, _1_week_6=3)
    first(sheet(head + "1,baseline_arm_1,f,4;2,baseline_arm_1,m,14;1,week_6_arm_1,,5", "e1.csv"))
    sounds(_2_week_6=4)
    add(sheet(head + "2,week_6_arm_1,,15", "e2.csv"))
    assert [visit.info.get("sex") for visit in cohort_store.load("c").visits] == ["f", "f", "m", "m"]


def test_converting_to_flac_does_not_bring_a_removed_recording_back():
    base()
    correct("031", file="031_baseline.wav", remove=True)
    path = at("031_baseline.wav")
    soundfile.write(path.with_suffix(".flac"), *soundfile.read(path))
    path.unlink()
    add_unless_asked()
    assert held()["031 baseline"][1] == []


def test_an_exclusion_goes_when_a_later_table_fixes_its_row():
    base()
    sounds(_033_baseline=4, _034_baseline=5, _035_baseline=6)
    add(sheet(H + "033,baseline,99,m;034,baseline,3,m;035,baseline,4,m", "w2.csv"))
    add(sheet(H + "033,baseline,9,m", "w3.csv"))
    assert "“99”" not in reasons()


def test_a_week_of_controls_adds_no_false_note():
    sounds(a=1, b=2, c=3)
    first(sheet("path,participant,group;a.wav,P1,depressed;b.wav,P2,control"))
    add(sheet("path,participant,group;c.wav,P3,control", "w2.csv"))
    assert not [note for note in cohort_store.load("c").notes if "“positive” as positive" in note]


def test_undoing_a_removal_takes_its_note_away():
    base()
    correct("032", remove=True)
    add()
    undo_last()
    assert "by hand" not in reasons()


def test_someone_new_with_an_erased_recording_is_told_why_they_stay_out():
    sounds(a=1, c=3)
    first(sheet(P + "a.wav,P1,baseline,4;c.wav,P2,baseline,9"))
    erase.erase("c", "P2")
    table = sheet(P + "a.wav,P1,baseline,4;c.wav,P3,baseline,19")
    assert "or has the recording of someone who was" in tcc("import", "--name", "c", "--add", table).err


def test_a_change_number_is_not_used_twice():
    base()
    correct("032", scores={"PHQ-9": 12})
    correct("032", scores={"PHQ-9": 13})
    seen = {entry.change for entry in history.of_person(cohort_store.load("c"), "032")}
    erase.erase("c", "032")
    correct("007", scores={"PHQ-9": 5})
    assert cohort_store.load("c").history[-1].change not in seen
