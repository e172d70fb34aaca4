"""Adding is a three-way merge. Each case here once gave a wrong number in silence."""

import os
import random
import shutil

import pytest

import tcc_core
from tcc_core.cohorts import editing, erase
from tcc_core.cohorts.relocating import relocate
from tcc_core.importers import importing, previews
from tcc_core.importers.requests import ImportRequest
from tcc_core.records.importing import Correction
from tcc_core.storage import cohort_store
from tests.cohorts.study_model import digest, sound
from tests.importers.tables import reasons
from tests.speech import write
from tests.tools import save, tcc

HEADER = "participant,visit,phq9,sex"
ROWS = ["007,baseline,4,f", "031,baseline,9,m", "032,baseline,21,f"]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "clinic"


@pytest.fixture
def sheet(folder):
    """Cohort "c" has `ROWS`, with the sounds 1 to 3. This writes the sheet again."""

    def sheet(*rows, name="t.csv", header=HEADER):
        return write(folder / name, "\n".join([header, *rows]))

    for number, row in enumerate(ROWS, 1):
        write(folder / f"{row[:3]}_baseline.wav", sound(number))
    tcc("import", sheet(*ROWS), "--name", "c")
    return sheet


def add(*words, status=0):
    return tcc("import", "--name", "c", "--add", "--json", *words, status=status)


def correct(participant, visit="baseline", **changes):
    return editing.correct("c", [Correction(participant=participant, visit=visit, **changes)])


def held(name="c"):
    """Each visit's total, sex and sounds."""
    sounds = {digest(number): number for number in range(1, 10)}
    return {
        " ".join(visit.id).removesuffix(" baseline"): (
            visit.scores.get("PHQ-9"),
            visit.info.get("sex"),
            [sounds[file.sha256] for file in visit.files],
        )
        for visit in cohort_store.load(name).visits
    }


FIRST = {"007": (4, "f", [1]), "031": (9, "m", [2]), "032": (21, "f", [3])}
OTHERS = {name: FIRST[name] for name in ("007", "031")}


@pytest.mark.parametrize("files", ["renamed", "left", "overwritten"])
@pytest.mark.parametrize("adds_between", [False, True])
def test_a_corrected_id_can_be_given_to_someone_else(files, adds_between, sheet, folder):
    correct("032", new_participant="023")
    if files == "renamed":
        (folder / "032_baseline.wav").rename(folder / "023_baseline.wav")
    if adds_between:
        add(sheet(*ROWS[:2], "023,baseline,21,f"))
    if files != "left":
        write(folder / "032_baseline.wav", sound(4))
    add(sheet(*ROWS[:2], "023,baseline,21,f", "032,baseline,2,m"))
    theirs = {"renamed": ([3], [4]), "left": ([3], []), "overwritten": ([], [4])}[files]
    assert held() == OTHERS | {"023": (21, "f", theirs[0]), "032": (2, "m", theirs[1])}
    assert add().json["changes"] == []


@pytest.mark.parametrize("side", ["cohort", "source"])
def test_a_corrected_id_that_someone_else_then_gets_is_a_question(side, sheet, folder):
    correct("032", new_participant="023")
    write(folder / "023_baseline.wav", sound(4))
    assert "a row for each" in add(sheet(*ROWS, "023,baseline,2,m"), status=1).err
    add("--prefer", side)
    one, two = {"023": (21, "f", [3, 4])}, {"032": FIRST["032"], "023": (2, "m", [4])}
    assert held() == OTHERS | (one if side == "cohort" else two)
    assert add().json["conflicts"] == []


def test_an_overwritten_recording_is_a_change_and_is_measured_anew(sheet, folder):
    before = tcc_core.export("c").f0_median_hz.tolist()
    write(folder / "007_baseline.wav", sound(6))
    planned = add("--dry-run").json["changes"]
    assert [(each["participant"], each["detail"]) for each in planned] == [
        ("007", "007_baseline.wav was overwritten with other sound")
    ]
    assert add().json["changes"] == planned
    right = tcc_core.measure(folder / "007_baseline.wav").measures["f0_median_hz"]
    assert tcc_core.export("c").f0_median_hz.tolist() == pytest.approx([right, *before[1:]])
    assert right != pytest.approx(before[0], abs=5)


