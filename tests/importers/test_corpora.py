"""Each importer, on a miniature in its corpus's layout with its known defects. No real corpus is used."""

import io
import re
import tarfile
import zipfile

import numpy as np
import pytest
import soxr

from tcc_core import limits
from tcc_core.features.words.transcripts import transcript_of
from tcc_core.storage import cohort_store
from tests.importers.tables import preview_of, reasons, workbook
from tests.speech import RATE, voice, wav, write
from tests.tools import tcc

TRANSCRIPT = (
    "start_time\tstop_time\tspeaker\tvalue\r\n0.1\t0.5\tParticipant\t<sync>\r\n"
    '0.5\t2.0\tEllie\thello ("how are you)\r\n\r\n'
    "1.5\t6.0\tParticipant\tfine <laughter>\r\n6.0\t7.0\tParticipant\tscrubbed_entry\r\n7.5\t11.0\tParticipant\t\r\n"
)


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def by_person(name):
    return {visit.participant: visit for visit in cohort_store.load(name).complete_visits()}


@pytest.fixture
def daic(tmp_path):
    root = tmp_path / "DAIC"
    for who in (300, 301, 302, 303, 304, 305, 321, 409, 440, 444, 451, 487, 490):
        transcript = {
            444: TRANSCRIPT + "280\t400\tParticipant\tlong\r\n",
            451: TRANSCRIPT.replace('0.5\t2.0\tEllie\thello ("how are you)\r\n', ""),
            490: TRANSCRIPT.replace("Participant", "Ellie"),
        }.get(who, TRANSCRIPT)
        files = {f"._{who}_TRANSCRIPT.csv": b"\0\5\x16\7\xb0"} if who == 487 else {}
        files |= {f"{who}_AUDIO.wav": wav(voice(who, 16)), f"{who}_TRANSCRIPT.csv": transcript, "../escaped.txt": "x"}
        if who == 300:
            for name in (f"{who}_AUDIO.wav", f"{who}_TRANSCRIPT.csv"):
                write(root / "300_P" / name, files[name])
        else:
            write(root / f"{who}_P.zip", zipped(files)[: -300 if who == 440 else None])
    header = "Participant_ID,PHQ8_Binary,PHQ8_Score,Gender,PHQ8_Sleep\n"
    write(
        root / "train_split_Depression_AVEC2017.csv",
        header + "300,0,2,1,\n301,1,12,0,1\n321,1,20,0,3\n409,0,10,1,0\n444,0,7,1,0\n490,0,1,0,0\n",
    )
    write(root / "dev_split_Depression_AVEC2017.csv", header + "302,0,4,1,1\n303,1,14,0,1\n440,1,19,0,1\n451,0,4,0,1\n")
    write(root / "test_split_Depression_AVEC2017.csv", "participant_ID,Gender\n304,0\n305,1\n487,0\n")
    write(
        root / "full_test_split.csv",
        "Participant_ID,PHQ_Binary,PHQ_Score,Gender\n304,0,0,0\n305.0,1.0,11.0,1.0\n487,0,3,0\n",
    )
    return root


def test_daic_woz(daic, tmp_path):
    write(daic / "300_P/300_TRANSCRIPT.csv", re.sub(r"[^\t\r\n]+", r'"\g<0>"', TRANSCRIPT))
    before = {path: path.read_bytes() for path in daic.rglob("*") if path.is_file()}
    said = tcc("import", daic, "--name", "daic", "--json").json
    assert (said["format"], said["participants"], said["positive_visits"]) == ("daic-woz", 11, 5)
    excluded = {each["item"]: each["reason"] for each in said["excluded"]}
    assert excluded.keys() == {"participant 440", "participant 490"}
    assert "damaged" in excluded["participant 440"]
    assert "no participant rows" in excluded["participant 490"]
    visits = by_person("daic")
    lines = [(line.speaker, line.text) for line in transcript_of(visits["301"].files[0]).lines]
    assert lines == [("interviewer", '"how are you'), ("participant", "fine <laughter>"), ("participant", "")]
    turns = {who: visit.files[0].kept for who, visit in visits.items()}
    assert turns["300"] == turns["487"] == [(2.0, 6.0), (7.5, 11.0)]
    assert np.array(turns["321"]) == pytest.approx(np.array(turns["300"]) + 3.8379167)
    assert turns["444"][2:] == [(280, 286), (387, 400)]
    assert turns["451"] == [(1.5, 6.0), (7.5, 11.0)]
    assert cohort_store.load("daic").label_of(visits["409"]) == 1
    assert visits["305"].info == {"split": "test", "sex": "m"}
    assert visits["305"].scores == {"PHQ-8": 11}
    assert {note.split(":")[0] for note in said["notes"]} >= {"321", "409", "444"}
    assert before == {path: path.read_bytes() for path in daic.rglob("*") if path.is_file()}
    assert not list(tmp_path.rglob("escaped.txt"))

    run = tcc("train", "daic", "--model", "mfcc-logistic", "--protocol", "official", "--json").json
    assert (run["visit"]["n"], run["shared_participants"]) == (3, 0)


