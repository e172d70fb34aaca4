"""The calls for notebooks and scripts. They take the commands' options, and raise TccError with the same sentences.

Each imports what only it needs, so that opening a cohort does not wait for torch, Praat or Plotly.
"""

import io
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from tcc_core import outputs, scorers
from tcc_core.api.results import Cohort, Comparison, Measures, Run, Speakers, Study
from tcc_core.audio.recording import Recording
from tcc_core.cohorts.tasks import task_name
from tcc_core.errors import TccError, with_options
from tcc_core.inference.results import Result
from tcc_core.inference.scorer import ValidationOptions
from tcc_core.models.catalog import usual_model
from tcc_core.progress import silent
from tcc_core.records import cohorts, runs
from tcc_core.records.importing import ImportOptions
from tcc_core.records.scales import Scale
from tcc_core.records.settings import Settings
from tcc_core.reporting.run_documents import compare_stored_runs
from tcc_core.storage import cohort_store, run_store
from tcc_core.turns.file import TurnsFile
from tcc_core.turns.speakers import as_interviewers
from tcc_core.turns.writing import check_turns_path, write_turns

Audio = str | Path | np.ndarray
_MOST_CHANNELS = 64


def _stored_cohort(cohort: Cohort | str) -> "cohorts.Cohort":
    """As it is now, so that nobody who has been erased since is used."""
    return cohort_store.load(cohort.name if isinstance(cohort, Cohort) else cohort)


def _stored_run(run: Run | str) -> "runs.Run":
    return run_store.load(run.id if isinstance(run, Run) else run)


def _as_wav(samples: np.ndarray, sample_rate_hz: int | None) -> bytes:
    import soundfile

    if not sample_rate_hz or sample_rate_hz < 0 or sample_rate_hz % 1:
        raise TccError("An array needs its sample_rate_hz, as a whole number.")
    if samples.ndim == 2 and samples.shape[0] < samples.shape[1]:
        samples = samples.T
    if samples.dtype.kind not in "iuf" or samples.ndim not in (1, 2) or samples[:1].size > _MOST_CHANNELS:
        raise TccError("The array must hold numbers, as (samples,) or (samples, channels).")
    if samples.dtype.kind in "iu":
        samples = samples / np.iinfo(samples.dtype).max
    file = io.BytesIO()
    soundfile.write(file, samples.astype(np.float32), int(sample_rate_hz), "FLOAT", format="WAV")
    return file.getvalue()


def _source(audio: Audio, sample_rate_hz: int | None) -> tuple[bytes | Path, str]:
    """The audio to read, and the name to show for it."""
    if isinstance(audio, np.ndarray):
        return _as_wav(audio, sample_rate_hz), "The array"
    if sample_rate_hz is not None:
        raise TccError("sample_rate_hz is for an array. A file states its own.")
    return Path(audio), str(audio)


def _open(
    audio: Audio,
    sample_rate_hz: int | None,
    turns: str | Path | None,
    speaker: str | None,
    interviewers: Sequence[str] | None,
    channel: int | None,
    track: int | None,
    task: str = "",
    exact: bool = False,
) -> "Recording":
    from tcc_core.opening import open_recording

    turns_file = TurnsFile(Path(turns)) if turns else None
    source, name = _source(audio, sample_rate_hz)
    return open_recording(source, name, turns_file, speaker, channel, track, task, exact, as_interviewers(interviewers))


