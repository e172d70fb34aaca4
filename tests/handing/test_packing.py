"""One study in one file."""

import hashlib
import inspect
import itertools
import json
import random
import shutil
import tarfile
import zipfile

import pandas as pd
import pytest
from hypothesis import Phase, given, settings, strategies as st

import tcc_core
from tcc_core import workspace
from tcc_core.audio import sources
from tcc_core.cli import packing as commands
from tcc_core.cohorts import erase
from tcc_core.features.voice import measuring
from tcc_core.handing import archive, audio
from tcc_core.importers.importing import import_cohort
from tcc_core.importers.requests import ImportRequest
from tcc_core.records.importing import Assignment, ImportOptions
from tcc_core.storage import checkpoint_store, cohort_store, run_store
from tests.handing import made
from tests.handing.made import recording, visit
from tests.speech import make_clinic, voice, wav, write
from tests.tools import PHQ_9, save, spawn, tcc

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def rewritten(path, change):
    """A pack that someone has edited, with a manifest that fits it."""
    with zipfile.ZipFile(path) as zipped:
        members = {name: zipped.read(name) for name in zipped.namelist()}
    manifest, cohort = json.loads(members.pop("manifest.json")), json.loads(members["cohort.json"])
    change(manifest, cohort, members)
    members["cohort.json"] = json.dumps(cohort).encode()
    manifest["sha256"] = {name: hashlib.sha256(content).hexdigest() for name, content in members.items()}
    with zipfile.ZipFile(edited := path.with_stem("edited"), "w") as zipped:
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            zipped.writestr(name, content)
    return edited


def test_any_study_gives_the_same_export_elsewhere(tmp_path, elsewhere):
    numbers = itertools.count()
    text = st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]), min_size=1, max_size=8)
    files = st.builds(
        recording,
        st.sampled_from(["a.wav", "A.wav", "x/a.wav", "x_a.wav", "../up.flac", "ü ß.mp3", ".hidden", "con.wav"]),
        st.sampled_from(["", "reading", "vowel"]),
        exclusion=st.none() | text,
        channel=st.none() | st.just(2),
    )
    values = st.fixed_dictionaries(
        {
            "total": st.none() | st.integers(0, 27),
            "files": st.lists(files, max_size=2, unique_by=lambda file: file.path),
            "info": st.dictionaries(st.sampled_from(["arm", "note", "n"]), text | st.integers().map(str)),
        }
    )
    places = st.tuples(st.sampled_from(["007", "P2", "é"]), st.sampled_from(["baseline", "week6"]))

    @settings(max_examples=20, phases=[Phase.generate])
    @given(st.dictionaries(places, values, min_size=1), st.booleans())
    def check(rows, without_audio):
        home = elsewhere(f"case{next(numbers)}")
        visits = [visit(*place, **rows[place]) for place in sorted(rows)]
        before = made.store(home / "source" / "audio", visits, plan={"scale": "PHQ-9"}, protocol={"visits": []})
        expected = tcc_core.export("trial"), tcc_core.export("trial", deidentify=True)
        history = cohort_store.load("trial").history
        tcc_core.pack("trial", tmp_path / "p.zip", without_audio=without_audio)
        shutil.rmtree(home)
        elsewhere(f"case{next(numbers)}")
        after = cohort_store.load(tcc_core.unpack(tmp_path / "p.zip").name)
        pd.testing.assert_frame_equal(tcc_core.export("trial"), expected[0])
        pd.testing.assert_frame_equal(tcc_core.export("trial", deidentify=True), expected[1])
        assert (after.plan, after.protocol) == (before.plan, before.protocol)
        said = [[(each.at, each.action, each.participant) for each in own] for own in (history, after.history)]
        assert (said[1][: len(history)], after.history[-1].action) == (said[0], "unpack")
        for file in (file for each in after.visits for file in each.files):
            assert sources.location(after, file).resolve().is_relative_to(workspace.home())
            assert without_audio or sources.content_hash(after, file) == file.sha256

        (tmp_path / "p.zip").unlink(missing_ok=True)

    check()


