"""Which tiers are speakers: stated, certain, or asked about."""

import pytest

import tcc_core
from tcc_core import TccError
from tcc_core.errors import Question
from tcc_core.importers.previews import ImportRequest, preview
from tcc_core.records.importing import ImportOptions
from tcc_core.records.recordings import REMOVED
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
    assert "speakers' names" in tcc("measure", recording, "--interviewer", "", status=1).err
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


ANSWERS = [(5, 15, "I have been sleeping badly"), (25, 40, "not much at all really")]
ASKED = [(0, 4, "how have you been"), (20, 24, "and how is your appetite")]
OVERLAPPING = [(2, 9, "how have you been"), (24, 30, "and how is it")]


@pytest.mark.parametrize(
    ("own", "name", "tier"),
    [
        ("Patient", "Rater", [(6, 10, "2"), (26, 30, "3")]),
        ("Patient", "Rater", [(16, 19, "2"), (41, 44, "3")]),
        ("Patient", "Clinician", [(4, 10, "flat"), (26, 30, "tearful")]),
        ("Patient", "Voice", [(6, 10, "creaky"), (26, 30, "breathy")]),
        ("P007", "T1", [(0, 40, "reading")]),
        ("Patient", "Latency", [(4, 5, "rl"), (24, 25, "rl")]),
        ("Patient", "Wartezeit", [(1, 5, "lang"), (24, 25, "kurz")]),
        ("Patient", "Interviewer microphone", OVERLAPPING),
        ("Patient", "Telephone", OVERLAPPING),
        ("Patient", "default", OVERLAPPING),
        ("Patient", "Notes", ASKED),
    ],
)
def test_the_only_other_tier_is_asked_about_if_it_may_be_codes_or_a_voice(own, name, tier):
    content = textgrid({own: ANSWERS, name: tier})
    with pytest.raises(Question, match=f"“{name}” could be"):
        read(content, own)
    assert read(content, own, [])[0].kept == [(5, 15), (25, 40)]
    assert read(content, own, [name])[0].of_others == [each[:2] for each in tier]


@pytest.mark.parametrize(
    ("name", "tier"),
    [
        ("Telephone", ASKED),
        ("Interviewer microphone", ASKED),
        ("Ann", [(0, 4, "Sleep?"), (20, 24, "Appetite?")]),
        ("Interviewer", [(0, 6, "Q1"), (20, 24, "Q2")]),
        ("Interviewer", [(6, 7, "mm hm"), (26, 27, "okay")]),
    ],
)
def test_a_second_speaker_needs_no_question(name, tier):
    assert read(textgrid({"Patient": ANSWERS, name: tier}), "Patient")[0].of_others == [each[:2] for each in tier]


def _with_label(label):
    return read(textgrid({"Patient": [ANSWERS[0], (15, 19, label), ANSWERS[1]], "Interviewer": ASKED}), "Patient")


@pytest.mark.parametrize(
    "label",
    [
        "[long pause while crying]",
        "[looks out of the window]",
        "pause 2s",
        "unfilled pause",
        "(not speaking)",
        "SP",
        "cough",
        "*sighs*",
        "[interviewer speaking]",
        "[interviewer]",
    ],
)
def test_a_label_that_is_not_the_participants_speech_is_left_out(label):
    turns, (warning,) = _with_label(label)
    assert turns.kept == [(5, 15), (25, 40)]
    assert f"left out: “{label}”" in warning
    assert ((15, 19, REMOVED) in turns.timeline) == ("interviewer" in label)


@pytest.mark.parametrize(
    ("label", "warned"),
    [("Husten", 1), ("filled pause", 1), ("(I do not know)", 1), ("Coughing.", 0), ("my doctor", 0), ("yes", 0)],
)
def test_other_labels_are_speech_and_odd_ones_are_named(label, warned):
    turns, warnings = _with_label(label)
    assert (15, 19) in turns.kept
    assert [f"count as speech: “{label}”" in each for each in warnings] == [True] * warned


def test_a_cough_among_single_words_was_said():
    assert read(textgrid({"Patient - words": [(0, 1, "a"), (1, 2, "cough")]}))[0].kept == [(0, 1), (1, 2)]


@pytest.mark.parametrize("names", [["Anne"], ["Ann", "Bobb"]])
def test_a_misspelt_interviewer_is_asked_about(names):
    content = textgrid({"Patient": ANSWERS, "Ann": ASKED, "Bob": [(10, 14, "I told him so")]})
    with pytest.raises(Question, match=f"“Bob” could be .* there is no “{names[-1]}”"):
        read(content, "Patient", names)


def _study(folder, files, interviewers):
    for name, tiers in files.items():
        write(folder / f"{name}.eaf", eaf({"Patient": ANSWERS, **tiers}))
        (folder / f"{name}.wav").touch()
    table = write(folder / "t.csv", "id,phq9,file\n" + "".join(f"{name},3,{name}.wav\n" for name in files))
    cohort = preview(ImportRequest(table, options=ImportOptions(speaker="Patient", interviewers=interviewers))).cohort
    return [visit.files[0].turns.kept for visit in cohort.visits]


def test_an_import_asks_about_an_interviewer_whom_the_answer_does_not_name(tmp_path):
    files = {"01": {"Ann": OVERLAPPING, "Blick": TOPIC}, "02": {"Bob": OVERLAPPING}}
    for names in (["Ann"], ["Ann", "Bobb"]):
        with pytest.raises(Question, match="“Bob” could be"):
            _study(tmp_path, files, names)
    assert _study(tmp_path, files, ["Ann", "Bob"]) == [[(9, 15), (30, 40)]] * 2


def test_one_answer_also_serves_recordings_without_an_interviewer(tmp_path):
    files = {"01": {"Interviewer": ASKED}, "02": {"Topic": TOPIC}}
    with pytest.raises(Question, match="also “none”") as asked:
        _study(tmp_path, files, None)
    assert asked.value.choices[0].options == {"interviewers": ["Interviewer", "none"]}
    assert _study(tmp_path, files, ["Interviewer", "none"]) == [[(5, 15), (25, 40)]] * 2
