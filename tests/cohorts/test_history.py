"""What a cohort remembers: its history, its items, what its source said, and what is excluded."""

import getpass

import pytest
from hypothesis import given, settings, strategies as st
from pydantic import ValidationError

import tcc_core
from tcc_core import TccError, login
from tcc_core.cohorts import door, editing, erase, withdrawals
from tcc_core.cohorts.relocating import relocate
from tcc_core.records.importing import Correction
from tcc_core.records.recordings import Turn, Turns, Word, Words
from tcc_core.records.visits import Visit
from tcc_core.storage import cohort_store
from tcc_core.visit_values import match_rows
from tests.speech import voice, wav, write
from tests.tools import save, tcc

HEADER = "participant,visit," + ",".join(f"phq9_{n}" for n in range(1, 10))
ROWS = ["K71,baseline,3,3,3,3,3,3,3,1,1", "K72,baseline,1,1,1,1,,1,1,1,1", "K73,baseline,0,0,0,0,0,0,0,1,1"]


@pytest.fixture
def table(tmp_path):
    for seed, row in enumerate(ROWS):
        write(tmp_path / f"s/{row[:3]}_baseline.wav", voice(seed, 6))
    path = write(tmp_path / "s/t.csv", "\n".join([HEADER, *ROWS]))
    tcc("import", path, "--name", "c")
    return path


def correct(participant, visit="baseline", **changes):
    return editing.correct("c", [Correction(participant=participant, visit=visit, **changes)])


def told(entries):
    return [(each.action, each.participant, each.field, each.old, each.new) for each in entries]


def test_items_are_kept_beside_their_total(table):
    first, second, _ = cohort_store.load("c").visits
    assert (first.items, first.prorated) == ({"PHQ-9": [3] * 7 + [1, 1]}, [])
    assert (second.items["PHQ-9"][3:6], second.scores, second.prorated) == ([1, None, 1], {"PHQ-9": 9}, ["PHQ-9"])
    assert correct("K72", scores={"PHQ-9": 8}).visits[1].prorated == []
    tcc("import", write(table.with_name("u.csv"), "participant,visit,phq9\nK71,baseline,4"), "--name", "c", "--add")
    assert [bool(visit.items) for visit in cohort_store.load("c").visits] == [False, True, True]


def test_every_change_is_entered_with_its_old_and_new_value(table):
    imported = cohort_store.load("c").history
    assert [each.new["PHQ-9"] for each in imported if each.field == "visit"] == [23, 9, 2]
    assert {(each.action, each.by) for each in imported} == {("import", getpass.getuser())}
    token = login.from_proxy.set("nurse")
    correct("K71", new_participant="K17", scores={"PHQ-9": 20})
    login.from_proxy.reset(token)
    table.write_text(table.read_text().replace("K73,baseline,0", "K73,baseline,2"))
    tcc("import", "--name", "c", "--add")
    save("c", wav(voice(9, 6)), "K74", 12, visit="baseline")
    history = cohort_store.load("c").history
    assert history[: len(imported)] == imported
    assert told(history[len(imported) :])[:3] == [
        ("correct", "K17", "participant", "K71", "K17"),
        ("correct", "K17", "PHQ-9", 23, 20),
        ("add", "K73", "PHQ-9", 2, 4),
    ]
    assert [each.by for each in history[len(imported) :]][:3] == ["nurse", "nurse", getpass.getuser()]
    assert told(history[-1:])[0][:2] == ("save", "K74")
    tcc("import", table, "--name", "c", "--replace")
    assert cohort_store.load("c").history[: len(history)] == history


def test_what_the_source_said_is_kept_apart_from_corrections(table):
    correct("K71", new_participant="K17", scores={"PHQ-9": 20})
    tcc("import", "--name", "c", "--add")
    said = cohort_store.load("c").source_said[0]
    assert (said.id, said.scores) == (("K71", "baseline"), {"PHQ-9": 23})