def test_an_unpacked_study_is_trained_on_added_to_and_erased_from(study, clinic, tmp_path, elsewhere):
    save("study", wav(voice(90)), "S1", 12)
    predictions = tcc_core.load_run(study).predictions
    path = tmp_path / "p.zip"
    assert "17 recording(s), 1 run(s), 1 checkpoint(s)" in tcc("pack", "study", "-o", path).err
    assert (made.mode(path), cohort_store.load("study").history[-1].action) == (0o600, "pack")
    home = elsewhere()
    found = tcc("unpack", path, "--name", "moved", "--json").json
    (run,) = found["runs"]
    assert (found["name"], found["participants"], run) == ("moved", 17, study.replace("study", "moved", 1))
    info, card = run_store.load(run).info, checkpoint_store.read(checkpoint_store.locate("mine"))
    assert (info.cohort.name, card.cohort.name, card.run, info.command.split()[2]) == ("moved", "moved", run, "moved")
    pd.testing.assert_frame_equal(tcc_core.load_run(run).predictions, predictions)
    assert 0 <= tcc_core.score(clinic.parent / "audio" / "P001.wav", "mine").score <= 1
    assert len(tcc_core.train("moved", model="mfcc-logistic", folds=4).predictions) == 17

    grown = tcc("import", make_clinic(tmp_path / "grown", people=17), "--name", "moved", "--add", "--json").json
    assert (grown["participants"], grown["files"], grown["excluded"]) == (18, 18, [])
    assert set(grown) <= set(found)
    assert {change["participant"] for change in grown["changes"]} == {"P017"}
    new = write(tmp_path / "grown" / "audio" / "P005.wav", voice(77))
    tcc("import", "--name", "moved", "--add")
    moved = cohort_store.load("moved")
    assert sources.location(moved, moved.visits[4].files[0]) == new

    erase.erase("moved", "P003", erase.plan("moved", "P003").copies)
    assert len(list((home / "recordings" / "moved").iterdir())) == 15
    assert not [name for name, content in made.stored_files().items() if "P003" in name or b"P003" in content]
    erase.erase("moved")
    assert not made.stored_files()


def test_a_pack_without_audio_is_measured_first_and_finds_its_audio_again(tmp_path, elsewhere, monkeypatch):
    monkeypatch.setattr(measuring, "QUALITY_SAMPLE_S", 1)
    tcc_core.import_cohort(make_clinic(tmp_path / "clinic", people=1, seconds=5), name="c")
    save("c", wav(voice(90, 5)), "S1", 12)
    tcc("pack", "c", "-o", tmp_path / "p.zip", "--without-audio")
    assert b"RIFF" not in made.all_bytes(tmp_path / "p.zip")
    expected = tcc_core.export("c")
    elsewhere()
    assert "no audio" in tcc("unpack", tmp_path / "p.zip").err
    assert expected.f0_median_hz.notna().all()
    pd.testing.assert_frame_equal(tcc_core.export("c"), expected)
    assert "--without-audio" in tcc("pack", "c", "-o", tmp_path / "again.zip", status=1).err
    write(tmp_path / "clinic" / "saved.wav", voice(90, 5))
    tcc("relocate", "c", tmp_path / "clinic")
    assert not sources.missing(cohort_store.load("c"))


def test_files_that_were_settled_by_hand_stay_settled(tmp_path, elsewhere):
    table = write(tmp_path / "old" / "visits.csv", "participant,phq9\nP001,3\nP002,14\n")
    for number, name in enumerate(["P001", "P002", "sound check"]):
        write(table.parent / f"{name}.wav", voice(number, 5))
    options = ImportOptions(assignments={"sound check.wav": Assignment()})
    before = import_cohort(ImportRequest(table, "c", options))
    tcc_core.pack("c", tmp_path / "p.zip")
    table.parent.rename(tmp_path / "new")
    elsewhere()
    tcc_core.unpack(tmp_path / "p.zip")
    found = tcc("import", tmp_path / "new" / "visits.csv", "--name", "c", "--add", "--json").json
    assert (found["changes"], found["notes"]) == ([], before.notes)
    assert found["excluded"] == before.summary()["excluded"]


def test_a_name_that_is_taken_overwrites_nothing(study, tmp_path):
    tcc_core.pack("study", path := tmp_path / "p.zip")
    before = made.stored_files()
    for options, cause in [
        ([], "exists already"),
        (["--name", "STUDY"], "--name"),
        (["--name", "../x"], "cannot name"),
    ]:
        assert cause in tcc("unpack", path, *options, status=1).err
    assert made.stored_files() == before
    assert "so the pack's is mine-2" in tcc("unpack", path, "--name", "copy").err
    assert before.items() <= made.stored_files().items()
    assert checkpoint_store.read(checkpoint_store.locate("mine-2")).run == study.replace("study", "copy", 1)

    erase.erase("study")  # its run and its checkpoint stay, and its backup does not double them
    found = tcc("unpack", path, "--json").json
    assert (found["runs"], found["checkpoints"], len(run_store.own_paths())) == ([study], ["mine"], 2)