def test_two_files_of_one_size_and_age_that_swap_names_swap_visits(sheet, folder):
    first, second = folder / "007_baseline.wav", folder / "031_baseline.wav"
    os.utime(second, ns=(first.stat().st_atime_ns, first.stat().st_mtime_ns))
    assert add().json["changes"] == []
    first.rename(folder / "x")
    second.rename(first)
    (folder / "x").rename(second)
    add()
    assert held() == FIRST | {"007": (4, "f", [2]), "031": (9, "m", [1])}


def test_an_exclusion_is_not_carried_over_to_other_sound_unasked(sheet, folder):
    correct("007", file="007_baseline.wav", exclusion="The wrong person")
    write(folder / "007_baseline.wav", sound(6))
    assert "Does what the cohort has of its exclusion" in add(status=1).err
    assert add("--prefer", "source").json["files"] == 3


@pytest.mark.parametrize("new", ["320", "32"])
def test_a_person_who_is_renamed_in_the_source_stays_one(new, sheet, folder):
    correct("032", scores={"PHQ-9": 20})
    save("c", sound(5), "032", 11, visit="week 6")
    (folder / "032_baseline.wav").rename(folder / f"{new}_baseline.wav")
    said = add(sheet(*ROWS[:2], f"{new},baseline,21,f")).json
    assert held() == OTHERS | {new: (20, "f", [3]), f"{new} week 6": (11, "f", [5])}
    assert (said["excluded"], {each["kind"] for each in said["changes"]}) == ([], {"changed"})


def test_a_person_who_is_renamed_in_the_sheet_alone_is_a_question(sheet):
    assert "Was it renamed?" in add(sheet(*ROWS[:2], "320,baseline,21,f"), status=1).err
    add("--prefer", "source")
    assert held() == OTHERS | {"320": FIRST["032"]}


def test_a_score_that_is_emptied_goes_but_not_for_want_of_its_column(sheet):
    add(sheet("007,baseline,f", name="u.csv", header="participant,visit,sex"))
    assert held() == FIRST
    said = add(sheet(*ROWS[:2], "032,baseline,,f")).json
    assert [each["detail"] for each in said["changes"]] == ["PHQ-9: 21 becomes none"]
    assert "It has no PHQ-9" in reasons(cohort_store.load("c"))


def test_another_table_does_not_empty_a_score_unasked(sheet):
    assert "gives PHQ-9 as none" in add(sheet("032,baseline,,f", "031,baseline,9,m", name="u.csv"), status=1).err


def test_a_visit_of_another_day_does_not_take_an_earlier_ones_place(sheet):
    dated = f"{HEADER},date"
    add(sheet(*(f"{row},2026-01-05" for row in ROWS), header=dated))
    assert (
        "another date or recording"
        in add(sheet("032,baseline,5,f,2026-03-02", name="march.csv", header=dated), status=1).err
    )


@pytest.mark.parametrize(("side", "total"), [("cohort", 12), ("source", 15)])
def test_a_score_that_both_have_changed_is_asked_about_once(side, total, sheet):
    correct("032", scores={"PHQ-9": 12})
    before = cohort_store.path_of("c").read_bytes()
    (conflict,) = add(sheet(*ROWS[:2], "032,baseline,15,f"), "--dry-run").json["conflicts"]
    assert [conflict[key] for key in ("participant", "field", "was", "source", "cohort")] == [
        "032",
        "PHQ-9",
        21,
        15,
        12,
    ]
    assert "--prefer" in add(status=1).err
    assert "No disagreement has the key" in add("--prefer", f"abc={side}", status=1).err
    assert cohort_store.path_of("c").read_bytes() == before
    add("--prefer", f"{conflict['key']}={side}")
    assert (held()["032"][0], add().json["conflicts"], held()["032"][0]) == (total, [], total)


