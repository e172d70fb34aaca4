"""The public calls that make, open and study a cohort."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from tcc_core import outputs
from tcc_core.api.arguments import also_as_flags, column_names, stored_cohort, stored_runs, warn
from tcc_core.api.results import Cohort, Review, Run, Study
from tcc_core.errors import with_options
from tcc_core.records.importing import ImportOptions
from tcc_core.records.scales import Scale
from tcc_core.storage import cohort_store
from tcc_core.turns.speakers import as_interviewers


def example() -> Cohort:
    """Make the cohort "example", or open it if it is there. It is an invented trial of 24 synthetic voices."""
    from tcc_core.importers.example import make_example

    return Cohort(make_example())


@also_as_flags(
    column="columns", scale="scales", range="ranges", answer="answers", word="words", interviewer="interviewers"
)
def import_cohort(
    source: str | Path,
    *,
    name: str,
    add: bool = False,
    replace: bool = False,
    dry_run: bool = False,
    preview_to: str | Path | None = None,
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
    dry_run: return the cohort as it would be, before its recordings are opened, and store nothing.
    preview_to: a CSV file to write what was understood to. It can be corrected, and imported.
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
    from tcc_core.importers.plain_table import plain_table
    from tcc_core.importers.requests import ImportRequest, import_mode, preferences
    from tcc_core.reporting.exports import to_csv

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
        leave_out=column_names(leave_out),
    )
    mode = import_mode(add, replace)
    request = ImportRequest(
        Path(source), name, options, mode, accept_proposals, column_names(readmit), preferences(prefer)
    )
    if preview_to:
        outputs.check(Path(preview_to), ".csv", "a preview", lambda content: False)
    if not dry_run:
        cohort_store.check_free(name, mode != "new")
    preview = previews.preview(request)
    if preview_to:
        outputs.write(Path(preview_to), to_csv(plain_table(preview)))
    planned, cohort = (preview, preview.cohort) if dry_run else importing.import_previewed(preview)
    warn(conflict.sentence_with_keys() for conflict in planned.conflicts if not conflict.answer)
    warn(with_options(identifiers.pointed_out(cohort)))
    return Cohort(cohort)


def load_cohort(name: str) -> Cohort:
    """Open a stored cohort, with the DataFrames `visits`, `recordings` and `excluded`."""
    return Cohort(cohort_store.load(name))


def history(cohort: Cohort | str, *, participant: str | None = None, undo: int | None = None) -> pd.DataFrame:
    """Return every change to a cohort: its number, `at`, `by`, `action`, whose it is, the `field`, `old` and `new`.

    participant: only this person's, also under ids that they had before.
    undo: take back the correction of this number, and return only what that did.

    It is a record for your team, and no regulatory audit trail.
    """
    from tcc_core.cohorts import history as histories, undoing

    stored = stored_cohort(cohort)
    entries = histories.of_person(stored, participant)
    if undo is not None:
        entries = histories.last_change(undoing.undo(stored.name, undo))
    return pd.DataFrame(histories.document(entries), columns=histories.KEYS)


def check(
    cohort: Cohort | str,
    *,
    keep: str | None = None,
    exclude: str | None = None,
    reassign: str | None = None,
    participant: str | None = None,
    visit: str | None = None,
    task: str | None = None,
    reason: str | None = None,
) -> Review:
    """Look for missing recordings, another person's voice, a wrong task, retakes, a second voice and poor sound.

    keep: a recording, by its file, to keep in spite of its findings, or to take back in.
    exclude: a recording to leave out of training, Study and the export.
    reassign: a recording to give to another `participant`, `visit` or `task`.
    reason: why. Every decision needs one, and the cohort's history keeps it.

    Returns the DataFrames `findings`, `kept` and `excluded`, as they are after the decision. They hold no arms or
    scores. A finding is a reason to listen, and no proof.
    """
    from tcc_core.review.decisions import Decision, check_cohort

    review = check_cohort(stored_cohort(cohort), Decision(keep, exclude, reassign, participant, visit, task, reason))
    return Review(review.document(), review.summary())


@also_as_flags(repeat="repeats", run="runs")
def study_cohort(
    cohort: Cohort | str,
    *,
    scale: str | None = None,
    adjust: Sequence[str] = (),
    measure: Sequence[str] = (),
    read: Mapping[str, str | Sequence[str]] | None = None,
    repeats: Sequence[str] = (),
    arm: str | None = None,
    control: str | None = None,
    baseline: str | None = None,
    runs: Sequence[Run | str] = (),
    plan: str | Path | Mapping[str, Any] | None = None,
    saved_plan: bool = False,
    output: str | Path | None = None,
) -> Study:
    """Follow a plan to the tables of a paper. Without one, explore severity, change, and a trial's arms.

    scale: the scale of severity, if not the cohort's main one.
    adjust: any columns, fixed or changing by visit, for the correlations and the arms. "visit" takes away what
        everyone shares at a visit, such as practice.
    measure: columns of your own numbers, or a scale's items, to treat as the voice measures are. With the egemaps
        extra, also an eGeMAPS feature by its name, or "egemaps" for all 88.
    read: how to read a column that has two readings, as {"device": "groups"}. The warnings name the choices.
    repeats: two or more visits between which nobody is expected to change.
    arm, control, baseline: the column of the arms, the arm to compare with, and the visit before treatment.
    runs: runs whose held-out scores stand beside the voice measures. Without any, the two questions about a model
        are asked of the newest run.
    plan: a TOML file, or a dictionary with its keys. It is saved with the cohort, and followed. Only `measure`,
        `repeats` and `runs` may be given beside it. saved_plan: follow the one that the cohort has.
    output: an .html file to write the report to. With a plan, a .zip file gets every table and figure too.

    Returns `answers` in words, and the DataFrames `associations`, `group_differences`, `reliability` and `arms`. With
    a plan, it also has the `report` in words, and `primary`, `secondary`, `flow`, `baseline_table` and `response`.
    """
    from tcc_core.handing.studying import study_by_plan
    from tcc_core.reporting.documents import is_report
    from tcc_core.reporting.planned.document import whole_document
    from tcc_core.reporting.study.document import study_document
    from tcc_core.reporting.study.report import render_study_report
    from tcc_core.reporting.study.sections import all_sections
    from tcc_core.study import questions
    from tcc_core.study.planned.plan_file import given_plan
    from tcc_core.study.questions import StudyOptions

    options = StudyOptions(
        scale, column_names(adjust), column_names(repeats), arm, control, baseline, column_names(measure), read or {}
    )
    if plan is not None or saved_plan:
        given, run_ids = None if plan is None else given_plan(plan), [run.info.id for run in stored_runs(runs)]
        report, remarks = study_by_plan(
            stored_cohort(cohort), given, options, run_ids, Path(output) if output else None
        )
        return Study(whole_document(report), remarks)
    if output:
        outputs.check(Path(output), ".html", "a report", is_report)
    answers, remarks = questions.study_cohort(stored_cohort(cohort), options, stored_runs(runs))
    sections = all_sections(answers)
    if output:
        outputs.write(Path(output), render_study_report(answers, sections).encode())
    return Study(study_document(answers, sections), remarks)


def collect(cohort: Cohort | str, *, port: int = 8502, allow_host: Sequence[str] = ()) -> None:
    """Serve the screens of one cohort's visits on 127.0.0.1, and nothing else, until it is interrupted.

    allow_host: the names under which an HTTPS proxy offers them.

    The cohort needs a protocol, which is set up on the Cohorts page.
    """
    from tcc_core.screens.serving import serve

    serve(stored_cohort(cohort).name, port, [allow_host] if isinstance(allow_host, str) else allow_host, print)