def test_results_that_hold_an_erased_person_stay_behind(study, tmp_path):
    erase.erase("study", "P003")
    said = tcc("pack", "study", "-o", tmp_path / "p.zip").err
    assert (f"Run {study} stays behind" in said, "Checkpoint mine stays behind" in said) == (True, True)
    assert b"P003" not in made.all_bytes(tmp_path / "p.zip")


def test_recordings_inside_archives(tmp_path, elsewhere):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("in/talk.wav", b"first" * 99)
    with tarfile.open(tmp_path / "b.tar.gz", "w:gz") as tarred:
        tarred.add(write(tmp_path / "loose", b"second" * 99), "in/talk.wav")
    files = [recording(name, member="in/talk.wav") for name in ("a.zip", "b.tar.gz")]
    made.store(tmp_path, [visit("a1", "1", files=files)])
    tcc_core.pack("trial", tmp_path / "p.zip")
    home = elsewhere()
    tcc_core.unpack(tmp_path / "p.zip")
    assert sorted(path.read_bytes() for path in home.glob("recordings/trial/*")) == [b"first" * 99, b"second" * 99]


def test_a_changed_or_missing_recording_is_never_packed_silently(trial, tmp_path):
    (out := tmp_path / "out").mkdir()
    path = write(sources.location(trial, trial.visits[2].files[0]), b"another sound")
    assert "has changed" in tcc("pack", "trial", "-o", out / "p.zip", status=1).err
    assert not list(out.iterdir())
    assert f"{path.name} was overwritten" in tcc("pack", "trial", "-o", tmp_path / "p.zip", "--without-audio").err
    path.unlink()
    assert f"{path.name}, so nothing" in tcc("pack", "trial", "-o", out / "p.zip", status=1).err


def test_only_an_earlier_pack_of_the_same_cohort_is_replaced(trial, tmp_path):
    made.store(tmp_path, [visit("a1", "1")], "other")
    tcc("pack", "other", "-o", tmp_path / "other.zip")
    for path in (tmp_path / "other.zip", write(tmp_path / "mine.zip", b"PK my photos")):
        assert "left alone" in tcc("pack", "trial", "-o", path, status=1).err
    (tmp_path / "other.zip").chmod(0o644)
    tcc("pack", "other", "-o", tmp_path / "other.zip")
    assert made.mode(tmp_path / "other.zip") == 0o600


def test_an_erasure_stops_a_pack_with_nothing_written(trial, tmp_path, monkeypatch):
    add = archive.Writer.add_manifest
    monkeypatch.setattr(archive.Writer, "add_manifest", lambda *given: (erase.erase("trial", "ZQ502"), add(*given)))
    (out := tmp_path / "out").mkdir()
    assert "erased" in tcc("pack", "trial", "-o", out / "p.zip", status=1).err
    assert not list(out.iterdir())


def test_any_truncation_or_flipped_bit_is_refused_or_harmless(tmp_path, elsewhere):
    made.store(tmp_path / "source", [visit("a1", "1", total=3), visit("a2", "1", total=12)])
    expected = tcc_core.export("trial")
    whole, rng, refused = tcc_core.pack("trial", tmp_path / "p.zip").read_bytes(), random.Random(1), 0
    elsewhere()
    for number in range(240):
        content = bytearray(whole[: rng.randrange(len(whole))] if number % 8 == 0 else whole)
        if number % 8:
            content[rng.randrange(len(whole)) if number % 2 else -rng.randrange(1, 400)] ^= 1 << rng.randrange(8)
        try:
            tcc_core.unpack(write(tmp_path / "bad.zip", bytes(content)))
        except tcc_core.TccError:
            refused += 1
            assert not made.stored_files()
        else:
            pd.testing.assert_frame_equal(tcc_core.export("trial"), expected)
            shutil.rmtree(workspace.home())
    assert refused > 150