def test_daic_woz_without_test_labels_or_a_label_column(daic):
    (daic / "full_test_split.csv").unlink()
    assert "participant 304: None of the label files" in reasons(preview_of(daic).cohort)
    write(daic / "dev_split_Depression_AVEC2017.csv", "Participant_ID,Gender\n302,1\n")
    assert "no “PHQ8_Score” column" in tcc("import", daic, "--name", "daic", status=1).err


def test_e_daic_and_its_overlap_with_daic_woz(daic, tmp_path):
    root, transcript = (
        tmp_path / "E",
        b'Start_Time,End_Time,Text,Confidence\n7,11,later words,0.9\n1,6,"well, yes",0.9\n11,200,um,0.5\n',
    )
    (root / "data").mkdir(parents=True)
    for who in (301, 600, 601):
        with tarfile.open(root / "data" / f"{who}_P.tar.gz", "w:gz") as archive:
            for name, content in ((f"{who}_AUDIO.wav", wav(voice(who + 1000))), (f"{who}_Transcript.csv", transcript)):
                entry = tarfile.TarInfo(f"{who}_P/{name}")
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
    header = "Participant_ID,Gender,PHQ_Binary,PHQ_Score,PCL-C (PTSD),PTSD Severity\r\n"
    write(root / "labels/train_split.csv", header + "301,female ,0,12,0,20\r\n600,male,0,3,0,20\r\n")
    write(root / "labels/test_split.csv", header + "601,male,1,15,0,\r\n")
    said = tcc("import", root, "--name", "e", "--json").json
    assert (said["format"], said["positive_visits"], len(said["excluded"])) == ("e-daic", 2, 3)
    assert by_person("e")["301"].files[0].kept == [(1, 6), (7, 11)]
    assert transcript_of(by_person("e")["301"].files[0]).text == "well, yes later words"
    assert by_person("e")["301"].info["sex"] == "f"

    tcc("import", daic, "--name", "daic")
    tcc("train", "daic", "--model", "mfcc-logistic", "--protocol", "official", "--save", "woz")
    run = tcc("validate", "woz", "e", "--json").json
    assert (run["known_participants"], run["visit"]["n"]) == (1, 2)


def test_modma(tmp_path):
    root = tmp_path / "854301_Audio_Lanzhou_2015" / "audio_lanzhou_2015"
    rows = [
        ["subject id", "type", "age", "gender", "education（years）", "PHQ-9", None, None],
        [2010004, "MDD", 30, "F", 12, 7, None, "PHQ-9: Patient Health Questionnaire"],
        [2020008, "HC", 41, "M", 16, 11],
        [2030001, "HC", 22, "M", 16, 0],
        [None] * 7 + ["legend"],
    ]
    write(root / "subjects_information_audio_lanzhou_2015.xlsx", workbook(rows))
    for seed, name in enumerate(
        ["02010004/01.wav", "02010004/02.wav", "02020008/1.wav", "02020008/10.wav", "02020008/2.wav"]
    ):
        write(root / name, wav(soxr.resample(voice(seed, 5), RATE, 44100) * 0.02, 44100, "PCM_24"))
    write(root / "02010004/24.wav", bytes(range(256)) * 50)
    said = tcc("import", root.parent, "--name", "modma", "--json").json
    assert [each["item"] for each in said["excluded"]] == [
        "audio_lanzhou_2015/02010004/24.wav",
        "participant 02030001, visit 1",
    ]
    visits = by_person("modma")
    assert {who: visit.label for who, visit in visits.items()} == {"02010004": 1, "02020008": 0}
    assert [file.path.rpartition("/")[2] for file in visits["02020008"].files] == ["1.wav", "2.wav", "10.wav"]
    assert visits["02010004"].speech_s > 8


