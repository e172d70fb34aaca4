"""Language measures, by hand and by what must leave them unchanged."""

import numpy as np
import pytest
from hypothesis import given, strategies as st

from tcc_core.features.words import measuring, passages
from tcc_core.features.words.definitions import WRONG_PASSAGE
from tcc_core.features.words.measuring import measure, without_absent_fillers
from tcc_core.features.words.tokens import tokens
from tcc_core.features.words.transcripts import transcript_of
from tests.words.made import LOW, PLAIN, file_of

ANSWER = "Um, I don't know, I'm not sure my well-known dog likes me [laughs] and uh we never go to the old park now."
"""20 words, of which 4 are first-person and 3 negations, and 2 fillers."""
GERMAN = "Ähm, ich weiß es nicht, er kommt um acht und mein Hund hat keine Lust auf den langen Weg zum Park."
PASSAGE = " ".join(PLAIN)


def interview(answers, length_s=10):
    rows = []
    for n, text in enumerate(answers):
        start = n * (length_s + 5)
        rows += [(start, start + 3, "I", "And how was that for you?"), (start + 4, start + 4 + length_s, "P", text)]
    return rows


def values(rows, passage=None, **more):
    return measure([file_of(rows, **more)], passage).values


def test_the_measures_of_an_interview_counted_by_hand():
    found = values(interview([ANSWER] * 3))
    expected = {"words_per_min": 120, "words_per_answer": 20, "first_person_percent": 20, "negation_percent": 15}
    assert found == found | expected | {"fillers_per_100_words": 10, "lexical_diversity": 0.4}


def test_german_has_its_own_lists_and_no_sentiment():
    found = measure([file_of(interview([GERMAN] * 3))])
    assert (found.language, found.words) == ("de", 60)
    assert found.values == found.values | {
        "first_person_percent": 10,
        "negation_percent": 10,
        "fillers_per_100_words": 5,
    }
    assert "sentiment" not in found.values
    assert found.reasons == ["These are not measured in German: sentiment."]


def test_other_languages_get_only_what_needs_no_list():
    spanish = "No sé qué decir, la verdad es que no duermo bien y me cuesta mucho salir de casa por las mañanas."
    assert set(values(interview([spanish] * 3))) == {"words_per_min", "words_per_answer", "lexical_diversity"}
    assert values(interview(["我最近睡得不太好，每天都觉得很累，也不想出门见朋友。"] * 3)) == {}


@given(st.lists(st.sampled_from(LOW + PLAIN), min_size=12, max_size=12), st.data())
def test_how_a_transcript_is_typed_changes_nothing(sentences, data):
    answers = [" ".join(sentences[n : n + 3]) for n in range(0, 12, 3)]
    styles = [
        str.upper,
        lambda text: text.replace("'", "’"),
        lambda text: text.replace("'", ""),
        lambda text: text.replace(" and ", ",and ").replace(" the ", "...the ") + "!",
        lambda text: f"<sigh> {text} (laughs) [inaudible] xxx",
        lambda text: text.replace(" ", " -- ", 1),
    ]
    rows = []
    for start, end, who, text in interview([data.draw(st.sampled_from(styles))(text) for text in answers]):
        first, _, rest = text.partition(" ")
        is_split = who == "P" and data.draw(st.booleans()) and bool(tokens(first))
        rows += [(start, start + 1, who, first), (start + 3, end, who, rest)] if is_split else [(start, end, who, text)]
        rows += [(start + 5, start + 6, "I", "mhm")] * (who == "P" and data.draw(st.booleans()))
    assert values(rows) == values(interview(answers))


def test_the_interviewers_words_never_count():
    rows = interview([ANSWER] * 3)
    assert values([(a, b, who, text if who == "P" else "I never, no, not me!") for a, b, who, text in rows]) == values(
        rows
    )


@given(st.lists(st.sampled_from("abcdefghijklmnopqrstuvwxyz"), min_size=50, max_size=200))
def test_diversity_is_the_mean_over_every_window(said):
    windows = [len(set(said[at : at + 50])) / 50 for at in range(len(said) - 49)]
    assert measuring.diversity(said) == pytest.approx(np.mean(windows))


def test_diversity_and_sentiment_do_not_depend_on_length():
    rng, stock = np.random.default_rng(0), tokens(" ".join(LOW + PLAIN[:2]))
    for way in (measuring.diversity, measuring.sentiment):
        short, long = (
            np.mean([way(rng.choice(stock, size).tolist()) for _ in range(count)])
            for size, count in ((60, 150), (900, 12))
        )
        assert short == pytest.approx(long, abs=0.05)
    assert measuring.sentiment(tokens(" ".join(LOW))) < -0.2 < 0.1 < measuring.sentiment(tokens(" ".join(PLAIN)))


