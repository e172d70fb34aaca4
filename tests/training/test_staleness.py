"""A run says when its data have changed, and only then."""

import os
import random
import shutil

import pandas as pd
import pytest

import tcc_core
from tcc_core import workspace
from tcc_core.audio import sources
from tcc_core.cohorts import door, editing
from tcc_core.errors import TccError
from tcc_core.evaluation.targets import choose_target
from tcc_core.features.voice.cohorts import stored_measures
from tcc_core.jobs import queue, repeating
from tcc_core.records.importing import Correction
from tcc_core.records.recordings import Turn, Turns
from tcc_core.records.settings import Settings
from tcc_core.reporting.run_documents import compare_stored_runs
from tcc_core.storage import cohort_store, job_store, run_store
from tcc_core.study.questions import study_of
from tcc_core.training import adapting, splits, staleness
from tcc_core.training.selection import usable_visits
from tests.random_dam import write_random_dam
from tests.speech import ROOT, voice, wav, write
from tests.tools import save, tcc, until

QUICK = "--model", "mfcc-logistic", "--folds", 2


def make_trial(folder):
    """Twenty people, of whom eleven are ill. Each reads, and the first four also speak freely."""
    rows = ["path,participant,visit,task,phq9_total,gad7_total,sex,age,site,split,group,note"]
    for number in range(20):
        is_ill = number % 5 < 3 and number != 17
        total, site = (15 + number % 4 if is_ill else number % 7), ("north", "south")[number % 2]
        about = f"{total},{number},{'fm'[number // 2 % 2]},{30 + number},{site},{'test' if number < 5 else 'train'}"
        for task in ("reading", "free")[: 1 + (number < 4)]:
            name = f"audio/P{number:02}-{task}.wav"
            seconds = 36 if number in (5, 8) else 5
            write(folder / name, voice(number + 50 * (task == "free"), seconds, dull=total > 9))
            rows.append(f"{name},P{number:02},baseline,{task},{about},{'volunteer' if number > 9 else 'patient'},x")
    return write(folder / "trial.csv", "\n".join(rows) + "\n")


@pytest.fixture(scope="module")
def _trial(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trial")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TCC_HOME", str(folder / "home"))
        tcc("import", make_trial(folder / "source"), "--name", "trial")
        assert cohort_store.load("trial").labels.scale == "PHQ-9"
    return folder


@pytest.fixture
def trial(_trial, home, tmp_path):
    """The workspace holds cohort "trial". This is the folder of its files, which are the test's own."""
    shutil.copytree(_trial / "home", home)
    shutil.copytree(_trial / "source", tmp_path / "source")
    store(cohort_store.load("trial").but(root=str(tmp_path / "source")))
    return tmp_path / "source"


def store(cohort):
    workspace.write(cohort_store.path_of(cohort.name), cohort.encode())


def change(who, edit, name="trial"):
    cohort = cohort_store.load(name)
    store(cohort.but(visits=[edit(visit) if visit.participant == who else visit for visit in cohort.visits]))


def correct(who, **how):
    editing.correct("trial", [Correction(participant=who, visit="baseline", **how)])


def with_cell(column, value):
    return lambda visit: visit.but(info=visit.info | {column: value})


def with_turns(*turns):
    return lambda visit: visit.with_files(
        [file.but(turns=Turns(turns=[Turn(*turn) for turn in turns], participant="p")) for file in visit.files]
    )


def train(*flags):
    return tcc("train", "trial", *QUICK, *flags, "--json").json["run"]


def changes(run_id):
    found = staleness.of_run(run_store.load(run_id))
    return found.changes if found else []


def own_table(path, column, people=range(18)):
    rows = [f"P{number:02},{(number * 7 % 10 + 0.5) / 10}" for number in people]
    return write(path, "\n".join([f"participant,{column}", *rows]) + "\n")


