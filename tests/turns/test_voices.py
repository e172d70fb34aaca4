"""How subtitles and JSON name their speakers, and which file beside a recording holds its turns."""

import json

import pytest

from tcc_core import TccError
from tcc_core.opening import open_recording
from tcc_core.turns.file import TurnsFile
from tests.speech import sample, write
from tests.tools import tcc
from tests.turns.writers import subtitles, whisperx

ROWS = [(0, 4, "Ann", "how"), (5, 15, "Bo", "poorly")]


def read(content, speaker="Bo"):
    return TurnsFile(("t", content.encode())).read("talk.wav", speaker)


@pytest.mark.parametrize(
    ("voice", "cue"),
    [
        ("{who}: {text}", "are you today?\nBo: poorly"),
        ("{who}: {text}", "Bo: poorly. Ann: Why is that?"),
        ("{who}: {text}", "Bo: poorly. Nurse: Why is that?"),
        ("{who}: {text}", "Bo: poorly\nCy: he is"),
        ("{who}: {text}", "- Bo: poorly\n- Why?"),
        ("[{who}]: {text}", "[Bo]: poorly [Ann]: why"),
        ("[{who}] {text}", "[Bo] poorly [Ann] why"),
        ("<v {who}>{text}</v>", "today? <v Bo>poorly</v>"),
    ],
)
def test_a_cue_with_two_voices_is_nobodys(voice, cue):
    turns, warnings = read(subtitles([*ROWS, (16, 20, "", cue), (21, 24, "Ann", "so")], voice=voice))
    assert turns.kept == [(5, 15)]
    assert "1 cue(s) hold several voices" in warnings[-1]


@pytest.mark.parametrize("cue", ["Bo: I told Ann so", "Bo: at 10:30\nand I said: no", "(sighs)\nBo: poorly"])
def test_a_cue_with_one_voice_is_kept(cue):
    assert read(subtitles([*ROWS, (16, 20, "", cue)]))[0].kept == [(5, 15), (16, 20)]


@pytest.mark.parametrize("names", [("Ann", "Bo"), ("Interviewer", "Participant"), ("Speaker 1", "Speaker 2")])
@pytest.mark.parametrize(
    "voice", ["[{who}] {text}", "({who}) {text}", "{who}:{text}", "{who}\n{text}", "{who} - {text}"]
)
def test_each_way_of_naming_speakers(voice, names):
    turns, warnings = read(subtitles([(0, 4, names[0], "how"), (5, 15, names[1], "poorly")], "srt", voice), names[1])
    assert (turns.kept, turns.of_others, warnings) == ([(5, 15)], [(0, 4)], [])


@pytest.mark.parametrize(
    "texts",
    [
        ["(laughs) well", "[Music] so"],
        ["Well\nI slept", "I do not\nknow"],
        ["Monday - I think", "it was 10:30", "so"],
    ],
)
def test_what_is_said_names_no_speaker(texts):
    turns, _ = read(subtitles([(n, n + 1, "", text) for n, text in enumerate(texts)], "srt"), None)
    assert len(turns.kept) == len(texts)


@pytest.mark.parametrize(
    ("key", "names"), [("label", ["SPEAKER_00", "SPEAKER_01"]), ("spk", [0, 1]), ("Sprecher", ["Ann", "Bo"])]
)
def test_json_may_name_its_speakers_under_any_key(key, names):
    content = json.dumps({"segments": [{"start": 0, "end": 4, key: names[0]}, {"start": 5, "end": 15, key: names[1]}]})
    assert read(content, str(names[1]))[0].kept == [(5, 15)]
    with pytest.raises(TccError, match="who the participant is"):
        read(content, None)


def test_whisperxs_whole_folder_is_read(tmp_path):
    recording = write(tmp_path / "101.wav", sample())
    write(tmp_path / "101.txt", "[Ann]: How are you?\n[Bo]: Well, I sleep badly.\n")
    write(tmp_path / "101.tsv", "start\tend\ttext\n0\t4000\thow\n5000\t15000\tpoorly\n")
    write(tmp_path / "101.vtt", subtitles(ROWS, voice="[{who}]: {text}"))
    write(tmp_path / "101.json", whisperx(ROWS))
    opened = open_recording(recording, "101.wav", speaker="Bo")
    assert any("passed over" in each and "“101.txt”, “101.tsv”" in each for each in opened.warnings)
    said = tcc("import", write(tmp_path / "t.csv", "id,phq9\n101,3\n"), "--name", "w", "--speaker", "Bo", "--dry-run")
    assert "1 are cut to turns" in " ".join((said.out + said.err).split())

    write(tmp_path / "101.txt", "0\t4\tAnn\n5\t1x5\tBo\n")  # corrected turns, with a slip
    with pytest.raises(TccError, match=r"101\.txt, line 2"):
        open_recording(recording, "101.wav", speaker="Bo")