def score(
    file: Audio,
    checkpoint: str | Path = "tcc-kernel",
    *,
    sample_rate_hz: int | None = None,
    turns: str | Path | None = None,
    speaker: str | None = None,
    interviewers: Sequence[str] | None = None,
    channel: int | None = None,
    track: int | None = None,
    device: str = "auto",
    whole_file: bool = False,
) -> Result:
    """Score one recording, segment by segment. Returns its `score`, `threshold`, `segments` and `warnings`.

    file: a path, or an array of (samples,) or (samples, channels) with its `sample_rate_hz`.
    checkpoint: a bundled or saved model's name, a checkpoint's path, or "dam". The bundled ones learned acted sadness.
    turns, speaker: a file of who speaks when, and the participant's name in it, to remove an interviewer.
    interviewers: the tiers that are other people speaking, if some tier could be something else. [] is nobody.
    channel, track: the one channel, and the sound track, to use. Both count from 1.
    device: "auto", "cpu", "cuda" or "mps".
    whole_file: with "dam", hear the pauses too, as its makers' pipeline does.
    """
    score_recording = scorers.find(checkpoint).open(device, whole_file)
    recording = _open(file, sample_rate_hz, turns, speaker, interviewers, channel, track, exact=whole_file)
    return score_recording(recording, silent)


def measure(
    file: Audio,
    *,
    task: str = "",
    sample_rate_hz: int | None = None,
    turns: str | Path | None = None,
    speaker: str | None = None,
    interviewers: Sequence[str] | None = None,
    channel: int | None = None,
    track: int | None = None,
) -> Measures:
    """Measure one recording's rate, pauses, pitch and voice quality, with Praat.

    task: "vowel" for a sustained vowel, which gets jitter and shimmer. Any other is measured as speech.
    The other arguments are those of `score`.

    Returns `measures`, by name, and `warnings`. A measure is None where it does not apply or cannot be trusted.
    """
    from tcc_core.features.voice.measuring import measure_file

    return Measures(
        measure_file(_open(file, sample_rate_hz, turns, speaker, interviewers, channel, track, task_name(task)))
    )


def speakers(
    file: Audio,
    *,
    voices: int | None = None,
    output: str | Path | None = None,
    sample_rate_hz: int | None = None,
    channel: int | None = None,
    track: int | None = None,
) -> Speakers:
    """Propose who speaks when on one microphone. Returns the number of `voices`, and the DataFrame `turns`.

    voices: how many speak. Without it, one voice is told from two.
    output: a .rttm or .TextGrid file to write. Listen, and then give it to `score` or `measure` as `turns`.
    The other arguments are those of `score`.
    """
    from tcc_core.opening import find_speakers

    if output:
        check_turns_path(Path(output))
    source, name = _source(file, sample_rate_hz)
    proposal, duration_s = find_speakers(source, name, voices, channel, track)
    written = write_turns(Path(output), name, proposal.turns, duration_s) if output else None
    return Speakers(proposal.summary(name), written)


def example() -> Cohort:
    """Make the cohort "example", or open it if it is there. It is an invented trial of 24 synthetic voices."""
    from tcc_core.importers.example import make_example

    return Cohort(make_example())


