"""What each format's reader keeps, what it reports, and what it refuses."""

import io
import json
import zipfile

import pytest

from tcc_core import TccError, limits
from tcc_core.turns.file import TurnsFile
from tests.speech import CASES
from tests.turns import writers

ROWS = [(0, 6, "Rater", "how are you"), (6, 22, "Participant", "I slept badly")]
TIERS = {who: [(start, end, text)] for start, end, who, text in ROWS}


def read(content, speaker=None, recording="talk.wav"):
    return TurnsFile(("t", content.encode() if isinstance(content, str) else content)).read(recording, speaker)


@pytest.mark.parametrize(
    ("case", "speaker", "kept", "warning"),
    [
        ("elan-time-origin.eaf", None, (6, 22), "offset in ELAN, which was added: “5 s”"),
        ("textgrid-binary.TextGrid", None, (6, 22), None),
        ("amazon-transcribe.json", "spk_1", (6, 22), None),
        ("whisperx-two-speakers.json", "SPEAKER_01", (6, 22), None),
        ("vtt-unnamed-cue.vtt", None, (6, 20), "1 stretch(es) name no speaker"),
    ],
)
def test_each_case(case, speaker, kept, warning):
    turns, warnings = TurnsFile(CASES / case).read("talk.wav", speaker)
    assert turns.kept == [kept]
    assert [warning in each for each in warnings] == ([True] if warning else [])


def test_each_linked_recording_has_its_own_origin():
    content = writers.eaf(TIERS, {"talk.mp4": 0, "my%20talk.wav": 2000, "talk.wav": 500})
    assert [read(content, None, name)[0].kept for name in ("a/Talk.mp4", "my talk.flac")] == [[(6, 22)], [(8, 24)]]
    with pytest.raises(TccError, match="different offsets"):
        read(content, None, "talk.flac")


def test_elans_frames_and_unaligned_slots():
    assert read(writers.eaf({"Participant": [(0.05, 0.1, "")]}, units="PAL-frames"))[0].kept == [(2, 4)]
    content = writers.eaf({"Participant": [(1, 2, "a"), (3, 4, "b"), (5, 6, "c")]}).replace('REF1="t2"', 'REF1="t1"')
    turns, warnings = read(content.replace(' TIME_VALUE="2000"', "").replace(' TIME_VALUE="6000"', ""))
    assert turns.kept == [(1, 4)]
    assert "1 annotation(s) are not aligned" in warnings[0]


def test_a_dependent_tier_may_name_the_speakers():
    names = "".join(
        f'<REF_ANNOTATION ANNOTATION_REF="a{2 * n}"><ANNOTATION_VALUE>{row[2]}</ANNOTATION_VALUE></REF_ANNOTATION>'
        for n, row in enumerate(ROWS)
    )
    content = writers.eaf({"said": [(start, end, text) for start, end, _, text in ROWS]})
    content = content.replace("</TIER>", f'</TIER><TIER TIER_ID="who" PARENT_REF="said">{names}</TIER>')
    assert read(content)[0].kept == [(6, 22)]


@pytest.mark.parametrize(
    "content",
    [
        "Rater\t0.0\t6.0\t6.0\thow\nParticipant\t6.0\t22.0\t16.0\tbadly\n",
        "Rater\t7\t0.0\t6.0\t6.0\t3\nParticipant\t101\t6.0\t22.0\t16.0\tbadly\n",
        "Rater\t\t0\t6000\t6000\thow\nParticipant\t\t6000\t22000\t16000\tbadly\n",
        "Rater\t\t0.0\t6.0\thow\ttalk.eaf\nParticipant\t\t6.0\t22.0\tso\ttalk.eaf\nParticipant\t\t30.0\t31.0\tso\tb.eaf\n",
        "Begin Time - msec\tEnd Time - msec\tRater\tParticipant\n0\t6000\thow\t\n6000\t22000\t\tbadly\n",
    ],
    ids=["no participant column", "numbered participants", "milliseconds", "several files", "a column for each tier"],
)
def test_elans_exports(content):
    turns, _ = read(content)
    assert (turns.kept, turns.of_others) == ([(6, 22)], [(0, 6)])


