"""Tables of turns that hold several recordings, or rows that are no speech."""

import pytest

from tcc_core import TccError
from tcc_core.turns.file import TurnsFile

TWO = "{0},0,4,Interviewer\n{0},5,15,Patient\n{1},0,10,Interviewer\n{1},11,30,Patient\n"


def read(content, recording="007.wav"):
    return TurnsFile(("t.csv", content.encode())).read(recording, "Patient")


@pytest.mark.parametrize(
    ("column", "values"),
    [("audio_file", ["007.wav", "008.wav"]), ("participant_id", ["007", "008"]), ("Proband", [7, 8])],
)
def test_a_column_of_any_name_tells_the_recordings_apart(column, values):
    content = f"{column},start,end,speaker\n" + TWO.format(*values)
    assert [read(content, name)[0].kept for name in ("007.wav", "008.wav")] == [[(5, 15)], [(11, 30)]]
    with pytest.raises(TccError, match="none is clearly 009"):
        read(content, "009.wav")


def test_two_columns_may_name_the_recording():
    rows = TWO.format("007,pre", "007,post") + TWO.format("008,post", "008,pre")
    assert read("id,visit,start,end,speaker\n" + rows, "007_post.wav")[0].kept == [(11, 30)]


@pytest.mark.parametrize("column", ["file", "Aufnahme"])
def test_a_recording_may_be_named_on_its_first_row_only(column):
    rows = "007,0,4,Interviewer\n,5,15,Patient\n008,0,10,Interviewer\n,11,30,Patient\n"
    assert read(f"{column},start,end,speaker\n{rows}")[0].kept == [(5, 15)]


@pytest.mark.parametrize(
    ("column", "cells"),
    [("turn", "1 2 3 4"), ("item", "7 7 8 8"), ("clip", "a.wav b.wav c.wav d.wav"), ("type", "question answer " * 2)],
)
def test_other_columns_change_nothing(column, cells):
    rows = ["0,6,Rater", "5,15,Patient", "16,20,Rater", "20,30,Patient"]
    lines = (f"{row},{cell}\n" for row, cell in zip(rows, cells.split(), strict=True))
    turns, warnings = read(f"start,end,speaker,{column}\n" + "".join(lines))
    assert (turns.kept, warnings) == ([(6, 15), (20, 30)], [])


def test_recordings_that_no_column_tells_apart_are_reported():
    assert "overlaps themself" in read("x,start,end,speaker\n" + TWO.format("a", "a"))[1][0]


@pytest.mark.parametrize(
    ("column", "rows"),
    [
        ("tier", "gaze,Patient,15,24\ngesture,Rater,6,12\n"),
        ("tier", "Blick,Patient,15,24\nGeste,Rater,6,12\n"),
        ("type", "pause,Patient,15,19\ncough,Rater,6,7\n"),
        ("Ebene", "Blick,Patient,10,24\nnod,Rater,6,12\n"),
    ],
)
def test_rows_of_other_kinds_are_left_out(column, rows):
    turns, (warning,) = read(f"{column},speaker,start,end\nspeech,Rater,0,4\nspeech,Patient,5,15\n{rows}")
    assert (turns.kept, turns.of_others) == ([(5, 15)], [(0, 4)])
    assert f"2 row(s) are no speech by their “{column}”" in warning


def test_kinds_that_nothing_settles_are_reported_or_refused():
    heading = "type,speaker,start,end\nRede,Patient,5,15\n"
    assert "count as speech: “Rede”, “Blick”" in read(heading + "Blick,Patient,15,20\n")[1][0]
    with pytest.raises(TccError, match="lie over each other"):
        read(heading + "Blick,Patient,8,20\n")
