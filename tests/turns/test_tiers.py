"""Which tiers are speakers: stated, certain, or asked about."""

import pytest

import tcc_core
from tcc_core import TccError
from tcc_core.errors import Question
from tcc_core.importers.previews import ImportRequest, preview
from tcc_core.records.importing import ImportOptions
from tcc_core.turns.file import TurnsFile
from tests.speech import CASES, sample, write
from tests.tools import tcc
from tests.turns.writers import eaf, textgrid

ANSWER, QUESTIONS = [(6, 22, "I slept badly")], [(0, 6, "how are you"), (22, 26, "thank you very much")]
TOPIC = [(0, 8, "sleep")]


def read(content, speaker=None, interviewers=None, recording="talk.wav"):
    return TurnsFile(("t", content.encode())).read(recording, speaker, interviewers)


@pytest.mark.parametrize("written", [textgrid, eaf])
@pytest.mark.parametrize("name", ["Topic", "Abschnitt", "Rater 2"])
def test_a_tier_that_lies_over_the_speech_is_asked_about(written, name):
    content = written({name: TOPIC, "Interviewer": QUESTIONS, "Participant": ANSWER})
    with pytest.raises(Question, match=f"“{name}” could be") as asked:
        read(content)
    answers = [choice.options["interviewers"] for choice in asked.value.choices]
    assert (asked.value.option, answers) == ("--interviewer", [["Interviewer"], ["Interviewer", name], []])
    turns, warnings = read(content, None, ["interviewer"])
    assert (turns.kept, turns.of_others) == ([(6, 22)], [(0, 6), (22, 26)])
    assert warnings == [f"In t, 1 tier(s) were not taken for speakers: “{name}”."]
    assert read(content, None, answers[1])[0].kept == [(8, 22)]
    assert read(content, None, [])[0].of_others == []


@pytest.mark.parametrize(("other", "warned"), [("Interviewer", 0), ("Dr Okafor", 1)])
def test_two_people_may_overlap(other, warned):
    turns, warnings = read(textgrid({"Ann": ANSWER, other: [(0, 7, "how are you")]}), "Ann")
    assert (turns.kept, len(warnings)) == ([(7, 22)], warned)


@pytest.mark.parametrize(
    ("name", "tier", "attributes"),
    [
        ("Glosse", [(6, 9, "x")], 'PARENT_REF="Participant"'),
        ("Blick", [(7, 9, "down")], 'PARTICIPANT="P1"'),
        ("Frage", [(1, 3, "open")], ""),
        ("keywords", [(7, 9, "sleep")], ""),
        ("MFA words", [(1, 2, "how"), (7, 9, "I")], ""),
        ("phones", [(6, 7, "AH0")], ""),
        ("Participant_words", [(6, 7, "I")], ""),
    ],
)
def test_a_tier_that_structure_settles_is_left_out_and_reported(name, tier, attributes):
    tiers = {name: tier, "Participant": ANSWER, "Interviewer": QUESTIONS}
    turns, warnings = read(eaf(tiers, attributes={name: attributes, "Participant": 'PARTICIPANT="P1"'}))
    assert (turns.kept, turns.of_others) == ([(6, 22)], [(0, 6), (22, 26)])
    assert warnings == [f"In t, 1 tier(s) were not taken for speakers: “{name}”."]


@pytest.mark.parametrize("speaker", [None, "Participant", "Participant - words"])
def test_an_aligners_tiers_are_one_speakers(speaker):
    turns = TurnsFile(CASES / "textgrid-aligner.TextGrid").turns_for("talk.wav", speaker)
    assert (turns.participant, turns.kept, turns.of_others) == (speaker or "Participant", [(6, 22)], [(0, 6), (22, 26)])


def test_elans_participant_names_a_tier():
    content = eaf({"tx1": ANSWER, "tx2": QUESTIONS}, attributes={"tx1": 'PARTICIPANT="Ann"', "tx2": 'PARTICIPANT="Bo"'})
    turns, warnings = read(content, "Ann")
    assert (turns.kept, turns.of_others, warnings) == ([(6, 22)], [(0, 6), (22, 26)], [])


@pytest.mark.parametrize("label", ["silent", "sil", "sp", "<sil>", "(pause)", "[Husten]", "<p:>", "(..)", "NOISE"])
def test_silence_is_not_speech(label):
    own = [(0, 6, label), (6, 20, "sounding"), (20, 22, "[inaudible]"), (22, 26, label)]
    other = [(0, 6, "sounding"), (6, 22, label)]
    turns, warnings = read(textgrid({"Participant": own, "Interviewer": other}))
    assert (turns.kept, turns.of_others) == ([(6, 20), (20, 22)], [(0, 6)])
    assert warnings == [f"In t, 3 stretch(es) are labelled as silence or noise, and were left out: “{label}”."]


def test_unknown_labels_that_fill_a_tier_are_reported_and_one_can_be_named():
    content = textgrid({"Ann": [(0, 6, "still"), (6, 22, "laut"), (22, 26, "still")]})
    assert "all count as speech: “laut”, “still”" in read(content, "Ann")[1][0]
    assert read(content, "laut", [])[0].kept == [(6, 22)]


def test_commands_and_calls_take_the_answer(tmp_path):
    recording, turns = write(tmp_path / "talk.wav", sample()), CASES / "elan-marker-tier.eaf"
    assert "probably “Interviewer” (--interviewer)" in tcc("score", recording, "--turns", turns, status=1).err
    (result,) = tcc("score", recording, "--turns", turns, "--interviewer", "Interviewer", "--json").json
    assert "In elan-marker-tier.eaf, 1 tier(s) were not taken for speakers: “Topic”." in result["warnings"]
    assert any("2 tier(s)" in each for each in tcc_core.score(recording, turns=turns, interviewers=[]).warnings)
    assert "alone" in tcc("measure", recording, "--interviewer", "none", "--interviewer", "A", status=1).err
    with pytest.raises(TccError, match="no turns file"):
        tcc_core.measure(recording, interviewers=["A"])


def test_an_import_asks_once_for_all_its_files_and_sums_up(tmp_path):
    files = {"01": {"Topic": TOPIC}, "02": {"Dr Ng": QUESTIONS}, "03": {"Rater": QUESTIONS, "Topic": TOPIC}}
    for name, tiers in files.items():
        write(tmp_path / f"{name}.eaf", eaf({"Patient": ANSWER, **tiers}))
        (tmp_path / f"{name}.wav").touch()
    table = write(tmp_path / "t.csv", "id,phq9,file\n01,3,01.wav\n02,12,02.wav\n03,20,03.wav\n")
    with pytest.raises(Question, match="In 2 turns files") as asked:
        preview(ImportRequest(table, options=ImportOptions(speaker="Patient")))
    answer = asked.value.choices[0].options
    assert answer == {"interviewers": ["Dr Ng", "Rater"]}
    cohort = preview(ImportRequest(table, options=ImportOptions(speaker="Patient", **answer))).cohort
    found = [visit.files[0].turns for visit in cohort.visits]
    assert [(turns.kept, len(turns.of_others)) for turns in found] == [([(6, 22)], 0), ([(6, 22)], 2), ([(6, 22)], 2)]
    assert [note for note in cohort.notes if "Topic" in note] == [
        "In 2 turns files (“01.eaf”, “03.eaf”), 2 tier(s) were not taken for speakers: “Topic”."
    ]