def test_foreign_and_newer_files_are_refused(trial, tmp_path, elsewhere):
    path = tcc_core.pack("trial", tmp_path / "p.zip")
    tcc_core.export("trial", tmp_path / "t.xlsx")
    with zipfile.ZipFile(shutil.copy(path, tmp_path / "more.zip"), "a") as zipped:
        zipped.writestr("../outside.txt", "text")
    elsewhere()
    for file, cause in [
        (tmp_path / "t.xlsx", "not a study"),
        (write(tmp_path / "text.zip", "text"), "not a study"),
        (tmp_path / "source", "no file"),
        (tmp_path / "more.zip", "damaged"),
    ]:
        assert cause in tcc("unpack", file, status=1).err
    for change, cause in [
        (lambda manifest, *_: manifest.update(pack_version=2), "later release"),
        (lambda _, cohort, __: cohort.update(format_version=99), "upgrade"),
        (lambda manifest, *_: manifest.update(cohort="../x"), "cannot name"),
        (lambda manifest, *_: manifest.update(runs=["x"]), "damaged"),
        (lambda _, __, members: members.update({"audio/1.wav": b"other"}), "damaged"),
    ]:
        assert cause in tcc("unpack", rewritten(path, change), status=1).err
    assert not made.stored_files()


@pytest.mark.parametrize("without_audio", [False, True])
def test_no_path_in_a_pack_leads_outside(trial, tmp_path, elsewhere, without_audio):
    precious = write(tmp_path / "precious.wav", b"precious")

    def change(manifest, cohort, members):
        cohort.update(root=str(tmp_path), source=str(precious))
        cohort["source_files"] = [{"number": 1, "path": str(precious), "place": ["a", "b"], "visit": 1}]
        for file, path in zip(cohort["visits"][0]["files"], ["../../../precious.wav", str(precious)], strict=True):
            member = manifest["audio"].pop(audio.file_key(made.AudioFile(**file)), None)
            file.update(path=path, stored=True)
            if member:
                members[f"../{member}"] = members.pop(member)
                manifest["audio"][audio.file_key(made.AudioFile(**file))] = f"../{member}"

    edited = rewritten(tcc_core.pack("trial", tmp_path / "p.zip", without_audio=without_audio), change)
    home, outside = elsewhere(), set(tmp_path.rglob("*"))
    cohort = cohort_store.load(tcc_core.unpack(edited).name)
    assert all(sources.location(cohort, file).resolve().is_relative_to(home) for file in cohort.visits[0].files)
    assert (cohort.source, (home / cohort.source_files[0].path).is_relative_to(home)) == (None, True)
    erase.erase("trial", "ZQ501")
    assert {path for path in tmp_path.rglob("*") if not path.is_relative_to(home)} == outside
    assert precious.read_bytes() == b"precious"


def test_no_name_of_a_result_leads_outside(study, tmp_path, elsewhere):
    path = tcc_core.pack("study", tmp_path / "p.zip")
    elsewhere()
    for kind in ("runs", "checkpoints"):
        tcc("unpack", rewritten(path, lambda manifest, *_, kind=kind: manifest.update({kind: ["../../x"]})), status=1)
    assert not made.stored_files()


@pytest.mark.parametrize("step", ["archive.Reader.stream", "door.Door.adopt"])
def test_a_killed_unpack_shows_no_cohort_and_can_be_repeated(study, tmp_path, elsewhere, step):
    path = tcc_core.pack("study", tmp_path / "p.zip")
    elsewhere()
    script = "import os, sys, tcc_core; from tcc_core.handing import archive; from tcc_core.cohorts import door; "
    script += f"{step} = lambda *_: os._exit(9); tcc_core.unpack(sys.argv[1])"
    process = spawn("-c", script, path)
    process.communicate()
    assert (process.returncode, cohort_store.names()) == (9, [])
    workspace.sweep()
    assert not made.stored_files()
    assert tcc("unpack", path, "--json").json["runs"] == [study]


def test_sweeping_spares_an_unpacking_that_is_under_way():
    with workspace.staging() as staging:
        part = write(staging.path / "part", b"audio")
        workspace.sweep()
        assert part.exists()
    assert not staging.path.exists()


def test_a_cohort_of_saved_recordings_can_be_saved_into_again(tmp_path, elsewhere):
    save("c", wav(voice(1, 5)), "S1", 12, new_scales=[PHQ_9])
    tcc_core.pack("c", tmp_path / "p.zip")
    elsewhere()
    tcc_core.unpack(tmp_path / "p.zip")
    with pytest.raises(tcc_core.TccError, match="in the cohort already"):
        save("c", wav(voice(1, 5)), "S2", 3)
    assert save("c", wav(voice(2, 5)), "S2", 3).participant == "S2"


@pytest.mark.parametrize("name", ["pack", "unpack", "key"])
def test_each_command_has_a_call_with_its_options(name):
    options = set(inspect.signature(getattr(commands, name)).parameters) - {"as_json"}
    assert set(inspect.signature(getattr(tcc_core, name)).parameters) == options