def test_eatd(tmp_path):
    root = tmp_path / "EATD-Corpus"
    for number, (folder, raw) in enumerate({"t_1": 43, "t_5": 42, "v_1": 30}.items()):
        for place, name in enumerate(("positive", "neutral", "negative")):
            sound = voice(10 * number + place, 4)
            write(root / folder / f"{name}.wav", np.stack([sound, sound], 1) if place else sound)
            write(root / folder / f"{name}_out.wav", np.zeros(0))
        write(root / folder / "label.txt", f"{raw}\n")
        write(root / folder / "new_label.txt", f"{raw * 1.25}")
    said = tcc("import", root, "--name", "eatd", "--json").json
    assert (said["files"], said["excluded"], said["positive_label"]) == (9, [], "SDS index ≥ 53")
    found = {who: (visit.scores["SDS index"], visit.info["split"]) for who, visit in by_person("eatd").items()}
    assert found == {"t_1": (53.75, "train"), "t_5": (52.5, "train"), "v_1": (37.5, "dev")}


def test_androids(tmp_path):
    root = tmp_path / "Androids-Corpus" / "Androids-Corpus"
    codes = [f"{n:02}_{group}F4{n}_{'x' if n == 2 else 3}" for n in range(1, 5) for group in "CP"]
    for seed, code in enumerate(codes):
        group = "PT" if "P" in code else "HC"
        write(root / f"Reading-Task/audio/{group}/{code}.wav", voice(seed, 5))
        write(root / f"Interview-Task/audio/{group}/{code}.wav", voice(20 + seed, 8))
        write(root.parent / f"__MACOSX/Reading-Task/audio/{group}/._{code}.wav", b"junk")
        for turn in (1, 2) if seed else ():
            write(root / f"Interview-Task/audio_clip/{code}/{code}_{turn}.wav", voice(20 * turn + 20 + seed, 3))
    folds = [f"'{codes[n]}','{codes[n + 4]}',,,,,,'{codes[n + 4]}','{codes[n]}',,," for n in range(4)]
    write(
        root / "fold-lists.csv",
        "\ufeffRead,,,,,,,Interview,,,,\nfold1,fold2,fold3,fold4,fold5,,,fold1,fold2,fold3,fold4,fold5\n"
        + "\n".join(folds),
    )
    write(root / "interview_timedata.csv", f"\ufeff{codes[0]},1.0,4.5,5.0,7.5,,,\n")
    said = tcc("import", root.parent, "--name", "interviews", "--json").json
    assert (said["participants"], said["positive_visits"], said["files"], said["excluded"]) == (8, 4, 15, [])
    assert by_person("interviews")["01_C"].files[0].kept == [(1, 4.5), (5, 7.5)]
    assert by_person("interviews")["01_P"].info == {"sex": "f", "age": "41", "fold": "2"}
    official = ["--model", "mfcc-logistic", "--protocol", "official"]
    assert tcc("train", "interviews", *official, "--json").json["visit"]["n"] == 8

    tcc("import", root, "--name", "both", "--task", "both")
    assert "one person on both sides" in tcc("train", "both", *official, status=1).err


def test_the_acted_corpora_as_they_are_downloaded(tmp_path):
    names = [
        "Actor_01/03-01-04-02-01-01-01",
        "Actor_01/03-01-01-01-01-01-01",
        "Actor_01/03-01-05-01-01-01-01",
        "wav/08a01Tb",
        "wav/08a01Wa",
        "samples/EB0_neutral_1",
    ]
    for name in names:
        write(tmp_path / f"{name}.wav", b"")
    cohort = preview_of(tmp_path, format="acted").cohort
    found = {(v.participant, v.label, v.info["sex"]) for v in cohort.visits}
    assert found == {("ravdess-01", 1, "m"), ("ravdess-01", 0, "m"), ("emodb-08", 1, "f"), ("nemo-EB0", 0, "f")}


def test_an_oversized_transcript_is_refused_before_it_is_unpacked(daic, monkeypatch):
    write(daic / "301_P.zip", zipped({"301_AUDIO.wav": b"", "301_TRANSCRIPT.csv": " " * 2**21}))
    monkeypatch.setattr(limits, "TABLE_BYTES", 2**20)
    assert "unpacks to more than the limit of 1 MB" in reasons(preview_of(daic).cohort)
