import datetime

import pytest
from hypothesis import given, strategies as st

import tcc_core
from tcc_core import TccError
from tcc_core.turns.file import TurnsFile
from tests.importers.tables import text, workbook
from tests.speech import CASES, sample, write

TURN_FILES = {
    "rttm": lambda rows: "".join(f"SPEAKER rec 1 {a} {b - a} <NA> <NA> {who} <NA> <NA>\n" for a, b, who in rows),
    "audacity": lambda rows: "".join(f"{a:.6f}\t{b:.6f}\t{who}\r\n\\\t0.0\t900.0\r\n" for a, b, who in rows),
    "bare": lambda rows: (
        "Interview 3\n" + "".join(f'"{a}";"{b}";"{who}."\n'.replace(".", ",", 2) for a, b, who in rows)
    ),
    "table": lambda rows: text([["Start", "End", "Speaker"], *rows]),
    "spaced": lambda rows: "start, end, speaker\n" + "".join(f"{a:g}, {b:g}, {who}\n" for a, b, who in rows),
    "german": lambda rows: text(
        [["speaker", "start (s)", "duration"], *([w, a, b - a] for a, b, w in rows)], ";"
    ).replace(".", ","),
    "milliseconds": lambda rows: text(
        [["start_ms", "end_ms", "who"], *([int(a * 1000), int(b * 1000), w] for a, b, w in rows)]
    ),
    "clock": lambda rows: text([["from", "to", "role"], *([f"0:{a:05.2f}", f"0:00:{b}", w] for a, b, w in rows)], "\t"),
}


@given(
    st.lists(st.tuples(st.integers(0, 100), st.integers(1, 40), st.sampled_from("AB")), max_size=6),
    st.sampled_from(list(TURN_FILES)),
)
def test_every_kind_of_turns_file_gives_the_speakers_own_time(quarters, kind):
    quarters = [(200, 8, "A"), *quarters]
    content = TURN_FILES[kind]([(start / 4, (start + size) / 4, who) for start, size, who in quarters])
    found = TurnsFile(("turns", content.encode())).turns_for("rec.wav", "a").kept
    own, other = (
        {t for start, size, who in quarters if who == name for t in range(start, start + size)} for name in "AB"
    )
    assert {t for a, b in found for t in range(round(4 * a), round(4 * b))} == own - other


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("start,end,speaker\n0,4,A\n4,9,B\n", "who the participant is: name one of A, B"),
        ("start,end,speaker\n5,4,A\n", "cannot be"),
        ("start,end,speaker\nsoon,4,A\n", "not a time"),
        ("0\t4\tInterviewer\n", "who the participant is"),
        ("file,start,end\nP1/a.wav,0,4\nP2/a.wav,5,9\n", "none is clearly"),
        ("Beginn;Dauer;Sprecher\n0;4;A\n", "no “start” column"),
        ("start,speaker\n0,A\n", "no “end” column"),
        ("file,start,end,speaker\nb.wav,0,4,A\nc.wav,0,4,A\n", "none is clearly a.wav"),
    ],
)
def test_doubtful_turns_are_refused(content, cause):
    with pytest.raises(TccError, match=cause):
        TurnsFile(("turns.csv", content.encode())).turns_for("a.wav", None)


@pytest.mark.parametrize("line", ["SPEAKER a 1 0 1 <NA> <NA> A <NA> <NA>\n", "0\t1\tA\n"])
def test_every_kind_of_turns_file_has_the_row_limit(line):
    with pytest.raises(TccError, match="limit of 100,000 rows"):
        TurnsFile(("turns", line.encode() * 100_001))


def test_recordings_of_one_name_are_told_apart_by_their_folders():
    content = b"file,start,end\nP1/talk.wav,0,4\nP2/talk.wav,5,9\n"
    assert TurnsFile(("t.csv", content)).turns_for("study/P2/talk.wav", None).kept == [(5, 9)]


SAMPLES = "chat-cha elan-eaf elan-tab-export praat-table-empty-intervals praat-table-one-tier pyannote-lab teams-vtt"
SAMPLES += " textgrid-long transcript-with-quotes whisperx-json whisperx-srt rttm-speaker-with-space"
NAMES = {"chat-cha": "PAR", "rttm-speaker-with-space": "Speaker 2"}
PARTICIPANT = [(4.5, 14), (18.5, 29)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("case", SAMPLES.split())
def test_each_tools_file_also_as_windows_saves_it(case, encoding):
    (path,) = CASES.glob(f"{case}.*")
    content = path.read_text("utf-8").replace("\n", "\n" if encoding == "utf-8" else "\r\n").encode(encoding)
    turns = TurnsFile(("turns", content)).turns_for("dev00.flac", NAMES.get(case, "Participant"))
    assert turns.kept == PARTICIPANT
    assert turns.of_others == [(0, 4), (14.5, 18)]


@pytest.mark.parametrize(
    "content",
    [
        'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n30\n<exists>\n1\n"IntervalTier"\n"who"\n0\n30\n4\n'
        '0\n4.5\n"Dr A."\n4.5\n14\n"Ann B."\n14\n18.5\n""\n18.5\n29\n"Ann B."\n',
        "WEBVTT\n\n1\n00:00:00.000 --> 00:00:04.000\nDr A.: Hello\n\n2\n00:00:04.500 --> 00:00:14.000\nAnn B.: "
        "At 10: yes\n\n"
        "3\n00:00:14.000 --> 00:00:15.000\nmm\n\n4\n00:00:18.500 --> 00:00:29.000\nAnn B.: No\n",
        "SPEAKER my talk.v1 1 4.5 9.5 <NA> <NA> Ann B. <NA> <NA>\nSPEAKER my talk.v1 1 18.5 10.5 <NA> <NA> Ann "
        "B. 0.9 <NA>\n"
        "SPEAKER my talk.v2 1 0 29 <NA> <NA> Ann B. <NA> <NA>\n",
    ],
    ids=["short TextGrid", "Zoom", "RTTM"],
)
def test_names_with_spaces_and_dots_are_kept_whole(content):
    turns = TurnsFile(("turns", content.encode())).turns_for("my talk.v1.wav", "ann b")
    assert (turns.participant, turns.kept) == ("Ann B.", PARTICIPANT)


def test_a_typed_time_means_the_same_in_a_workbook():
    rows = [
        ["start", "end"],
        [datetime.time(0, 5), datetime.time(1, 30)],
        [datetime.time(2, 0), datetime.timedelta(hours=25, minutes=30)],
    ]
    book = workbook(rows, {"A2": "h:mm", "B2": "h:mm", "A3": "h:mm", "B3": "[h]:mm:ss"})
    for content in (book, b"start,end\n0:05,1:30\n2:00,25:30\n"):
        assert TurnsFile(("t", content)).turns_for("a.wav", None).kept == [(5, 90), (120, 1530)]


def test_milliseconds_that_are_not_named_are_refused_and_turns_are_found_beside(tmp_path):
    recording = write(tmp_path / "a.wav", sample())
    with pytest.raises(TccError, match="in milliseconds"):
        tcc_core.score(recording, turns=write(tmp_path / "t.csv", "start,end\n0,14000\n"))
    write(tmp_path / "A.TextGrid", (CASES / "textgrid-long.TextGrid").read_bytes())
    assert tcc_core.score(recording, speaker="participant").segments[0].start_s >= 4.5