def _warn(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        warnings.warn(sentence, stacklevel=3)


def _names(columns: Sequence[str]) -> tuple[str, ...]:
    """One name may be given without a list around it."""
    return (columns,) if isinstance(columns, str) else tuple(columns)


def export(
    cohort: Cohort | str,
    output: str | Path | None = None,
    *,
    runs: Sequence[Run | str] = (),
    deidentify: bool = False,
    keep: Sequence[str] = (),
    leave_out: Sequence[str] = (),
    leave_out_identifiers: bool = False,
) -> pd.DataFrame:
    """Return the analysis table: a row for each participant, visit and task, with totals, items and voice measures.

    output: a .csv or .xlsx file to write it to, with a data dictionary. Only you can read it.
    runs: runs whose held-out predictions become columns.
    deidentify: give codes for ids and days for dates. Of your own columns it keeps arm, sex, age, site, split and fold.
    keep: further own columns to keep with `deidentify`.
    leave_out, leave_out_identifiers: own columns to leave out, and whether to leave out all likely identifiers.

    Recordings that have not been measured are measured first, which takes a few seconds each. Likely identifiers,
    and runs whose data have changed, are given as warnings. The export is entered in the cohort's history.
    """
    from tcc_core.handing.disclosure import Disclosure
    from tcc_core.handing.exporting import export_cohort

    disclosure = Disclosure(deidentify, _names(keep), _names(leave_out), leave_out_identifiers)
    held_out = [_stored_run(run) for run in runs]
    made, _ = export_cohort(_stored_cohort(cohort), held_out, disclosure, Path(output) if output else None)
    _warn([*made.warnings, *with_options(made.identifiers), *made.remarks])
    return made.table.rows


def pack(
    cohort: Cohort | str,
    output: str | Path,
    *,
    without_audio: bool = False,
    deidentify: bool = False,
    keep: Sequence[str] = (),
    leave_out: Sequence[str] = (),
) -> Path:
    """Write one study into one .zip file, to move it or back it up: its data, history, plan, runs and checkpoints.

    without_audio: leave the recordings out. They are measured first, so that the pack gives the same export.
    deidentify, keep, leave_out: as for `export`. The history, runs and checkpoints then stay behind. A voice
        identifies a person, so such a pack is not anonymous.

    Returns the file's path. Only you can read it.
    """
    from tcc_core.handing.disclosure import Disclosure
    from tcc_core.handing.packing import pack_cohort

    disclosure = Disclosure(deidentify, _names(keep), _names(leave_out))
    packed = pack_cohort(_stored_cohort(cohort), Path(output), disclosure, with_audio=not without_audio)
    _warn([*packed.warnings, *packed.changes, *with_options(packed.identifiers), *packed.remarks])
    return packed.path


def unpack(file: str | Path, *, name: str | None = None) -> Cohort:
    """Store the study that `pack` wrote, under its own name or under `name`. Nothing here is overwritten.

    Returns the cohort. A damaged or foreign file raises TccError, and changes nothing.
    """
    from tcc_core.handing.unpacking import unpack_cohort

    unpacked = unpack_cohort(Path(file), name)
    _warn(unpacked.remarks)
    return Cohort(unpacked.cohort)


def key(cohort: Cohort | str, output: str | Path | None = None) -> pd.DataFrame:
    """Return the key to a cohort's de-identified exports and packs: each `code` with its `participant`.

    output: a .csv file to write it to. Keep it apart from whatever you hand on.
    """
    from tcc_core.handing.codes import give_key

    return give_key(_stored_cohort(cohort), Path(output) if output else None)


def study_cohort(
    cohort: Cohort | str,
    *,
    scale: str | None = None,
    adjust: Sequence[str] = (),
    repeats: Sequence[str] = (),
    arm: str | None = None,
    control: str | None = None,
    baseline: str | None = None,
    runs: Sequence[Run | str] = (),
    output: str | Path | None = None,
) -> Study:
    """Ask what goes with severity, how large a change counts, and whether a trial's arms differ.

    scale: the scale of severity, if not the cohort's main one.
    adjust: any of "age", "sex" and "site", for the comparison between people.
    repeats: two or more visits between which nobody is expected to change.
    arm, control, baseline: the column of the arms, the arm to compare with, and the visit before treatment.
    runs: runs whose held-out scores stand beside the voice measures.
    output: an .html file to write the report to.

    Returns `answers` in words, and the DataFrames `associations`, `group_differences`, `reliability` and `arms`.
    """
    from tcc_core.reporting import study_text
    from tcc_core.reporting.documents import is_report
    from tcc_core.reporting.study_report import render_study_report
    from tcc_core.study import questions
    from tcc_core.study.questions import StudyOptions

    if output:
        outputs.check(Path(output), ".html", "a report", is_report)
    options = StudyOptions(scale, tuple(adjust), tuple(repeats), arm, control, baseline)
    answers, remarks = questions.study_cohort(_stored_cohort(cohort), options, [_stored_run(run) for run in runs])
    if output:
        outputs.write(Path(output), render_study_report(answers).encode())
    return Study(study_text.document(answers), remarks)


def import_cohort(
    source: str | Path,
    *,
    name: str,
    add: bool = False,
    replace: bool = False,
    accept_proposals: bool = False,
    readmit: Sequence[str] = (),
    prefer: str | Mapping[str, str] | None = None,
    leave_out: Sequence[str] = (),
    format: str | None = None,
    audio: str | Path | None = None,
    sheet: str | None = None,
    wide: Sequence[str] | None = None,
    columns: Mapping[str, str] | None = None,
    positive: str | None = None,
    negative: str | None = None,
    cutoff: float | None = None,
    highest: float | None = None,
    scales: Mapping[str, str] | None = None,
    items: Mapping[str, Sequence[str]] | None = None,
    ranges: Mapping[str, Sequence[float]] | None = None,
    instruments: str | Path | None = None,
    main_scale: str | None = None,
    omitted_items: Mapping[str, Sequence[int]] | None = None,
    answers: Mapping[str, float | None] | None = None,
    reverse: Mapping[str, Sequence[int]] | None = None,
    items_from: Literal[0, 1] | None = None,
    codes_from: Mapping[str, Literal[0, 1]] | None = None,
    missing_items: int = 1,
    keep_unfinished: bool = False,
    dates: str | None = None,
    repeats: Literal["together", "apart"] | None = None,
    visit_order: Sequence[str] = (),
    baseline: str | None = None,
    words: Mapping[str, str] | None = None,
    speaker: str | None = None,
    interviewers: Sequence[str] | None = None,
    channel: int | None = None,
    track: int | None = None,
    task: str | None = None,
) -> Cohort:
    """Store a cohort from a table (CSV, xlsx, SPSS or Stata) or a corpus's folder, which is never changed.

    add, replace: add to the cohort of this `name`, with the options that it was imported with, or replace it.
    accept_proposals: confirm the visits proposed for doubtful files. readmit: erased ids that may come back.
    prefer: "source" or "cohort", where both have changed something, or a side for each disagreement's key.
    leave_out: your own columns that are not to be stored, such as names.
    format, audio, sheet: the corpus, the folder of recordings, and the workbook's sheet, if they are not recognised.
    wide: the endings of a wide table's columns that name visits, as ["vorher", "nachher"].
    columns: a column for a role, as {"participant": "MRN"}. positive, negative: the class column's two values.
    cutoff, highest: the lowest positive total, and the highest total, of the scale that gives the label.
    scales, items: a scale's column, as {"MADRS": "total"}, or its items' columns, as {"PHQ-9": ["q1", ...]}.
    ranges: the lowest total, highest total and optional cut-off of a scale that is not known, as {"Mine": (0, 30, 13)}.
    instruments: a table that defines your own. main_scale: the study's main one, if the table has several.
    omitted_items: those that the study did not ask, as {"BDI-II": [9]}.
    answers: what unknown answers are worth, as {"A1": 0, "PHQ-9:Nunca": 0, "phq9_3:9": None}. None is no answer.
    reverse: the items that have yet to be reversed, as {"CES-D": [4, 8, 12, 16]}.
    items_from, codes_from: the code of the lowest answer, for all scales or as {"PHQ-9": 1}.
    missing_items: how many items may be missing.
    keep_unfinished: use the totals of forms that are marked incomplete. dates: "dmy", "mdy" or "ymd".
    repeats: whether repeating forms that share an instance number and have no dates are one visit.
    visit_order, baseline: the visits in time, and the one before treatment.
    words: what words in the files' names mean, as {"rainbow": "task:reading", "T2": "visit:Week 6", "x": "ignore"}.
    speaker, interviewers, channel, track: as for `score`. task: that of the recordings that name none.

    Returns the cohort. Read its `notes`, `assumed` and `excluded`. Where the table has rival readings, the
    TccError names the option that settles them.
    """
    from tcc_core.cohorts import identifiers
    from tcc_core.importers import importing, previews
    from tcc_core.importers.own_instruments import read_instruments
    from tcc_core.importers.requests import ImportRequest, import_mode, preferences

    options = ImportOptions(
        format=format,
        audio=str(audio) if audio else None,
        sheet=sheet,
        wide=wide,
        columns=dict(columns or {}),
        positive=positive,
        negative=negative,
        cutoff=cutoff,
        highest=highest,
        scales=dict(scales or {}),
        items={scale: list(names) for scale, names in (items or {}).items()},
        ranges=[Scale.from_range(scale, numbers) for scale, numbers in (ranges or {}).items()],
        instruments=read_instruments(Path(instruments)) if instruments else [],
        main_scale=main_scale,
        omitted_items=omitted_items or {},
        answers=answers or {},
        reverse={scale: list(numbers) for scale, numbers in (reverse or {}).items()},
        items_from=items_from,
        codes_from=codes_from or {},
        missing_items=missing_items,
        keep_unfinished=keep_unfinished,
        dates=dates,
        repeats=repeats,
        visit_order=visit_order,
        baseline=baseline,
        words=words or {},
        speaker=speaker,
        interviewers=as_interviewers(interviewers),
        channel=channel,
        track=track,
        task=task,
        leave_out=_names(leave_out),
    )
    mode = import_mode(add, replace)
    request = ImportRequest(Path(source), name, options, mode, accept_proposals, tuple(readmit), preferences(prefer))
    cohort_store.check_free(name, mode != "new")
    planned, cohort = importing.import_previewed(previews.preview(request))
    _warn(conflict.sentence_with_keys() for conflict in planned.conflicts if not conflict.answer)
    _warn(with_options(identifiers.pointed_out(cohort)))
    return Cohort(cohort)


def history(cohort: Cohort | str, *, participant: str | None = None, undo: int | None = None) -> pd.DataFrame:
    """Return every change to a cohort: its number, `at`, `by`, `action`, whose it is, the `field`, `old` and `new`.

    participant: only this person's, also under ids that they had before.
    undo: take back the correction of this number, and return only what that did.

    It is a record for your team, and no regulatory audit trail.
    """
    from tcc_core.cohorts import history as histories, undoing

    stored = _stored_cohort(cohort)
    entries = histories.of_person(stored, participant)
    if undo is not None:
        entries = histories.last_change(undoing.undo(stored.name, undo))
    return pd.DataFrame(histories.document(entries), columns=histories.KEYS)


def load_cohort(name: str) -> Cohort:
    """Open a stored cohort, with the DataFrames `visits`, `recordings` and `excluded`."""
    return Cohort(cohort_store.load(name))


def train(
    cohort: Cohort | str,
    *,
    model: str | None = None,
    heads: int = 4,
    protocol: str = "speaker",
    folds: int = 5,
    seed: int = 0,
    seeds: int = 1,
    max_steps: int | None = None,
    save: str | None = None,
    early_stopping: bool = True,
    augment: bool = True,
    sampling: str = "windows",
    balance_speakers: bool = False,
    task: str | None = None,
    target: str | None = None,
    classes_from: str | None = None,
    cutoff: float | None = None,
    encoder: str | Path | None = None,
    features: str | Path | None = None,
    adapt_to_site: bool = False,
    reference: str | None = None,
    device: str = "auto",
    scheduler: str | None = None,
) -> Run:
    """Train a model, and test it on held-out data. Returns the run, with the DataFrames `metrics` and `predictions`.

    model: "tcc-kernel" (the default), "tcc-softmax", or another in docs/models.md. heads: 1, 2, 4, 8 or 16.
    protocol: test on new people ("speaker", in `folds` folds), on each "site" in turn, on the "official" split, or
        as the "paper" did, on other segments of the same people.
    seed, seeds: the first seed, and with how many the whole test is repeated.
    max_steps, early_stopping, augment: a network's steps for each fit (by default 400 to 3,000), and its training.
    save: also train a model to keep under this name, for `score` and `validate`.
    sampling, balance_speakers: "turns" and True choose the data as the paper did. task: use only this speech task.
    target: a scale whose total to estimate. classes_from, cutoff: or else a scale to make the two classes from.
    encoder: a pretrained encoder's hub name or folder. features: a table of your own columns to learn from.
    adapt_to_site, reference: centre each site on its own visits, or on those named as "COLUMN=VALUE".
    device, scheduler: where the fits run. `scheduler` is a Dask scheduler's address.

    Finished fits are kept, so a call that was interrupted resumes when it is repeated.
    """
    from tcc_core.training import experiment
    from tcc_core.training.scheduling import ExecutionOptions

    settings = Settings(
        model=model or usual_model(encoder, features),
        heads=heads,
        protocol=protocol,
        folds=folds,
        seed=seed,
        seeds=seeds,
        max_steps=max_steps,
        early_stopping=early_stopping,
        augment=augment,
        sampling=sampling,
        balance_speakers=balance_speakers,
        task=task,
        target=target,
        classes_from=classes_from,
        cutoff=cutoff,
        encoder=str(encoder) if encoder else None,
        features=str(features) if features else None,
        adapt_to_site=adapt_to_site,
        reference=reference,
    )
    return Run(*experiment.train(_stored_cohort(cohort), settings, ExecutionOptions(device, scheduler), save))


def validate(
    checkpoint: str | Path,
    cohort: Cohort | str,
    *,
    ids_differ: bool = False,
    adapt_to_site: bool = False,
    reference: str | None = None,
    task: str | None = None,
    classes_from: str | None = None,
    cutoff: float | None = None,
    device: str = "auto",
) -> Run:
    """Test a frozen `checkpoint`, named as for `score`, on another cohort. Returns the run.

    People whom it was trained on are left out. They are known by their audio, and by their ids unless `ids_differ`
    says that equal ids are different people. The other arguments are those of `train`.
    """

    options = ValidationOptions(ids_differ, adapt_to_site, reference, task, classes_from, cutoff)
    return Run(scorers.find(checkpoint).validate(_stored_cohort(cohort), options, device, silent))


def judge(
    cohort: Cohort | str,
    table: str | Path | pd.DataFrame,
    *,
    name: str,
    column: str | None = None,
    threshold: float | None = None,
    task: str | None = None,
    target: str | None = None,
    classes_from: str | None = None,
    cutoff: float | None = None,
) -> Run:
    """Make a run from the predictions of another model, called `name`, to judge it by the same evidence.

    table: a file or DataFrame with a row for each visit: participant, visit, and the prediction under `column`.
    threshold: where a prediction turns positive. For probabilities it is 0.5 unless given.
    target: the scale whose totals were predicted. The other arguments are those of `train`.
    """
    from tcc_core.inference.outside_predictions import judge_predictions

    settings = Settings(task=task, target=target, classes_from=classes_from, cutoff=cutoff)
    source = ("predictions.csv", table.to_csv(index=False).encode()) if isinstance(table, pd.DataFrame) else Path(table)
    return Run(judge_predictions(_stored_cohort(cohort), source, name, settings, column, threshold))


def load_run(run: str) -> Run:
    """Open a stored or bundled run by its `id`. `tcc list runs` shows them."""
    return Run(run_store.load(run))


def compare(first: Run | str, second: Run | str) -> Comparison:
    """Say whether two runs differ per visit in balanced accuracy, or for a total in mean error.

    Returns the `difference` (first minus second), its 95% `difference_ci`, a `verdict` in words, and `cautions`.
    """
    found = compare_stored_runs(_stored_run(first), _stored_run(second))
    return Comparison(found.main.value, found.main.interval, found.main.sample.people, found.verdict, found.cautions)
