"""Finding a cohort's interviewers, and removing them only once that is confirmed."""

import dataclasses

import numpy as np
import pandas as pd

import tcc_core
from tcc_core.cohorts import editing, proposals, undoing, voice_review
from tcc_core.features.interviewer import interviewer_table
from tcc_core.features.voice import measuring
from tcc_core.records.importing import Correction
from tcc_core.reporting.run_views import view_of
from tcc_core.storage import cohort_store
from tests.speech import RATE, dialogue, make_interviews, sample, write
from tests.tools import made_run, tcc


def speech_s():
    return {visit.participant: visit.speech_s for visit in cohort_store.load("c").visits}


def test_the_cohort_suggests_the_participant_and_nothing_goes_until_it_is_confirmed(tmp_path, home, monkeypatch):
    monkeypatch.setattr(measuring, "QUALITY_SAMPLE_S", 1)
    tcc("import", make_interviews(tmp_path), "--name", "c")
    before = speech_s()
    assert voice_review.review(cohort_store.load("c")).unsearched == 5
    proposals.search_cohort(cohort_store.load("c"))
    found = voice_review.review(cohort_store.load("c"))
    questions = {each.visit.participant: each for each in found.questions}
    assert {name: each.suggestion for name, each in questions.items()} == {
        "P0": "voice2",
        "P1": "voice1",
        "P2": "voice2",
        "P3": "voice1",
    }
    assert (len(found.single), speech_s()) == (1, before)

    answers = [questions[name].answer(questions[name].suggestion) for name in ("P0", "P1", "P2")]
    editing.correct("c", answers)
    tcc("import", "--name", "c", "--add")
    assert speech_s()["P0"] < 0.6 * before["P0"]
    table = tcc_core.export("c").set_index("participant")
    assert table.turns.fillna("").tolist() == ["confirmed"] * 3 + ["proposed", ""]
    assert 0.3 < table.response_latency_s["P0"] < 1.5
    cohort = cohort_store.load("c")
    assert interviewer_table(cohort, cohort.visits).notna().all(axis=1).tolist() == [True] * 3 + [False] * 2

    editing.correct("c", [alone := questions["P3"].answer(None)])
    proposals.search_cohort(cohort_store.load("c"))
    assert voice_review.review(cohort_store.load("c")).questions == []
    for change in reversed(undoing.undoable(cohort_store.load("c"))):
        undoing.undo("c", change)
    cohort = cohort_store.load("c")
    assert (len(voice_review.review(cohort).questions), speech_s()) == (4, before)

    editing.correct("c", [answers[0], alone])
    for name in ("P0", "P3"):
        write(tmp_path / f"{name}.lab", "0 4 participant\n4.5 8 doctor\n")
    tcc("import", "--name", "c", "--add", "--speaker", "participant")
    kept = {visit.participant: visit.files[0].kept for visit in cohort_store.load("c").visits}
    assert kept["P0"] == kept["P3"] == [(0, 4)]

    tcc("remove", "c", "--participant", "P0", "--yes")
    assert len(list(home.glob("cache/*.voices.*"))) == 4


def test_an_interviewer_who_gives_the_label_away_is_flagged_and_a_neutral_one_is_not():
    rng, label = np.random.default_rng(0), np.arange(60) % 2
    run = made_run(label, rng.uniform(size=60))

    def is_flagged(effect):
        described = pd.DataFrame(rng.normal(size=(60, 28)) + effect * label[:, None])
        rivals = view_of(dataclasses.replace(run, interviewer=described)).evidence.rivals
        return next(each.confounded for each in rivals if each.name == "the interviewer's speech")

    assert [is_flagged(1), is_flagged(0)] == [True, False]


def test_an_interview_is_always_split_and_confirmed_ones_guide_the_rest(tmp_path):
    table = make_interviews(tmp_path)
    header, *rows = table.read_text().splitlines()
    tcc("import", write(table, "\n".join([f"{header},task", *(f"{row},interview" for row in rows)])), "--name", "c")
    proposals.search_cohort(cohort_store.load("c"))
    questions = {each.visit.participant: each for each in voice_review.review(cohort_store.load("c")).questions}
    assert (len(questions), questions["solo"].is_clear) == (5, False)

    editing.correct("c", [questions["P0"].answer("voice2")])
    assert voice_review.review(cohort_store.load("c")).unguided == 4
    proposals.search_cohort(cohort_store.load("c"))
    found = voice_review.review(cohort_store.load("c"))
    named = {each.visit.participant: each.proposal.interviewer for each in found.questions}
    assert (named, found.unguided) == ({"P1": "voice2", "P2": "voice1", "P3": "voice2", "solo": None}, 0)


def test_searching_again_keeps_what_was_confirmed_of_a_shared_file(tmp_path):
    woman, man = sample()[: 8 * RATE], sample("synthetic-man")[: 8 * RATE]
    write(tmp_path / "both.wav", np.stack([dialogue(woman, man), dialogue(man[::-1].copy(), woman)], axis=1))
    rows = "path,participant,channel,task,phq9\nboth.wav,C,1,interview,4\nboth.wav,D,2,interview,12\n"
    tcc("import", write(tmp_path / "t.csv", rows), "--name", "c")
    proposals.search_cohort(cohort_store.load("c"))
    (first,) = (each for each in voice_review.review(cohort_store.load("c")).questions if each.visit.participant == "C")
    editing.correct("c", [first.answer("voice2")])
    proposals.search_cohort(cohort_store.load("c"))
    assert cohort_store.load("c").visits[0].files[0].turns.origin == "confirmed"

    editing.correct("c", [Correction(participant="D", visit="1", file="both.wav", task="reading")])
    assert cohort_store.load("c").visits[1].files[0].turns is None