@pytest.mark.parametrize(
    ("rows", "more", "reason"),
    [
        (interview(["Not too bad."] * 3, 1), {}, "under 20 words"),
        (interview([ANSWER, ANSWER, ANSWER, "[inaudible]"]), {}, "has no words"),
        (interview([ANSWER] * 3, 40), {}, "as if they were a summary"),
        (interview([ANSWER] * 3, 1), {}, "as if they were a summary"),
    ],
)
def test_what_rests_on_too_little_is_left_empty(rows, more, reason):
    found = measure([file_of(rows, **more)])
    assert found.values == {}
    assert reason in found.reasons[0]


@pytest.mark.parametrize("label", ["TODO", "n/a", "Well [inaudible]"])
def test_a_placeholder_is_speech_without_words(label):
    assert values(interview([ANSWER] * 4 + [label])) == {}


def test_a_row_of_laughter_is_no_speech_without_words():
    assert values(interview([ANSWER] * 4 + ["<laughter>"]))["negation_percent"] == 15


def test_speech_in_brackets_is_not_dropped_silently():
    found = measure([file_of(interview([ANSWER.replace("I don't know", "[I don't know]")] * 3))])
    assert "stand in brackets" in found.reasons[-1]
    assert measure([file_of(interview([f"{ANSWER} [long pause] (clears throat) #00:01:23-4#"] * 3))]).reasons == []


def test_gaps_that_could_hold_questions_give_no_rate():
    alone = [row for row in interview([ANSWER] * 3) if row[2] == "P"]
    assert "words_per_min" not in values(alone)
    assert values(alone, task="reading") == {"words_per_min": 90}


def test_answers_do_not_depend_on_how_the_interviewer_is_cut():
    rows = [row for row in interview([ANSWER] * 3) if row[2] == "P"]
    rows += [(15 * n + step / 2, 15 * n + step / 2 + 0.4, "I", "more") for n in range(3) for step in range(4)]
    assert values(rows)["words_per_answer"] == 20
    hummed = [*rows, (44.5, 45.5, "I", "Mm-hm."), (46, 55, "P", ANSWER)]
    assert values(hummed)["words_per_answer"] == pytest.approx(80 / 3, abs=1e-3)


def test_a_few_words_give_a_rate_and_no_shares():
    assert values(interview([ANSWER] * 2)) == {"words_per_min": 120}


def test_fillers_are_not_counted_where_nobody_has_any():
    tidy, verbatim = (
        measure([file_of(interview([text] * 3))]) for text in (ANSWER.replace("Um,", "").replace("uh", ""), ANSWER)
    )
    assert [each.values.get(measuring.FILLERS) for each in without_absent_fillers([tidy, verbatim])] == [0, 10]
    assert [each.values.get(measuring.FILLERS) for each in without_absent_fillers([tidy, tidy])] == [None, None]


def test_a_reading_gets_its_share_and_nothing_of_the_passages_own():
    words = PASSAGE.split()
    found = values([(0, 25, "P", " ".join([*words[:10], "um", "pardon", *words[16:]]))], PASSAGE)
    assert found.keys() == {"words_per_min", "passage_read_percent"}
    assert found["passage_read_percent"] == pytest.approx(100 * (len(words) - 6) / len(words), abs=1e-3)
    assert values([(0, 25, "P", PASSAGE)], task="reading").keys() == {"words_per_min"}
    assert passages.compare("Twenty-one well-known men don't come", tokens("21 well known men dont come."), "en") == (
        1,
        True,
    )
    assert passages.compare("the third of May, nineteen eighty-four", tokens("the 3rd of May 1984"), "en")[0] == 1


def test_a_wrong_passage_is_empty_until_it_is_kept():
    rows = [(0, 20, "P", " ".join(LOW))]
    assert measure([file_of(rows)], PASSAGE).reasons == [measuring.NOT_THE_PASSAGE]
    assert values(rows, PASSAGE, review={WRONG_PASSAGE: "She was agitated"})["passage_read_percent"] < 20
    rambling = np.random.default_rng(0).choice(tokens(PASSAGE), 1500).tolist()
    assert not passages.compare(PASSAGE, rambling, "en")[1]


def test_a_correction_holds_only_while_its_line_does():
    file = file_of(interview([ANSWER] * 3))
    file = file.but(corrected_words={transcript_of(file).own[0].key: "Nothing at all."})
    assert transcript_of(file).text.startswith("Nothing at all. Um")
    reworded = transcript_of(file_of(interview(["Quite new."] * 3), corrected_words=file.corrected_words))
    assert reworded.text.startswith("Quite new.")
    assert "1 correction(s)" in reworded.warnings[-1]
    assert (
        "Corrections were made" in measure([file_of(interview(LOW), corrected_words=file.corrected_words)]).reasons[-1]
    )
    fixed = {transcript_of(file_of(interview(LOW))).own[0].key: "Nothing at all."}
    assert transcript_of(file_of(interview(LOW, 9.99), corrected_words=fixed)).text.startswith("Nothing at all.")
