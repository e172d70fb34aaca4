"""The words of every format of turns."""

import json

import pytest
from hypothesis import given, strategies as st

from tcc_core.features.words.tokens import tokens
from tcc_core.features.words.transcripts import transcript_of
from tcc_core.features.words.writing import WRITERS
from tcc_core.records.recordings import AudioFile
from tcc_core.turns.file import TurnsFile
from tests.turns import writers
from tests.words.made import LOW, PLAIN, file_of

ROWS = [
    (0, 2, "Interviewer", "How was your week?"),
    (2.5, 6, "Patient", "It wasn't good, I slept badly."),
    (6.5, 8, "Interviewer", "And the weekend, was that better?"),
    (8.5, 12, "Patient", "We went to Zürich & came home."),
]


def by_tier(rows, label=None):
    return {who: [(a, b, label or text) for a, b, own, text in rows if own == who] for _, _, who, _ in rows}


def word_rows(rows):
    return [
        (round(a + n * 0.4, 2), round(a + n * 0.4 + 0.3, 2), who, word)
        for a, _, who, text in rows
        for n, word in enumerate(text.split())
    ]


def table(rows, header="start\tend\tspeaker\ttext"):
    return "\n".join([header, *("\t".join(map(str, row)) for row in rows)]).lstrip()


def amazon(rows):
    items = []
    for start, end, _, word in word_rows(rows):
        items.append(
            {"start_time": str(start), "end_time": str(end), "alternatives": [{"content": word.rstrip(".,?")}]}
        )
        items += [{"alternatives": [{"content": word[-1]}]}] * (word[-1] in ".,?")
    segments = [{"start_time": str(a), "end_time": str(b), "speaker_label": who} for a, b, who, _ in rows]
    return json.dumps({"results": {"speaker_labels": {"segments": segments}, "items": items}})


def with_word_tiers(rows, label=None):
    fine = {f"{who} - words": own for who, own in by_tier(word_rows(rows)).items()}
    return writers.textgrid(by_tier(rows, label) | fine)


FORMATS = {
    "vtt": writers.subtitles,
    "srt": lambda rows: writers.subtitles(rows, "srt"),
    "voice tags": lambda rows: writers.subtitles(
        [(*row[:3], row[3].replace("&", "&amp;")) for row in rows], voice="<v {who}>{text}</v>"
    ),
    "textgrid": lambda rows: writers.textgrid(by_tier(rows)),
    "praat's table": lambda rows: writers.saved_by_praat(writers.textgrid(by_tier(rows)), "table"),
    "with word tiers": with_word_tiers,
    "marks with word tiers": lambda rows: with_word_tiers(rows, "x"),
    "an aligner's": lambda rows: writers.textgrid(
        {f"{who} - words": own for who, own in by_tier(word_rows(rows)).items()}
    ),
    "speakers and transcript": lambda rows: writers.textgrid(
        {"speaker": [row[:3] for row in rows], "transcript": [(a, b, text) for a, b, _, text in rows]}
    ),
    "names in the labels": lambda rows: writers.textgrid(
        by_tier([(*row[:3], f"{row[2][0]}: {row[3]}") for row in rows])
    ),
    "no header, and a confidence": lambda rows: table([(*row, 0.93) for row in rows], ""),
    "eaf": lambda rows: writers.eaf(by_tier(rows)),
    "chat": writers.chat,
    "whisperx": lambda rows: writers.whisperx(word_rows(rows), per_segment=4),
    "segments": lambda rows: json.dumps([{"start": a, "end": b, "speaker": who, "text": t} for a, b, who, t in rows]),
    "amazon": amazon,
    "table": table,
    "another heading": lambda rows: table(rows, "start\tend\tspeaker\tGesagt"),
    "beside notes": lambda rows: table(
        [(*row, "she looked away for a while") for row in rows], "start\tend\tspeaker\twords\tnotes"
    ),
    "no header": lambda rows: table(rows, ""),
}


def read(content, speaker="Patient"):
    data = content if isinstance(content, bytes) else content.encode()
    return transcript_of(AudioFile(path="a.wav", turns=TurnsFile(("a.txt", data)).turns_for("a.wav", speaker)))