STEPS = st.sampled_from(
    [
        {"new_participant": "K17"},
        {"new_participant": "K99"},
        {"new_visit": "week 1"},
        {"new_participant": "K98", "new_visit": "week 2"},
        {"scores": {"PHQ-9": 22}},
        "add",
    ]
)


def test_nothing_of_an_erased_person_is_left_whatever_was_done_before(table):
    path = cohort_store.path_of("c")
    imported = path.read_bytes()

    @settings(max_examples=25)
    @given(st.lists(STEPS, max_size=5))
    def check(steps):
        path.write_bytes(imported)
        place = "K71", "baseline"
        for step in steps:
            if step == "add":
                tcc("import", "--name", "c", "--add")
            else:
                place = correct(*place, **step).by_number()[1].id
        erase.erase("c", place[0])
        cohort = cohort_store.load("c")
        remembered = cohort.model_dump_json(include={"history", "source_said"})
        assert not any(trace in remembered for trace in ("K71", "K17", "K98", "K99", "23.0", "22.0"))
        assert [row.participant for row in cohort.source_said] == ["K72", "K73"]
        assert [each.participant for each in cohort.history if each.field == "visit"] == ["K72", "K73"]
        assert cohort.history[-1].action == "erase"

    check()


def test_an_excluded_recording_stays_but_reaches_nothing(table):
    correct("K71", file="K71_baseline.wav", exclusion="A television is on.")
    tcc("import", "--name", "c", "--add")
    cohort = cohort_store.load("c")
    assert (cohort.visits[0].files[0].exclusion, cohort.visits[0].speech().files) == ("A television is on.", [])
    assert cohort.summary()["files"] == 2
    assert tcc_core.export("c").recordings.tolist() == [0, 1, 1]
    assert correct("K71", file="K71_baseline.wav", exclusion="").summary()["files"] == 3


def test_words_a_protocol_and_a_plan_are_stored_and_change_no_sound(table):
    plain = Turns(turns=[Turn(0, 6, "me")], participant="me")
    before = correct("K71", file="K71_baseline.wav", turns=plain).visits[0]
    said = Words(words=(Word("well", 0.5, 0.9), Word("yes")), origin="transcribed")
    correct("K71", file="K71_baseline.wav", turns=plain.but(turns=[Turn(0, 6, "me", said)]))
    protocol = {"visits": [{"name": "baseline", "day": 0}]}
    with door.opened("c", "correct") as opened:
        opened.save(opened.cohort.but(protocol=protocol, plan={"scale": "PHQ-9"}))
    tcc("import", table, "--name", "c", "--replace")
    cohort = cohort_store.load("c")
    assert (cohort.protocol, cohort.plan) == (protocol, {"scale": "PHQ-9"})
    after = cohort.visits[0]
    assert (after.files[0].turns.turns[0].words, after.key, after.timelines) == (said, before.key, before.timelines)


@pytest.mark.parametrize("change", [{"label": 9}, {"date": "2024-13-01"}, {"scores": {"PHQ-9": float("nan")}}])
def test_a_changed_record_is_validated(change):
    with pytest.raises(ValidationError):
        Visit(participant="a").but(**change)
    with pytest.raises(ValidationError):
        Visit(participant="a").model_copy(update=change)


def test_a_changed_record_forgets_what_it_had_worked_out():
    turns = Turns(turns=[Turn(0, 1, "a"), Turn(1, 2, "b")], participant="a")
    assert (turns.kept, turns.model_copy(update={"participant": "b"}).kept) == ([(0, 1)], [(1, 2)])


@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        ({"scores": {"PHQ-9": 28}}, "between 0 and 27"),
        ({"scores": {"Mine": 1}}, "no scale “Mine”"),
        ({"participant": " "}, "Give the participant's id"),
    ],
)
def test_the_door_refuses_what_cannot_be_and_stores_nothing(change, refusal, table):
    before = cohort_store.path_of("c").read_bytes()
    with pytest.raises(TccError, match=refusal), door.opened("c", "correct") as opened:
        opened.save(opened.cohort.but(visits=[opened.cohort.visits[0].but(**change)]))
    assert cohort_store.path_of("c").read_bytes() == before