@pytest.mark.parametrize("name", ["Ann", "Zoë", "王芳", "𠮷田"])
@pytest.mark.parametrize("form", writers.PRAAT_FORMS)
def test_every_form_that_praat_saves(form, name):
    grid = writers.textgrid({name: [(6, 22, 'a "b" [1]\n! 5 c')], "Rater": TIERS["Rater"]}, points=(1, 2))
    turns, warnings = read(writers.saved_by_praat(grid, form), name)
    assert (turns.participant, turns.kept, turns.of_others) == (name, [(6, 22)], [(0, 6)])
    assert warnings == ["In t, 2 point(s) in time were left out, since a turn has a length: “beeps”."]


def test_an_interval_of_no_length_costs_no_other():
    heading = 'File type = "ooTextFile"\n"TextGrid"\n0 9 <exists> 1 "IntervalTier" "Participant" 0 9 2\n'
    assert read(heading + '4 4 "" 4 9 "yes"')[0].kept == [(4, 9)]


def test_words_without_times_or_a_speaker():
    words = [
        {"start": 0, "end": 2, "speaker": "A"},
        {"word": "2014"},
        {"start": 3, "end": 4, "speaker": "A"},
        {"start": 4, "end": 5},
        {"start": 6, "end": 9, "speaker": "B"},
    ]
    segments = [
        {"start": 0, "end": 9, "speaker": "A", "words": words},
        {"start": 10, "end": 14, "speaker": "A", "words": [{"word": "12"}, {"start": 11, "end": 12, "speaker": "A"}]},
        {"start": 15, "end": 16, "speaker": None},
    ]
    turns, warnings = read(json.dumps({"segments": segments}), "A")
    assert (turns.kept, turns.of_others) == ([(0, 4), (10, 14)], [(6, 9)])
    assert [each[:17] for each in warnings] == ["In t, 1 stretch(e", "In t, 1 word(s) b"]


def test_every_bullet_of_an_utterance_counts():
    turns, warnings = read(
        "@Begin\n*PAR:\tone \x150_1000\x15 two\n\tthree . \x151500_3000\x15\n%wor:\tone \x150_9000\x15\n"
        "*INV:\tmhm .\n*PAR:\t0 [=! coughs] . \x153000_4000\x15\n*PAR:\tfour . \x155000_6000\x15\n@End\n",
        "PAR",
    )
    assert turns.kept == [(0, 1), (1.5, 3), (5, 6)]
    assert "1 utterance(s) have no time bullet" in warnings[0]
    assert "1 utterance(s) hold no words" in warnings[1]


@pytest.mark.parametrize(
    ("times", "kept"),
    [
        ("0:0:2.90 --> 0:0:5.320", (2.09, 5.32)),
        ("0:0:2.5 --> 0:0:5.320", (2.5, 5.32)),
        ("0:0:2.25 --> 0:0:5.125", (2.25, 5.125)),
        ("00:00:02.90 --> 00:00:05.320", (2.9, 5.32)),
        ("00:02.000 --> 01:05.000 align:start", (2, 65)),
        ("0:00:02 --> 0:00:05", (2, 5)),
    ],
)
def test_short_times(times, kept):
    assert read(f"WEBVTT\n\n{times}\n<v Participant>Yes</v>\n")[0].kept == [kept]


