"""Codes for ids, days for dates, and nothing else of the person."""

import datetime
import hashlib
import io
import itertools
import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import Phase, given, settings, strategies as st

import tcc_core
from tcc_core.audio.recording import load_recording
from tcc_core.cohorts import erase, identity
from tcc_core.cohorts.visit_order import baseline_of, visit_names
from tcc_core.records.cohorts import Exclusion
from tcc_core.records.importing import ImportOptions
from tcc_core.records.recordings import Turn, Turns, Word, Words
from tcc_core.storage import code_secrets, cohort_store
from tests.handing import made
from tests.handing.made import recording, visit
from tests.speech import RATE, voice, write
from tests.tools import tcc

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def with_ids(**options):
    table = tcc_core.export("trial", deidentify=True, **options).rename(columns={"participant": "code"})
    return table.merge(tcc_core.key("trial")).sort_values("participant", kind="stable")


def test_only_chosen_columns_stay_and_the_key_leads_back(trial, tmp_path):
    (out := tmp_path / "out").mkdir()
    said = tcc("export", "trial", "-o", out / "t.csv", "--deidentify", "--keep", "bmi", "--leave-out", "sex").err
    assert "left out: full_name, email, sex, dob." in said
    assert "A voice, its words and its voiceprints identify a person" in said
    assert "anonymous" not in said
    assert sorted(path.name for path in out.iterdir()) == ["t-dictionary.csv", "t.csv"]
    table = pd.read_csv(out / "t.csv")
    assert set(table) & set(trial.own_columns) == {"age", "bmi", "arm"}
    assert (table.participant.is_monotonic_increasing, table.date.isna().all()) == (True, True)

    tcc("key", "trial", "-o", tmp_path / "key.csv")
    assert made.mode(tmp_path / "key.csv") == 0o600
    joined = table.rename(columns={"participant": "code"}).merge(pd.read_csv(tmp_path / "key.csv"))
    joined = joined.sort_values("participant", kind="stable")
    assert joined.query("visit == 'week6'").days_from_baseline.tolist() == [42, 43, 44]
    assert joined.query("visit == 'week6'").age.tolist() == [90, 73, 53]
    plain = tcc_core.export("trial")
    for column in ("participant", "visit", "task", "visit_number", "PHQ-9", "arm", "f0_median_hz"):
        assert joined[column].tolist() == plain[column].tolist()


def test_codes_last_as_long_as_their_cohort_and_store_no_id(trial, tmp_path):
    before = tcc_core.key("trial")
    erase.erase("trial", "ZQ502")
    assert tcc_core.key("trial").values.tolist() == before.query("participant != 'ZQ502'").values.tolist()
    assert not [name for name, content in made.stored_files().items() if b"ZQ502" in content]
    erase.erase("trial")
    assert not code_secrets.path_of("trial").exists()
    made.trial(tmp_path / "source")
    assert not set(tcc_core.key("trial").code) & set(before.code)


def test_kept_dates_become_days_and_ids_in_kept_text_become_codes(trial, tmp_path):
    born = with_ids(keep=["dob"]).dob_days_from_baseline.iloc[0]
    assert born == (datetime.date(1940, 5, 17) - datetime.date(2021, 3, 1)).days
    erase.erase("trial")
    about = {"scan": "13/03/2021", "note": "ZQ502's wife, seen 4 March 2021 for ZQ501_b", "either": "01/02/2021"}
    made.store(tmp_path, [visit("ZQ501", "1", "2021-03-01", info=about), visit("ZQ502", "1")])
    table = with_ids(keep=["scan", "note"])
    first, second = table.code
    assert table.scan_days_from_baseline.iloc[0] == 12
    assert table.note.iloc[0] == f"{second}'s wife, seen [date] for {first}_b"
    with pytest.raises(tcc_core.TccError, match="more than one way"):
        with_ids(keep=["either"])


def test_visits_that_are_named_by_dates(tmp_path, elsewhere):
    dates = {"a1": ["2021-03-01", "2021-03-15", "2021-06-01"], "a2": ["2021-04-01", "2021-04-03"]}
    made.store(tmp_path, [visit(who, date, date) for who in dates for date in dates[who]])
    assert with_ids().visit.tolist() == ["day +0", "day +14", "day +92", "day +0", "day +2"]
    tcc_core.pack("trial", tmp_path / "p.zip", without_audio=True, deidentify=True)
    elsewhere()
    tcc_core.unpack(tmp_path / "p.zip")
    copy = cohort_store.load("trial")
    assert (visit_names(copy), baseline_of(copy)) == (["day +0", "day +2", "day +14", "day +92"], "day +0")


@pytest.mark.parametrize("name", ["1. März 2021", "01032021", "March 2021", "2021-03", "1/3/21", "2021-03-01 10:15"])
def test_a_date_in_a_visits_name_goes_however_it_is_written(tmp_path, name):
    made.store(tmp_path, [visit("a1", name, "2021-03-01")])
    assert with_ids().visit.tolist() == ["day +0"]


def test_no_day_is_counted_from_a_visit_that_is_not_the_baseline(tmp_path):
    visits = [visit("a1", "screening", "2021-02-20"), visit("a1", "baseline", "2021-03-01")]
    made.store(tmp_path, [*visits, visit("a2", "week6", "2021-05-01")])
    with pytest.warns(UserWarning, match="1 visit.s. have no day"):
        assert with_ids().days_from_baseline.fillna(99).tolist() == [-9, 0, 99]


