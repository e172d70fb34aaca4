"""Saving a recording again, and saving one into a visit that is there."""

import pytest

from tcc_core import TccError
from tcc_core.cohorts import editing
from tcc_core.cohorts.collecting import save_recording
from tcc_core.records.importing import Correction
from tcc_core.records.recordings import AudioFile, Turn, Turns
from tcc_core.records.visits import Visit
from tcc_core.storage import cohort_store
from tests.speech import voice, wav
from tests.tools import PHQ_9, save

AUDIO = wav(voice(1, 12))


def part(speaker=None, task="interview", who="P1", visit="baseline"):
    turns = speaker and Turns(turns=[Turn(0, 6, "doctor"), Turn(6, 12, "patient")], participant=speaker)
    return save_recording("c", AUDIO, Visit(participant=who, visit=visit), AudioFile(path="", task=task, turns=turns))


@pytest.fixture(autouse=True)
def first_save(home):
    save("c", AUDIO, "P1", 12, new_scales=[PHQ_9], visit="baseline", task="interview")


def test_another_date_for_a_visit_is_refused_and_none_keeps_its_own():
    with pytest.raises(
        TccError, match="has the date 2026-01-01 for participant P1, visit baseline, and you gave 2026-02"
    ):
        save("c", wav(voice(2, 5)), "P1", None, date="2026-02-03", visit="baseline")
    assert len(cohort_store.load("c").visits[0].files) == 1
    saved = save("c", wav(voice(2, 5)), "P1", None, date=None, visit="baseline")
    assert (saved.date, len(saved.files)) == ("2026-01-01", 2)


def test_a_corrected_save_replaces_the_earlier_one(home):
    for speaker, task, kept in [
        ("doctor", "interview", [(0, 6)]),
        ("patient", "interview", [(6, 12)]),
        ("patient", "free speech", [(6, 12)]),
        ("patient", "free speech", [(6, 12)]),
        (None, "", None),
    ]:
        saved = part(speaker, task)
        (file,) = saved.files
        assert (file.kept, file.task, saved.scores, saved.date) == (kept, task, {"PHQ-9": 12}, "2026-01-01")
        assert cohort_store.load("c").visits == [saved]
        assert [path.name for path in (home / "recordings/c").iterdir()] == [file.path]
        assert {path.name[:32] for path in (home / "cache").iterdir()} == {saved.key}


def test_separate_stretches_with_their_own_tasks_are_both_kept():
    part("doctor", "reading")
    assert [file.task for file in part("patient", "free speech").files] == ["reading", "free speech"]


def test_a_refused_correction_leaves_the_earlier_save(home):
    before = cohort_store.load("c")
    too_short = AudioFile(path="", turns=Turns(turns=[Turn(0, 1, "patient")], participant="patient"))
    with pytest.raises(TccError, match="not saved"):
        save_recording("c", AUDIO, Visit(participant="P1", visit="baseline"), too_short)
    assert cohort_store.load("c") == before
    assert [path.read_bytes() for path in (home / "recordings/c").iterdir()] == [AUDIO]


def test_an_exclusion_outlasts_a_corrected_save():
    name = cohort_store.load("c").visits[0].files[0].name
    editing.correct("c", [Correction(participant="P1", visit="baseline", file=name, exclusion="No consent")])
    assert [(file.exclusion, file.kept) for file in part("patient").files] == [("No consent", [(6, 12)])]


@pytest.mark.parametrize("where", [{"who": "Q7"}, {"visit": "week 4"}])
@pytest.mark.parametrize("speaker", [None, "patient"])
def test_a_mistaken_id_or_visit_is_told_where_to_correct_it(where, speaker):
    with pytest.raises(TccError, match=r"already, as participant P1, visit baseline.*Cohorts page, under Visits"):
        part(speaker, **where)
