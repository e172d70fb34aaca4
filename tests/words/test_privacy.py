"""Words in a cohort: where they must not go, and their measures, which go everywhere."""

import json
import zipfile

import pandas as pd
import pytest

import tcc_core
from tcc_core.features.words.definitions import LANGUAGE_MEASURES
from tcc_core.features.words.transcripts import transcript_of
from tcc_core.storage import cohort_store
from tests.speech import dialogue, voice, write
from tests.tools import tcc
from tests.turns.writers import subtitles
from tests.words.made import SECRET, make_talks, rows_of

PLAN = 'scale = "PHQ-9"\n[primary]\noutcome = "negation_percent"\nassociation = "between"\n'


@pytest.fixture
def talks(tmp_path):
    tcc("import", table := make_talks(tmp_path / "talks", "words", people=12), "--name", "c")
    return table


def holds(path, text):
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return any(text.lower().encode() in archive.read(name).lower() for name in archive.namelist())
    return text.lower().encode() in path.read_bytes().lower()


def holders(folder, text):
    return [path.name for path in folder.rglob("*") if path.is_file() and holds(path, text)]


def test_measures_reach_the_export_the_study_and_the_plan_and_words_reach_none(talks, tmp_path):
    (out := tmp_path / "out").mkdir()
    said = [
        tcc("export", "c", "-o", out / "a.csv"),
        tcc("export", "c", "-o", out / "b.xlsx", "--deidentify"),
        tcc("pack", "c", "-o", out / "c.zip", "--deidentify", "--without-audio"),
        tcc("check", "c", "--json"),
        tcc("history", "c", "--json"),
        tcc("study", "c", "-o", out / "d.html"),
        explored := tcc("study", "c", "--json"),
        planned := tcc("study", "c", "--plan", write(tmp_path / "plan.toml", PLAN), "-o", out / "e.zip", "--json"),
    ]
    assert holders(out, SECRET) == []
    assert SECRET.lower() not in str(said).lower()
    assert holds(out / "e.zip", "Language measures were taken")
    table = pd.read_csv(out / "a.csv")
    assert table.groupby("label").negation_percent.mean().diff().abs().max() > 3
    assert {row["measure"] for row in explored.json["associations"] if row["family"] == "language"} >= {"sentiment"}
    assert planned.json["primary"][0]["outcome"] == "negation_percent"
    assert planned.json["primary"][0]["r"] == pytest.approx(table.negation_percent.corr(table["PHQ-9"]), abs=1e-3)

    tcc("unpack", out / "c.zip", "--name", "copy")
    measures = [name for name in LANGUAGE_MEASURES if name != "passage_read_percent"]
    for other in (tcc_core.export("copy"), pd.read_excel(out / "b.xlsx")):
        assert sorted(other[measures].values.tolist()) == sorted(table[measures].values.tolist())


def test_a_passage_needs_words(talks, tmp_path):
    assert (
        "and this has 0"
        in tcc("transcribe", "--cohort", "c", "--passage", write(tmp_path / "a.txt", " "), status=1).err
    )


def test_a_whole_pack_has_the_words_and_says_so(talks, tmp_path):
    assert "It holds the words of 12" in tcc("pack", "c", "-o", tmp_path / "c.zip", "--without-audio").err
    tcc("unpack", tmp_path / "c.zip", "--name", "copy")
    assert [each.text for each in tcc_core.transcribe(cohort="copy")] == [
        each.text for each in tcc_core.transcribe(cohort="c")
    ]


def test_an_own_column_keeps_its_name(tmp_path):
    table = make_talks(tmp_path, "words", people=2)
    pd.read_csv(table).assign(sentiment=[7, 8]).to_csv(table, index=False)
    tcc("import", table, "--name", "c")
    rows = tcc_core.export("c")
    assert (list(rows.sentiment), rows.sentiment_tcc.abs().max() < 1) == ([7, 8], True)


def test_a_cohort_that_was_stored_without_words_gets_them_from_its_unchanged_source(talks):
    path = cohort_store.path_of("c")
    stored = json.loads(path.read_bytes())
    for visit in stored["visits"]:
        turns = visit["files"][0]["turns"]
        turns["turns"] = [turn[:3] for turn in turns["turns"]]
    path.write_text(json.dumps(stored))
    assert not holds(path, SECRET)
    assert len(tcc("import", talks, "--name", "c", "--add", "--json").json["changes"]) == 12
    assert holds(path, SECRET)


def test_adding_again_takes_a_reworded_transcript_in(talks):
    before = tcc("study", "c", "--plan", write(talks.parent / "plan.toml", PLAN), "--json").json["fingerprint"]
    assert tcc("import", talks, "--name", "c", "--add", "--json").json["changes"] == []
    path = talks.parent / "P02.vtt"
    path.write_text(path.read_text().replace(SECRET, "nobody"))
    (change,) = tcc("import", talks, "--name", "c", "--add", "--json").json["changes"]
    assert "given words" in str(change)
    assert "with nobody" in transcript_of(cohort_store.load("c").visits[1].files[0]).text
    assert tcc("study", "c", "--saved-plan", "--json").json["fingerprint"] != before
    write(path, subtitles([(*row[:3], "[redacted]") for row in rows_of(2, "words")]))
    tcc("import", talks, "--name", "c", "--add")
    assert not cohort_store.load("c").visits[1].files[0].has_words


def test_erasing_takes_the_words_out_of_a_conversation_that_another_participant_keeps(tmp_path, home):
    rows = [(a, b, "Ann" if who == "Participant" else "Bob", text) for a, b, who, text in rows_of(1, "words")]
    write(tmp_path / "in" / "both.wav", dialogue(voice(1, 14), voice(2, 14)))
    write(tmp_path / "in" / "both.vtt", subtitles(rows))
    table = "path,participant,phq9,turns,speaker\nboth.wav,A1,3,both.vtt,Ann\nboth.wav,B2,15,both.vtt,Bob\n"
    tcc("import", table := write(tmp_path / "in" / "t.csv", table), "--name", "c")
    assert holders(home, SECRET) == ["c.json"]
    tcc("remove", "c", "--participant", "A1", "--yes")
    assert holders(home, SECRET) == []
    assert tcc("import", table, "--name", "c", "--add", "--json").json["changes"] == []
    assert holders(home, SECRET) == []
    assert transcript_of(cohort_store.load("c").visits[0].files[0]).text.startswith("Tell me.")