@pytest.mark.parametrize("side", ["cohort", "source"])
def test_a_row_that_was_deleted_is_kept_and_pointed_out_until_it_is_settled(side, sheet):
    for _ in range(2):
        (conflict,) = add(sheet(*ROWS[:2])).json["conflicts"]
        assert (conflict["participant"], conflict["needs_answer"], held()) == ("032", False, FIRST)
    add("--prefer", f"{conflict['key']}={side}")
    assert (add().json["conflicts"], held()) == ([], FIRST if side == "cohort" else OTHERS)


def test_a_retake_in_place_of_a_deleted_file_is_not_joined_to_it(sheet, folder):
    (folder / "007_baseline.wav").unlink()
    write(folder / "007_baseline_take2.wav", sound(6))
    assert "gone from its folder" in add(status=1).err
    add("--prefer", "source")
    assert held() == FIRST | {"007": (4, "f", [6])}


@pytest.mark.parametrize("mode", ["--add", "--replace"])
def test_erasing_whoever_got_a_recording_costs_its_giver_only_that(mode, sheet, folder):
    correct("007", file="007_baseline.wav", new_participant="031")
    erase.erase("c", "031")
    said = tcc("import", folder / "t.csv", "--name", "c", mode, "--json")
    assert held() == {"007": (4, "f", []), "032": FIRST["032"]}
    assert "007_baseline" not in said.out + said.err + cohort_store.path_of("c").read_text("utf-8")
    write(folder / "007_baseline.wav", sound(6))
    add()
    assert held()["007"] == (4, "f", [6])


@pytest.mark.parametrize("has_paths", [False, True])
def test_adding_looks_where_the_recordings_have_moved(has_paths, folder, tmp_path):
    def sheet(*people):
        rows = [f"{name},{name[1]}" + f",audio/{name}.wav" * has_paths for name in people]
        return write(folder / "t.csv", "\n".join(["participant,phq9" + ",path" * has_paths, *rows]))

    write(folder / "audio/P1.wav", sound(1))
    tcc("import", sheet("P1"), "--name", "c")
    relocate("c", moved := (folder / "audio").rename(tmp_path / "sound"))
    write(moved / "P2.wav", sound(2))
    said = add(sheet("P1", "P2")).json
    assert (held(), said["excluded"]) == ({"P1 1": (1, None, [1]), "P2 1": (2, None, [2])}, [])


def test_a_study_that_moved_whole_is_followed_by_adding_from_its_new_place(sheet, folder, tmp_path):
    correct("007", file="007_baseline.wav", exclusion="Noise")
    said = add(folder.rename(tmp_path / "moved") / "t.csv").json
    assert (held(), said["files"], said["mapping"][0]["file"]) == (FIRST, 2, "007_baseline.wav")


def test_notes_go_when_they_are_no_longer_true(folder):
    def said():
        cohort = cohort_store.load("c")
        return " ".join(cohort.notes) + reasons(cohort)

    tcc("import", write(folder / "enrolled.csv", "participant,phq9\nP1,\nP2,\n"), "--name", "c")
    assert "No visit has a score yet" in said()
    assert "No visit has a recording yet" in said()
    for number in (1, 2):
        write(folder / f"P{number}.wav", sound(number))
    add(write(folder / "week1.csv", "participant,phq9\nP1,15\n"))
    assert ("yet" in said(), "Every visit is" in said(), "It has no PHQ-9" in said()) == (False, True, True)
    correct("P2", "1", scores={"PHQ-9": 2})
    assert ("Every visit is" in said(), "It has no PHQ-9" in said()) == (False, False)