def test_each_change_is_counted_and_names_nobody(trial):
    run, before = train(), cohort_store.load("trial")
    other_sound = "1 visit(s) had a recording replaced, added, excluded or given another task"
    for act, expected in [
        (lambda: correct("P00", scores={"PHQ-9": 2}), "1 visit(s) had their PHQ-9 total changed"),
        (lambda: correct("P00", scores={"PHQ-9": None}), "1 visit(s) lost their PHQ-9 total"),
        (lambda: correct("P00", new_participant="Z9"), "1 visit(s) had their participant's id or their name changed"),
        (
            lambda: correct("P00", new_participant="P01", new_visit="week 4"),
            "1 visit(s) had their participant's id or their name changed",
        ),
        (lambda: correct("P00", remove=True), "1 visit(s) were removed or erased"),
        (lambda: correct("P00", file="audio/P00-free.wav", exclusion="A radio"), other_sound),
        (lambda: correct("P09", file="audio/P09-reading.wav", exclusion="A radio"), other_sound),
        (lambda: change("P09", with_turns((0, 4, "p"))), "1 visit(s) were cut to other turns, channels or tasks"),
        (lambda: change("P09", with_cell("sex", "m")), "1 visit(s) had their sex changed"),
        (lambda: change("P09", with_cell("age", "")), "1 visit(s) had their age changed"),
        (lambda: change("P09", with_cell("site", "east")), "1 visit(s) had their site changed"),
        (lambda: save("trial", wav(voice(77, 5)), "Q1", 12), "1 visit(s) were added, or became usable"),
        (lambda: store(before.but(labels=before.scale("PHQ-9").labels(16))), "3 visit(s) had their class changed"),
        (lambda: tcc("remove", "trial", "--participant", "P03", "--yes"), "1 visit(s) were removed or erased"),
        (lambda: cohort_store.path_of("trial").write_text("{"), "its cohort trial has become unreadable"),
        (lambda: cohort_store.path_of("trial").unlink(), "its cohort trial was deleted"),
    ]:
        act()
        assert changes(run) == [expected]
        store(before)
        assert changes(run) == []


def test_what_does_not_bear_on_a_run_leaves_it_current(trial):
    run = train("--task", "reading")
    correct("P00", scores={"GAD-7": 20}, date="2025-01-01")
    correct("P01", file="audio/P01-free.wav", exclusion="A radio")
    change("P02", with_cell("note", "moved house"))
    change("P03", with_cell("split", "train"))
    save("trial", wav(voice(77, 5)), "Q1", None, task="reading")
    save("trial", wav(voice(78, 5)), "Q2", 12, task="free speech")
    with door.opened("trial", "export") as opened:
        opened.enter("table", "csv")
    (trial / "audio/P09-reading.wav").rename(trial / "audio/renamed.wav")
    change("P09", lambda visit: visit.with_files([visit.files[0].but(path="audio/renamed.wav")]))
    os.utime(trial / "audio/P08-reading.wav", (1, 1))
    write(trial / "audio/P02-free.wav", voice(90, 5))
    assert changes(run) == []
    trial.rename(trial.with_name("elsewhere"))
    assert changes(run) == []
    correct("P00", scores={"PHQ-9": 0})
    assert changes(run) == ["1 visit(s) had their PHQ-9 total changed"]


def run_of_kind(kind, folder):
    """Several of them leave visits out."""
    if kind == "features":
        table = own_table(folder / "own.csv", "loudness")
        return tcc("train", "trial", "--features", table, "--folds", 2, "--json").json
    if kind == "judged":
        return tcc("judge", "trial", own_table(folder / "said.csv", "score"), "--name", "theirs", "--json").json
    if kind == "dam":
        write_random_dam(folder / "random.ckpt")
        tcc("download", "dam", "--from", folder / "random.ckpt")
        return tcc("validate", "dam", "trial", "--json").json
    if kind.startswith("validate"):
        shutil.copy(ROOT / "tests/format_2/workspace/checkpoints/classes.safetensors", workspace.folder("checkpoints"))
        return tcc("validate", "classes", "trial", "--ids-differ", *kind.split()[1:], "--json").json
    if kind == "--sampling turns":
        for number in range(20):
            change(
                f"P{number:02}", with_turns((0, 2, "p"), (2.5, 4.9, "p")) if number == 19 else with_turns((0, 4.9, "p"))
            )
    return tcc("train", "trial", *QUICK, *kind.split(), "--json").json