def test_teams_transcript_as_plain_text():
    assert read("0:0:0.0 --> 0:0:6.0\nDr Ng\nHello.\n0:0:6.0 --> 0:0:22.0\nAnn\nHi.\n", "Ann")[0].kept == [(6, 22)]


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (writers.subtitles([*ROWS, (22, 26, "Participant", "Yes\nRater: Thanks")]), "1 cue(s) hold several voices"),
        (writers.subtitles([*ROWS, (22, 26, "Participant", "a</v><v Rater>b")], voice="<v {who}>{text}"), "several"),
        (writers.subtitles([*ROWS, (22, 26, "", "and I said: no")]), "1 stretch(es) name no speaker"),
        (writers.subtitles([*ROWS, (22, 26, "Participant", "[Music]")]), "silence or noise"),
        (writers.subtitles(ROWS) + "\n00:0x:22 --> 00:00:26\nParticipant: So\n", "1 cue(s) have times that cannot"),
        ("start,end,speaker\n0,6,Rater\n6,22,Participant\n22,26,\n", "1 stretch(es) name no speaker"),
        ("0\t6\tRater\n6\t22\tParticipant\n22\t26\tsilence\n", "silence or noise"),
        ("0\t6\tRater\n6\t22\tParticipant\n9\t9\tcough\n", "1 point(s)"),
        (
            "SPEAKER talk 1 0 6 <NA> <NA> Rater <NA>\nSPEAKER talk 1 6 16 <NA> <NA> Participant <NA>\n"
            "NON-SPEECH talk 1 22 4 <NA> noise <NA> <NA>\n",
            "1 line(s) are no SPEAKER lines",
        ),
    ],
)
def test_what_is_skipped_is_counted(content, warning):
    turns, (said,) = read(content)
    assert (turns.kept, turns.of_others) == ([(6, 22)], [(0, 6)])
    assert warning in said


@pytest.mark.parametrize("content", ["start,end\n0,6\n8,9\n", "start,end,speaker\n0,6,\n8,9,\n", "0\t6\n8\t9\n"])
def test_turns_without_any_speaker_say_so(content):
    turns, warnings = read(content)
    assert turns.kept == [(0, 6), (8, 9)]
    assert warnings == ["In t, 2 turn(s) name no speaker, and were all taken for the participant's."]


def _zipped(member):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(member, "")
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ('{"audio_url": "", "utterances": [{"start": 0, "end": 6000, "speaker": "A"}]}', "AssemblyAI"),
        ('{"metadata": {}, "results": {"channels": []}}', "Deepgram"),
        ('{"results": [{"alternatives": []}]}', "Google"),
        ('{"monologues": []}', "Rev JSON"),
        ('{"results": {"transcripts": []}}', "Amazon Transcribe JSON without speakers"),
        ('<?xml version="1.0"?>\n<Trans>', "Transcriber"),
        ('<?xml version="1.0"?>\n<basic-transcription>', "EXMARaLDA"),
        ('File type = "ooTextFile"\nObject class = "Pitch 1"\n', "Praat Pitch"),
        (_zipped("word/document.xml"), "Word document"),
        (b"%PDF-1.7", "PDF"),
        (b"RIFF\0\0\0\0WAVEfmt ", "recording"),
    ],
)
def test_a_format_that_is_not_read_is_named(content, kind):
    with pytest.raises(TccError, match=kind):
        read(content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[{"start": 0, "end": Infinity}]', "cannot be"),
        ('[{"start": NaN, "end": 1}]', "cannot be"),
        ("start,end\n0,1e99\n", "cannot be"),
        (writers.eaf(TIERS, {"talk.wav": "inf"}), "cannot be"),
        (writers.textgrid(TIERS).replace("\n22\n", "\n1e999\n"), "cannot be"),
        (writers.textgrid(TIERS).rsplit("22", 1)[0], "ends before"),
        ((CASES / "textgrid-binary.TextGrid").read_bytes()[:100], "cannot be read"),
        ("[" * 100_000, "nested"),
        ("<ANNOTATION_DOCUMENT>" + '<TIER TIER_ID="a">' * 100_000, "nested"),
        (writers.eaf({f"t{n}": [(0, 1, "")] for n in range(1001)}), "1,000 tiers"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_absurd_files_are_refused(content, cause):
    with pytest.raises(TccError, match=cause):
        read(content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("heading", "entry"),
    [
        ("WEBVTT\n", "-->"),
        ("@Begin", "\n*"),
        ("[", "{"),
        ("<ANNOTATION_DOCUMENT>", "<REF_ANNOTATION "),
        ('File type = "ooTextFile"', '""'),
    ],
)
def test_entries_are_counted_before_they_are_parsed(heading, entry, encoding):
    with pytest.raises(TccError, match="limit of 100,000 rows"):
        read((heading + entry * (limits.TURNS_ENTRIES + 1)).encode(encoding))