def test_a_file_that_was_refused_is_not_promised_again_until_it_could_be_used(sheet, folder):
    write(folder / "040_baseline.wav", b"RIFF nonsense")
    for name in ("041", "042"):
        write(folder / f"{name}_baseline.wav", sound(5))
    first = add(sheet(*ROWS, "040,baseline,1,f", "041,baseline,2,f", "042,baseline,3,f"))
    assert "Once the recordings were opened" in first.err
    planned = add("--dry-run").json
    assert (planned["changes"], planned["files"], len(planned["excluded"]) >= 3) == ([], 3, True)
    for number, name in enumerate(("040", "041"), 6):
        write(folder / f"{name}_baseline.wav", sound(number))
    add()
    assert [held()[name][2] for name in ("040", "041", "042")] == [[6], [7], [5]]


def test_a_preview_is_not_stored_over_a_correction_that_came_after_it(sheet):
    planned = previews.preview(ImportRequest(sheet(*ROWS, "040,baseline,1,f"), "c", mode="add"))
    correct("007", scores={"PHQ-9": 5})
    with pytest.raises(tcc_core.TccError, match="changed meanwhile"):
        importing.carry_out(planned)
    importing.import_previewed(planned)
    assert (held()["007"][0], "040" in held()) == (5, True)


def as_in_format_2(corrections):
    """As that release stored it: with its corrections, and nothing of what the source said."""
    cohort = cohort_store.load("c")
    visits = [visit.but(number=0, files=[file.but(number=0) for file in visit.files]) for visit in cohort.visits]
    older = cohort.but(visits=visits, corrections=corrections, format_version=2)
    newer = {"source_said", "source_files", "last_number", "history", "note_sources", "spellings"}
    cohort_store.path_of("c").write_text(older.model_dump_json(exclude=newer), "utf-8")


def test_corrections_of_format_2_outlast_an_import_and_a_reused_id(sheet, folder):
    corrections = [
        Correction(participant="032", visit="baseline", new_participant="023"),
        Correction(participant="023", visit="baseline", scores={"PHQ-9": 20}),
        Correction(participant="031", visit="baseline", file="031_baseline.wav", new_participant="023", task="reading"),
        Correction(participant="007", visit="baseline", remove=True),
    ]
    editing.correct("c", corrections)
    as_in_format_2(corrections)
    expected = {"023": (20, "f", [3, 2]), "031": (9, "m", [])}
    assert (add().json["changes"], held()) == ([], expected)
    as_in_format_2(corrections)
    (folder / "032_baseline.wav").rename(folder / "023_baseline.wav")
    write(folder / "032_baseline.wav", sound(4))
    add(sheet(*ROWS[:2], "023,baseline,21,f", "032,baseline,2,m"))
    assert held() == expected | {"032": (2, "m", [4])}
    add("--readmit", "007")
    assert held()["007"] == FIRST["007"]


@pytest.mark.parametrize("seed", range(6))
def test_importing_a_and_adding_b_equals_importing_both(seed, tmp_path):
    chance, rows = random.Random(seed), []
    for number, (person, visit) in enumerate((p, v) for p in ("P1", "P2", "P3", "P4") for v in ("baseline", "week6")):
        rows.append(f"{person},{visit},{chance.choice(['', *range(28)])},{'fm'[int(person[1]) % 2]}")
        if number == 0 or chance.random() < 0.8:
            write(tmp_path / f"s/{person}_{visit}.wav", sound(number + 1))
    rows[0] = "P1,baseline,12,m"
    first = [rows[0], *chance.sample(rows[1:], chance.randrange(7))]
    second = rows if seed % 3 == 0 else [row for row in rows if row not in first]
    tcc("import", write(tmp_path / "s/a.csv", "\n".join([HEADER, *first])), "--name", "c")
    added = add(write(tmp_path / ("s/a.csv" if seed % 2 else "s/b.csv"), "\n".join([HEADER, *second]))).json
    shutil.rmtree(tmp_path / "home/cache")
    both = tcc("import", write(tmp_path / "s/all.csv", "\n".join([HEADER, *rows])), "--name", "d", "--json").json
    assert held() == held("d")
    for key in ("mapping", "excluded", "visit_order", "baseline", "positive_visits"):
        assert added[key] == both[key]
    assert set(added["notes"]) == set(both["notes"])