def said(lines):
    return [token for line in lines for token in line.tokens]


@st.composite
def talks(draw):
    texts = draw(st.lists(st.sampled_from(LOW + PLAIN), min_size=4, max_size=8, unique=True))
    return [
        (5 * n, 5 * n + 4.5, ("Interviewer", "Patient")[n % 2], f"{text.capitalize()}.") for n, text in enumerate(texts)
    ]


def check(transcript, rows):
    for who, lines in (("Patient", transcript.own), ("Interviewer", transcript.of_others)):
        assert said(lines) == tokens(" ".join(text for _, _, own, text in rows if own == who))


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_keeps_each_speakers_words(name):
    rows = [(3 * n + a, 3 * n + b + 1, who, text) for n, (a, b, who, text) in enumerate(ROWS)]
    check(read(FORMATS[name](rows)), rows)


@given(talks(), st.sampled_from(sorted(FORMATS.keys() - {"praat's table"})), st.sampled_from(sorted(WRITERS)))
def test_a_download_reads_back_as_the_same_words(rows, name, ending):
    transcript = read(FORMATS[name](rows))
    check(transcript, rows)
    again = read(WRITERS[ending](transcript, 60), transcript.participant)
    check(again, rows)
    assert again.turns.kept == transcript.turns.kept


@pytest.mark.parametrize(
    "label", ["x", "speech", "sounding", "1", "Patient", "answer", "turn 3", "the patient is speaking"]
)
def test_a_mark_is_no_transcript(label):
    rows = [(5 * n, 5 * n + 4, ("Interviewer", "Patient")[n % 2], "") for n in range(8)]
    assert read(writers.textgrid(by_tier(rows, label))) is None
    assert read(table([(*row[:3], label) for row in rows])) is None


def test_notes_and_phones_are_no_transcript():
    notes = [(*row[:3], f"she looked away {'again ' * n}for a while") for n, row in enumerate(ROWS)]
    assert read(table(notes, "start\tend\tspeaker\tcomment")) is None
    phones = [
        (n / 10, (n + 1) / 10, phone)
        for n, phone in enumerate(["DH", "AH", "K", "AE", "T", "S", "AE", "T", "AA", "N", "M", "AE", "T"])
    ]
    assert read(writers.textgrid({"Patient": [(0, 2, "x")], "Patient - phones": phones})) is None


def test_two_columns_of_sentences_are_not_guessed_between():
    content = table([(*row, row[3][::-1]) for row in ROWS], "start\tend\tspeaker\tOriginal\tEnglish text")
    turns, warnings = TurnsFile(("a.tsv", content.encode())).read("a.wav", "Patient")
    assert not any(turns.words)
    assert any("could each be what was said" in warning for warning in warnings)


def test_a_corrected_sentence_wins_over_its_timed_words():
    words = [{"word": "hat", "start": 0, "end": 1}, {"word": "fell", "start": 1, "end": 2}]
    segment = {"start": 0, "end": 2, "speaker": "Patient", "words": words}
    assert read(json.dumps([segment | {"text": "Hat fell."}])).own[0].timed_words() == [("hat", 0, 1), ("fell", 1, 2)]
    assert read(json.dumps([segment | {"text": "Cat fell."}])).text == "Cat fell."


def test_chats_codes_are_no_words():
    text = "&-um <I want> [/] I want &+co (.) 0a cookie@c &=laughs (be)cause xxx ice+cream [: dessert] +..."
    assert said(read(writers.chat([(0, 5, "PAR", text)]), "PAR").own) == [
        "um",
        "i",
        "want",
        "i",
        "want",
        "cookie",
        "because",
        "ice",
        "cream",
    ]


def test_words_stay_text_in_a_download():
    rows = [(0, 4, "P", 'I said "stop" <b>now</b> --> & left'), (5, 8, "<I>", "And then?")]
    transcript = transcript_of(file_of(rows))
    assert b"<b>" not in WRITERS["vtt"](transcript, 9)
    assert WRITERS["vtt"](transcript, 9).count(b"-->") == 2
    for write in WRITERS.values():
        assert read(write(transcript, 9), "P").text == rows[0][3]