@pytest.mark.parametrize(
    "kind",
    [
        "--target GAD-7",
        "--classes-from GAD-7 --cutoff 8",
        "--balance-speakers",
        "--sampling turns",
        "--protocol official",
        "--model measures-linear --reference group=volunteer",
        "features",
        "judged",
        "dam",
        "validate --task reading",
        "validate --classes-from GAD-7 --cutoff 6",
        "validate --reference group=volunteer",
    ],
)
def test_every_kind_of_run_starts_current_and_notices_a_total(kind, trial, home):
    said = run_of_kind(kind, trial)
    run, scale = run_store.load(said["run"]), "GAD-7" if "GAD-7" in kind else "PHQ-9"
    assert (said["stale"], changes(run.info.id)) == (False, [])
    leaves_out = kind in ("--balance-speakers", "--sampling turns", "features", "judged", "dam")
    assert bool(run.info.basis.left_out) == leaves_out
    (home / "runs" / run.info.id / "run.json").write_bytes(run.info.but(basis=None).encode())
    assert changes(run.info.id) == []  # as an earlier release stored it
    correct(run.visits.participant[0], scores={({"GAD-7", "PHQ-9"} - {scale}).pop(): 21})
    assert changes(run.info.id) == []
    correct(run.visits.participant[0], scores={scale: 21})
    assert changes(run.info.id)[0] == f"1 visit(s) had their {scale} total changed"


def test_splits_references_and_other_speakers_count_where_they_are_used(trial):
    change("P07", with_turns((0, 4, "p"), (4, 4.5, "doctor")))
    official = train("--protocol", "official")
    centred = run_of_kind("validate --reference group=volunteer", trial)["run"]
    before = cohort_store.load("trial")
    change("P07", with_cell("split", "test"))
    assert (changes(official), changes(centred)) == (["1 visit(s) had their split changed"], [])
    store(before)
    change("P07", with_cell("group", "volunteer"))
    assert changes(official) == []
    assert changes(centred) == ["1 visit(s) became reference visits", "its reference visits have changed"]
    store(before)
    change("P15", with_cell("site", "north"))
    assert changes(centred) == ["its reference visits have changed"]
    store(before)
    change("P07", with_turns((0, 4, "p"), (4, 5, "doctor")))
    assert changes(official) == ["the turns of the other speakers have changed"]


def test_a_repeat_that_comes_out_the_same_is_current_again(trial):
    run = run_of_kind("judged", trial)["run"]
    correct("P19", new_participant="Z9")
    assert changes(run) == ["the visits that it left out have changed"]
    assert (run_of_kind("judged", trial)["run"], changes(run)) == (run, [])


@pytest.mark.parametrize(("folder", "name"), [("format_1", "first"), ("format_2", "second")])
def test_runs_of_older_formats(folder, name, home):
    shutil.copytree(ROOT / "tests" / folder / "workspace", home)
    runs, before = [path.name for path in run_store.own_paths()], cohort_store.load(name)
    assert [changes(run) for run in runs] == [[]] * len(runs)
    change(before.visits[0].participant, lambda visit: visit.but(scores={"PHQ-9": 1}), name)
    assert [changes(run) for run in runs] == [["1 visit(s) had their PHQ-9 total changed"]] * len(runs)
    store(before)
    save(name, wav(voice(77, 5)), "Q1", 12)
    assert [changes(run) for run in runs] == [["1 visit(s) were added, or became usable"]] * len(runs)


def test_bundled_runs_are_never_stale(trial):
    store(cohort_store.load("trial").but(name="acted"))
    assert {run["stale"] for run in tcc("list", "runs", "--json").json} == {False}


def seen_by_training(cohort, settings):
    """By the steps that training itself takes."""
    target = choose_target(cohort, settings)
    visits = adapting.without(usable_visits(cohort, settings, target), adapting.reference_visits(cohort, settings))
    if settings.balance_speakers:
        visits = splits.balanced(visits, settings.seed)
    scale = settings.target or target.labels.scale
    return [(each.id, each.key, each.scores[scale], *map(each.cell, ("sex", "age", "site"))) for each in visits]