def remembered():
    return cohort_store.load("c").model_dump_json(include={"history", "source_said"})


def test_someone_whom_only_the_history_remembers_can_be_erased(table):
    correct("K72", remove=True)
    tcc("import", write(table.with_name("K71.csv"), "\n".join([HEADER, *ROWS])), "--name", "c", "--add")
    table.with_name("K71_baseline.wav").unlink()
    tcc("import", write(table, "\n".join([HEADER, ROWS[2]])), "--name", "c", "--replace")
    assert withdrawals.erasable(cohort_store.load("c")) == ["K73", "K71", "K72"]
    for person in ("K71", "K72"):
        assert person in remembered()
        tcc("remove", "c", "--participant", person, "--yes")
        assert person not in cohort_store.path_of("c").read_text("utf-8")


def test_an_id_that_was_corrected_in_the_source_is_erased_too(table):
    rows = [f"{row},{row[:3]}_baseline.wav" for row in ROWS]
    tcc(
        "import",
        write(table, "\n".join([f"{HEADER},path", "K17" + rows[0][3:], *rows[1:]])),
        "--name",
        "c",
        "--replace",
    )
    erase.erase("c", "K17")
    assert ("K71" in remembered(), "K17" in remembered(), "K72" in remembered()) == (False, False, True)


def test_erasing_leaves_the_history_of_a_visit_that_is_another_persons_now(table):
    save("c", wav(voice(8, 6)), "12", 5, visit="baseline")
    save("c", wav(voice(9, 6)), "12", 7, date="2026-02-01", visit="week 4")
    correct("12", "week 4", new_participant="K71")
    correct("K73", scores={"PHQ-9": 12})
    erase.erase("c", "12")
    later = [each for each in cohort_store.load("c").history if each.action != "import"]
    assert [(each.participant, each.field) for each in later] == [
        ("K71", "visit"),
        ("K73", "PHQ-9"),
        (None, None),
    ]


def test_a_recording_that_changes_hands_takes_no_score_with_it(table):
    rows = ["id,visit,phq9,path", "K1,base,23,K71_baseline.wav", "K2,base,3,K72_baseline.wav"]
    for last in (["K1,wk6,19,K73_baseline.wav", "K2,wk6,4,"], ["K2,wk6,4,K73_baseline.wav"]):
        tcc("import", write(table, "\n".join(rows + last)), "--name", "c", "--replace")
    erase.erase("c", "K1")
    assert ("19.0" in remembered(), "4.0" in remembered()) == (False, True)


def test_a_visit_that_was_removed_under_an_earlier_id_is_erased_too(table):
    save("c", wav(voice(9, 6)), "K71", 19, visit="week 6")
    correct("K71", "week 6", remove=True)
    correct("K71", new_participant="K17")
    erase.erase("c", "K17")
    assert ("K71" in remembered(), "19.0" in remembered()) == (False, False)


def test_an_excluded_recording_can_be_found_again_and_erased_after_an_import(table, tmp_path):
    correct("K71", file="K71_baseline.wav", exclusion="A television is on.")
    tcc("import", "--name", "c", "--add")
    moved, missing = relocate("c", table.parent.rename(tmp_path / "moved"))
    assert (missing, moved.visits[0].files[0].exclusion) == ([], "A television is on.")
    erase.erase("c", "K71")
    assert "K71" not in remembered()


@pytest.mark.parametrize("column", ["task", "file"])
def test_a_row_of_an_excluded_recording_is_passed_over(column, table):
    correct("K71", file="K71_baseline.wav", task="reading", exclusion="A television is on.")
    cell = {"task": "Reading", "file": "K71_baseline.wav"}[column]
    rows = f"participant,visit,{column},score\nK71,baseline,{cell},1\nK72,baseline,,0\n"
    assert list(match_rows(("p.csv", rows.encode()), cohort_store.load("c"), None).rows) == [("K72", "baseline")]
