"""A correction can be taken back from the history, and an erased person is gone from it."""

import pytest
from hypothesis import given, settings, strategies as st

import tcc_core
from tcc_core import TccError
from tcc_core.cohorts import editing, erase, history, undoing
from tcc_core.records.importing import Correction
from tcc_core.records.recordings import Turn, Turns
from tcc_core.storage import cohort_store
from tests.cohorts.study_model import sound
from tests.speech import write
from tests.tools import save, tcc

HEADER = "participant,visit,path," + ",".join(f"phq9_{n}" for n in range(1, 10))
ROWS = ["K1,pre,Ann.wav,3,3,3,3,3,3,3,2,0", "K1,post,b.wav,,,,,,,,,", "K2,pre,c.wav,1,1,1,1,,1,1,1,1"]


@pytest.fixture
def table(tmp_path):
    for number, row in enumerate(ROWS):
        write(tmp_path / "s" / row.split(",")[2], sound(number))
    tcc("import", path := write(tmp_path / "s/t.csv", "\n".join([HEADER, *ROWS])), "--name", "c")
    return path


def correct(participant, visit="pre", **changes):
    """The number of the change."""
    return editing.correct("c", [Correction(participant=participant, visit=visit, **changes)]).history[-1].change


OF_VISITS = [
    {"scores": {"PHQ-9": 5}},
    {"scores": {"PHQ-9": None}, "date": "2026-01-02"},
    {"new_participant": "K9"},
    {"new_participant": "K1", "new_visit": "post"},
    {"new_visit": "PRE"},
    {"remove": True},
]
OF_FILES = [
    {"remove": True},
    {"exclusion": "Noise"},
    {"task": "reading"},
    {"new_participant": "K2", "new_visit": "pre"},
    {"new_participant": "K8", "task": "interview"},
    {"turns": Turns(turns=[Turn(0, 4.5, "me")], participant="me")},
]


def test_undoing_every_correction_gives_back_what_was_imported(table):
    path, imported = cohort_store.path_of("c"), cohort_store.load("c")

    @settings(max_examples=30)
    @given(st.lists(st.tuples(st.integers(0, 5), st.sampled_from(OF_VISITS + OF_FILES)), max_size=4), st.booleans())
    def check(steps, adds):
        path.write_bytes(imported.encode())
        cohort = imported
        for index, changes in steps:
            visit = cohort.visits[index % len(cohort.visits)]
            is_of_file = any(changes is each for each in OF_FILES)
            if len(cohort.visits) > 1 and (visit.files or not is_of_file):
                try:
                    correct(*visit.id, file=visit.files[0].name if is_of_file else None, **changes)
                except TccError:
                    continue
                cohort = cohort_store.load("c")
        if adds and cohort.complete_visits():
            assert tcc("import", "--name", "c", "--add", "--json").json["changes"] == []
        for change in reversed(undoing.undoable(cohort)):
            undoing.undo("c", change)
        assert cohort_store.load("c").visits == imported.visits
        assert tcc("import", "--name", "c", "--add", "--json").json["changes"] == []

    check()


def test_an_earlier_correction_is_undone_after_others_but_not_over_them(table):
    first = correct("K2", scores={"PHQ-9": 5})
    correct("K2", new_participant="K7")
    later = correct("K7", scores={"PHQ-9": 6})
    with pytest.raises(TccError, match="has changed again"):
        undoing.undo("c", first)
    for change in (later, first):
        visit = undoing.undo("c", change).visits[-1]
    assert (visit.id, visit.scores, visit.prorated) == (("K7", "pre"), {"PHQ-9": 9}, ["PHQ-9"])
    for change in (first, 1):
        with pytest.raises(TccError, match="no correction that could be undone"):
            undoing.undo("c", change)


def test_an_id_is_not_given_back_if_someone_else_has_it(table):
    change = correct("K2", new_participant="K7")
    save("c", sound(5), "K2", 3, visit="pre")
    with pytest.raises(TccError, match="two visits"):
        undoing.undo("c", change)


def test_a_persons_history_follows_them_and_not_their_id(table):
    correct("K2", new_participant="K7")
    save("c", sound(5), "K2", 3, visit="pre")
    cohort = cohort_store.load("c")
    assert [entry.action for entry in history.of_person(cohort, "K7")] == ["import", "correct"]
    assert [entry.action for entry in history.of_person(cohort, "K2")] == ["save"]


@pytest.mark.parametrize("row_stays", [False, True])
def test_an_erased_persons_file_and_visit_names_never_come_back(row_stays, table):
    rows = [ROWS[0].replace("pre", "relapse clinic"), ROWS[2]]
    order = "--visit-order", "pre,relapse clinic"
    tcc("import", write(table, "\n".join([HEADER, *rows])), "--name", "c", "--replace", *order)
    write(table.with_name("K1 again.wav"), sound(7))
    correct("K1", "relapse clinic", scores={"PHQ-9": 22})
    erase.erase("c", "K1")
    write(table, "\n".join([HEADER, *rows[0 if row_stays else 1 :]]))
    said = tcc("import", "--name", "c", "--add", "--json", *order[: 2 * row_stays]).out
    stored = cohort_store.path_of("c").read_text("utf-8")
    assert [trace for trace in ("K1", "Ann", "b.wav", "relapse", "22.0") if trace in said + stored] == []


def test_the_command_and_the_call_print_the_history_and_undo_from_it(table):
    change = correct("K2", scores={"PHQ-9": 5})
    said = tcc("history", "c", "--participant", "k2", "--json")
    assert "no regulatory audit trail" in said.err
    assert [said.json[1][key] for key in ("change", "action", "field", "old", "new")] == [
        change,
        "correct",
        "PHQ-9",
        9,
        5,
    ]
    assert "PHQ-9: 5 → 9" in tcc("history", "c", "--undo", change).out
    assert tcc_core.history("c").action.drop_duplicates().tolist() == ["import", "correct", "undo"]
    assert "no participant" in tcc("history", "c", "--participant", "K5", status=1).err


def test_a_code_stays_with_its_person_when_their_id_goes_to_another(table):
    def codes():
        return tcc_core.key("c").set_index("participant").code

    before = codes()
    correct("K2", new_participant="K7")
    save("c", sound(5), "K2", 3, visit="pre")
    correct("K1", new_participant="K8")
    after = codes()
    assert (after["K7"], after["K1"], after.nunique()) == (before["K2"], before["K1"], 4)


@pytest.mark.parametrize("when", ["at once", "later"])
def test_a_column_that_names_people_is_pointed_out_and_can_be_left_out_for_good(when, tmp_path):
    table = write(tmp_path / "t.csv", "participant,phq9,E-mail\nP1,3,one@example.org\nP2,12,two@example.org")
    assert '--leave-out "E-mail"' in tcc("import", table, "--name", "c", "--dry-run").err
    assert "no column of your own" in tcc("import", table, "--name", "c", "--leave-out", "mail", status=1).err
    if when == "later":
        tcc("import", table, "--name", "c")
        correct("P2", "1", remove=True)
        tcc("import", write(table, table.read_text().replace("one@", "first@")), "--name", "c", "--add")
    tcc("import", table, "--name", "c", "--leave-out", "email", *["--add"] * (when == "later"))
    for mode in ("--add", "--replace"):
        assert tcc("import", table, "--name", "c", mode, "--json").json["identifiers"] == []
        assert "example.org" not in cohort_store.path_of("c").read_text("utf-8")