def changed_at_random(cohort, rng):
    visits = list(cohort.visits)
    one, other = (visits.pop(rng.randrange(len(visits))) for _ in range(2))
    file, *rest = one.files
    scale, column = rng.choice(["PHQ-9", "GAD-7"]), rng.choice(["sex", "age", "site", "note", "split", "group"])

    def with_file(**changes):
        return [one.with_files([file.but(**changes), *rest]), other]

    outcomes = [
        [one.but(scores=one.scores | {scale: rng.randrange(21)}), other],
        [one.but(scores={name: total for name, total in one.scores.items() if name != scale}), other],
        [with_cell(column, other.cell(column))(one), other],
        [one.but(date="2024-05-06"), other],
        [one.but(participant=f"N{rng.random()}"), other],
        [one.but(participant=other.participant, visit=f"later {rng.random()}"), other],
        [one.with_files(other.files), other.with_files(one.files)],
        [other],
        [one, other, one.but(participant=f"N{rng.random()}", files=[file.but(sha256=str(rng.random()))])],
        with_file(sha256=str(rng.random())),
        with_file(path="renamed.wav"),
        with_file(exclusion="A radio"),
        with_file(task=rng.choice(["reading", "free speech", "vowel"])),
        with_file(channel=1),
    ]
    return cohort.but(visits=visits + rng.choice(outcomes))


@pytest.mark.parametrize("flags", ["", "--task reading --target GAD-7", "--balance-speakers"])
def test_a_run_is_stale_exactly_when_training_would_see_other_data(flags, trial):
    run, before, rng = run_store.load(train(*flags.split())), cohort_store.load("trial"), random.Random(0)
    seen, verdicts = seen_by_training(before, run.info.settings), []
    for _ in range(150):
        after = before
        for _ in range(rng.randint(1, 2)):
            after = changed_at_random(after, rng)
        stale = staleness.against(run, after, ())
        assert bool(stale) == (seen_by_training(after, run.info.settings) != seen), stale and stale.changes
        verdicts.append(bool(stale))
    assert 20 < sum(verdicts) < 135


def test_every_command_and_call_says_so(trial, tmp_path, monkeypatch):
    monkeypatch.setattr(run_store, "BUNDLED", tmp_path / "none")  # listing those takes most of the time
    run, other = train("--target", "PHQ-9"), train("--target", "PHQ-9", "--seed", 1)
    held, report = tcc_core.load_run(run), tmp_path / "report.html"
    tcc("report", run, "-o", report)
    assert (held.stale, "out of date" in report.read_text("utf-8")) == (False, False)
    for who in ("P00", "P01", "P02"):
        correct(who, scores={"PHQ-9": 27})
    sentence = (
        f"Run {run} is out of date. Since it was made on {workspace.now()[:10]}, 3 visit(s) had their PHQ-9 total "
        "changed. Its figures are those of the earlier data."
    )
    command = "Run it again: tcc train trial --model mfcc-logistic --protocol speaker --folds 2 --seed 0 --target PHQ-9"
    for words in (("list", "runs"), ("compare", run, other), ("report", run, "-o", report)):
        assert f"{sentence}\n  {command}\n" in tcc(*words).err
    assert f"{run} (out of date)" in tcc("list", "runs").out
    assert sentence in report.read_text("utf-8")
    listed = next(each for each in tcc("list", "runs", "--json").json if each["run"] == run)
    for document in (listed, tcc("compare", run, other, "--json").json, held.to_dict()):
        assert (document["stale"], document["warnings"][0]) == (True, sentence)
    assert (held.stale, held.warnings, repr(held)) == (True, [sentence], sentence)
    assert sentence in held._repr_html_()
    assert compare_stored_runs(run_store.load(run), run_store.load(other)).cautions[0] == sentence