@pytest.mark.parametrize("where", [{"path": "Vexley.wav"}, {"path": "Vexley.zip", "member": "Vexley.wav"}])
def test_a_pack_has_the_sound_without_the_files_tags(tmp_path, elsewhere, where):
    sound, content = voice(1, 5), io.BytesIO()
    with soundfile.SoundFile(content, "w", RATE, 2, "PCM_16", format="WAV") as file:
        file.artist, file.date = "Ottoline Vexley", "2021-03-01"
        file.write(np.stack([voice(2, 5), sound], axis=1))
    assert b"Vexley" in write(tmp_path / "Vexley.wav", content.getvalue()).read_bytes()
    shutil.make_archive(tmp_path / "Vexley", "zip", tmp_path, "Vexley.wav")
    files = [recording(**where, channel=2), recording("other.wav", "vowel", exclusion="It is her husband.")]
    made.store(tmp_path, [visit("ZQ501", "1", "2021-03-01", files=files)])
    assert "identify a person" in tcc("pack", "trial", "-o", tmp_path / "p.zip", "--deidentify").err
    assert not [mark for mark in (b"Vexley", b"2021-03", b"ZQ501") if mark in made.all_bytes(tmp_path / "p.zip")]
    pitch = tcc_core.export("trial").f0_median_hz[0]
    elsewhere()
    assert "identify a person" in tcc("unpack", tmp_path / "p.zip").err
    copy = cohort_store.load("trial")
    (file,) = copy.visits[0].files
    assert load_recording(copy, file).wave.read(0, len(sound)) == pytest.approx(sound, abs=2e-3)
    assert tcc_core.export("trial").f0_median_hz[0] == pitch


def test_a_recording_that_has_changed_is_refused(tmp_path):
    made.store(tmp_path, [visit("a1", "1", files=[recording(write(tmp_path / "a.wav", voice(1, 5)).name)])])
    write(tmp_path / "a.wav", voice(2, 5))
    assert "changed" in tcc("pack", "trial", "-o", tmp_path / "p.zip", "--deidentify", status=1).err
    assert not (tmp_path / "p.zip").exists()


def test_no_planted_identifier_is_in_any_byte(tmp_path, elsewhere):
    numbers = itertools.count()
    ids = st.from_regex(r"(QX[0-9]{5}|7[0-9]{8}|Zebulon Yarrow[a-z]{3})", fullmatch=True)
    dates = st.dates(datetime.date(2015, 1, 1), datetime.date(2022, 1, 1)).map(str)
    people = st.dictionaries(
        ids, st.lists(dates, min_size=1, max_size=3, unique=True).map(sorted), min_size=1, max_size=3
    )

    @settings(max_examples=15, phases=[Phase.generate])
    @given(people, st.sampled_from(["week{n}", "{date}", "seen {date}", "{id} v{n}"]), st.booleans())
    def check(people, naming, is_excluded):
        folder = elsewhere(f"case{next(numbers)}")
        said = Words(words=(Word("Quorvath", 0, 1),), origin="given")
        visits = []
        for who, own in people.items():
            turns = Turns(
                turns=[Turn(0, 5, who, said), Turn(6, 9, "Dr Quorvath")], participant=who, source=f"{who}.txt"
            )
            for n, date in enumerate(own):
                why = f"{who} coughs" if is_excluded and n else None
                file = recording(f"{who}/{date}.wav", turns=turns, exclusion=why, device={"label": "Quorvath's phone"})
                info = {"carer": "Quorvath", "same id": who, "consent": date, "sex": "f"}
                visits.append(visit(who, naming.format(n=n, date=date, id=who), date, 5, files=[file], info=info))
        cohort = made.store(
            folder / "Quorvath",
            visits,
            notes=[f"{who} was late." for who in people],
            excluded=[Exclusion(item=who, reason="Quorvath", participant=who) for who in people],
            options=ImportOptions(speaker="Quorvath"),
            plan={"primary": {"visit": visits[0].visit}},
        )
        options = {"deidentify": True, "keep": ["same id", "consent"]}
        table = tcc_core.export("trial", folder / "t.csv", **options)
        tcc_core.export("trial", folder / "t.xlsx", **options)
        tcc_core.pack("trial", folder / "p.zip", without_audio=True, **options)
        planted = ["Quorvath", *people, *itertools.chain(*people.values())]
        planted += [file.sha256[:16] for each in cohort.visits for file in each.files]
        planted += [str(hashed(who)) for who in people for hashed in (identity.person_hash, identity.exact_hash)]
        planted += [hashlib.sha256(who.encode()).hexdigest()[:16] for who in people]
        secret = code_secrets.secret_of(cohort)
        for name in ("t.csv", "t-dictionary.csv", "t.xlsx", "p.zip"):
            content = made.all_bytes(folder / name)
            assert not [mark for mark in [secret, *map(str.encode, planted)] if mark in content]
        elsewhere(f"case{next(numbers)}")
        pd.testing.assert_frame_equal(tcc_core.export(tcc_core.unpack(folder / "p.zip")), table)
        shutil.rmtree(folder)

    check()