def test_the_order_that_repeats_a_run(trial, home):
    def order(said):
        return repeating.order_for(run_store.load(said["run"]).info, run_store.listing()[0])

    validation = order(run_of_kind("validate --classes-from GAD-7 --cutoff 6 --adapt-to-site", trial))
    assert (validation.kind, validation.checkpoint, validation.ids_differ) == ("validate", "classes", True)
    assert validation.settings == Settings(classes_from="GAD-7", cutoff=6, adapt_to_site=True)
    for kind, advice in (("judged", "Judge outside predictions"), ("features", "where own.csv lies")):
        with pytest.raises(TccError, match=advice):
            order(run_of_kind(kind, trial))
    reproduced = [info for info in run_store.listing()[0] if info.reproduction]
    speaker = next(info for info in reproduced if (info.protocol, info.model_title) == ("speaker", "tcc-kernel"))
    assert {repeating.order_for(info, reproduced).settings for info in reproduced} == {
        speaker.settings.but(early_stopping=True)
    }


@pytest.mark.slow
def test_running_it_again_twice_makes_one_current_run_and_keeps_the_old_model(trial):
    info = run_store.load(train("--save", "mine")).info
    correct("P00", scores={"PHQ-9": 2})
    for _ in range(2):
        queue.submit_once(order := repeating.order_for(info, []))
    until(lambda: not queue.latest(order).is_active)
    (job,) = job_store.listing()[0]
    (repeat,) = job.status.runs
    assert (changes(repeat), repeating.is_repeat(info, run_store.load(repeat).info)) == ([], True)
    saved = {each["name"]: each["run"] for each in tcc("list", "checkpoints", "--json").json if not each["bundled"]}
    assert saved == {"mine": info.id, "mine-2": repeat}


def test_an_overwritten_file_is_never_measured_from_the_cache(trial, tmp_path, monkeypatch):
    cohort = cohort_store.load("trial")
    store(cohort.but(visits=[visit for visit in cohort.visits if visit.participant >= "P10"]))
    run, report = train(), tmp_path / "study.html"

    def exported():
        said = tcc("export", "trial", "-o", tmp_path / "table.csv", "--run", run)
        dictionary = next(tmp_path.glob("table*dictionary.csv")).read_text("utf-8")
        return pd.read_csv(tmp_path / "table.csv").set_index("participant").f0_median_hz, said.err, dictionary

    def study():
        return tcc("study", "trial", "--run", run, "-o", report, "--json")

    (pitch, _, dictionary), first = exported(), study().json
    assert (pitch.notna().all(), "out of date" in dictionary, first["stale"]) == (True, False, False)
    assert f"{workspace.now()[:10]}, from data with the fingerprint <code>{first['fingerprint']}" in report.read_text(
        "utf-8"
    )

    hashed, file_hash = [], sources.file_hash
    monkeypatch.setattr(sources, "file_hash", lambda file: hashed.append(file) or file_hash(file))
    os.utime(trial / "audio/P10-reading.wav", (1, 1))
    (trial / "audio/P11-reading.wav").unlink()
    assert exported()[0].equals(pitch)
    assert (study().json["fingerprint"], len(hashed)) == (first["fingerprint"], 1)

    write(trial / "audio/P12-reading.wav", voice(90, 5))
    (now, warnings, dictionary), said = exported(), study()
    assert (pd.isna(now["P12"]), now.drop("P12").equals(pitch.drop("P12"))) == (True, True)
    assert "audio/P12-reading.wav was overwritten" in warnings
    assert '--name "trial" --add' in warnings
    assert changes(run) == ["1 recording(s) were overwritten on disk"]
    assert f"Run {run} is out of date" in dictionary
    assert said.json["stale"]
    assert said.json["fingerprint"] != first["fingerprint"]
    assert "--add`, and then run it again: tcc train trial" in said.err
    body = report.read_text("utf-8").partition("<body>")[2]
    assert ("measures are left empty" in body, "is out of date" in body, "P12" in body) == (True, True, False)


def test_a_studys_fingerprint_follows_its_data_alone(trial):
    def fingerprint():
        return study_of(stored_measures(cohort_store.load("trial"))).fingerprint

    first = fingerprint()
    with door.opened("trial", "export") as opened:
        opened.enter("table", "csv")
    change("P09", lambda visit: visit.with_files([visit.files[0].but(path="audio/renamed.wav")]))
    assert fingerprint() == first
    correct("P00", scores={"GAD-7": 20})
    assert fingerprint() != first
    correct("P00", scores={"GAD-7": 0})
    assert fingerprint() == first
