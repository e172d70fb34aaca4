"""The command that makes a cohort, or adds to one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from tcc_core import outputs
from tcc_core.audio.folders import storable
from tcc_core.cli import terminal
from tcc_core.cli.arguments import Channel, Interviewer, Json, Speaker, Track, interviewers_of
from tcc_core.errors import TccError, with_options

if TYPE_CHECKING:
    from tcc_core.cohorts.adding.conflicts import Side
    from tcc_core.cohorts.changes import Change
    from tcc_core.importers.previews import Preview
    from tcc_core.records.cohorts import Cohort
    from tcc_core.records.scales import Scale

Pairs = list[str] | None
_CHANGES_SHOWN = 200
_WORDS_SHOWN = 20


def _pairs(texts: Pairs, flag: str, form: str) -> dict[str, str]:
    if any("=" not in text for text in texts or []):
        raise TccError(f"Write each {flag} as {form}.")
    return dict(text.split("=", 1) for text in texts or [])


def _ranges(texts: Pairs) -> list["Scale"]:
    from tcc_core.records.scales import Scale

    form = "NAME=LOWEST:HIGHEST or NAME=LOWEST:HIGHEST:CUTOFF"
    try:
        pairs = _pairs(texts, "--range", form).items()
        return [Scale.from_range(name, [float(number) for number in text.split(":")]) for name, text in pairs]
    except ValueError:
        raise TccError(f"Write each --range as {form}.") from None


def _item_numbers(texts: Pairs, flag: str) -> dict[str, list[int]]:
    form = "NAME=4,8,12 or NAME=none"
    try:
        pairs = _pairs(texts, flag, form).items()
        return {name: [] if text == "none" else [int(number) for number in text.split(",")] for name, text in pairs}
    except ValueError:
        raise TccError(f"Write each {flag} as {form}.") from None


def _codes_from(texts: Pairs) -> dict[str, int]:
    pairs = _pairs(texts, "--codes-from", "NAME=0 or NAME=1")
    if not set(pairs.values()) <= {"0", "1"}:
        raise TccError("Write each --codes-from as NAME=0 or NAME=1.")
    return {name: int(start) for name, start in pairs.items()}


def _answers(texts: Pairs) -> dict[str, float | None]:
    """An answer may itself hold an equals sign."""
    try:
        pairs = dict(text.rsplit("=", 1) for text in texts or [])
        return {
            answer: None if value.strip().casefold() == "missing" else int(value) for answer, value in pairs.items()
        }
    except ValueError:
        raise TccError("Write each --answer as ANSWER=WHOLE_NUMBER or ANSWER=missing.") from None


def _names(texts: Pairs) -> list[str]:
    """Commas part them. Names that hold a comma are given with one flag each."""
    names = texts[0].split(",") if texts and len(texts) == 1 else texts or []
    return [name.strip() for name in names if name.strip() and name != "none"]


def _preferences(texts: Pairs) -> "dict[str, Side]":
    from tcc_core.cohorts.adding.conflicts import ALL
    from tcc_core.importers.requests import preferences

    pairs = [text.rpartition("=") for text in texts or []]
    return preferences({key or ALL: side for key, _, side in pairs})


def _changes(preview: "Preview", changes: list["Change"], verb: str) -> list[str]:
    lines = [f"{verb} {kind}: {item}{f': {detail}' if detail else ''}" for kind, item, detail, _ in changes]
    if len(lines) > _CHANGES_SHOWN:
        lines[_CHANGES_SHOWN:] = [f"And {len(lines) - _CHANGES_SHOWN} more changes."]
    if preview.stored and not lines and not preview.open_conflicts:
        lines.append(f"Nothing in cohort {preview.stored.name} changes.")
    return lines


def _plan(preview: "Preview") -> list[str]:
    lines = _changes(preview, preview.changes, "Will be") + [each.sentence_with_keys() for each in preview.conflicts]
    return lines + [
        f"{name} was erased from this cohort, or has the recording of someone who was. They stay out unless you "
        "give --readmit."
        for name in preview.erased
    ]


def _show_preview(preview: "Preview") -> None:
    rows = [(match.file, match.participant, match.visit, match.task, match.doubt or "") for match in preview.matches()]
    terminal.table(["File", "Participant", "Visit", "Task", "Doubt"], rows)
    if preview.column_uses:
        terminal.say("")
        terminal.table(["Column", "Read as"], preview.column_uses.items())
    terminal.say("")


def _remarks(cohort: "Cohort", preview: "Preview") -> list[str]:
    from tcc_core.cohorts.visit_order import baseline_of, has_order_to_check, visit_names

    lines = [note for note in cohort.notes if note not in cohort.assumed]
    order = visit_names(cohort)
    if has_order_to_check(cohort, order):
        lines.append(f"The visits in order: {', '.join(order)}. The baseline is {baseline_of(cohort)}.")
    lines += [f"Excluded {each.item}: {each.reason}" for each in cohort.excluded]
    lines += [f"Assumed: {sentence}" for sentence in with_options(cohort.assumed)]
    for word in preview.unknown_words[:_WORDS_SHOWN]:
        ignoring = "ignore, if the number after it is an id" if word.is_before_a_number else "ignore"
        lines.append(
            f"What does “{word.word}” mean, in {len(word.files)} doubtful file(s) such as {word.files[0]}? "
            f'Give --word "{word.word}=MEANING": task:NAME, visit:NAME, leave-out or {ignoring}.'
        )
    return lines


def _show_cohort(cohort: "Cohort", preview: "Preview", as_json: bool) -> None:
    from tcc_core.cohorts import identifiers
    from tcc_core.cohorts.summary import import_document

    suspects = with_options(identifiers.pointed_out(cohort))
    terminal.warn(*_remarks(cohort, preview), *suspects)
    terminal.warn(*(f"{visit.name}: {warning}" for visit in cohort.visits for warning in visit.warnings()))
    if proposals := preview.proposals():
        terminal.warn(
            f"{len(proposals)} doubtful file(s) have a proposed visit. Check them with --dry-run. "
            "Then confirm them with "
            "--accept-proposals, or correct them on the Cohorts page or in the table that --preview-to writes."
        )
    if as_json:
        doubtful = [
            {name: getattr(match, name) or None for name in ("file", "participant", "visit", "task", "doubt")}
            for match in preview.doubtful
        ]
        changes = [
            {"kind": kind, "item": item, "detail": detail, "participant": entry.participant, "visit": entry.visit}
            for kind, item, detail, entry in preview.changes_to(cohort)
        ]
        words = [{"word": each.word, "files": each.files} for each in preview.unknown_words]
        terminal.emit(
            import_document(cohort)
            | {"doubtful": doubtful, "unknown_words": words, "columns": preview.column_uses, "changes": changes}
            | {"conflicts": [conflict.summary() for conflict in preview.conflicts], "identifiers": suspects}
        )
    else:
        terminal.say(terminal.cohort_line(cohort))


def import_(
    name: Annotated[str, Option(help="The cohort's name.")],
    source: Annotated[
        Path | None, Argument(help="A corpus's folder, or a table: CSV, TSV, xlsx, SPSS or Stata.")
    ] = None,
    add: Annotated[
        bool, Option("--add", help="Add to the cohort, with the options that it was imported with.")
    ] = False,
    replace: Annotated[bool, Option("--replace", help="Replace a cohort of this name.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would be imported, and store nothing.")] = False,
    preview_to: Annotated[
        Path | None, Option(help="Write the preview as a CSV that can be corrected and imported.")
    ] = None,
    accept_proposals: Annotated[
        bool, Option("--accept-proposals", help="Confirm the doubtful files' proposed visits.")
    ] = False,
    readmit: Annotated[Pairs, Option(help="An id that may come back in, though erased or removed.")] = None,
    prefer: Annotated[
        Pairs, Option(help="source or cohort, where they disagree. KEY=source settles one. May be repeated.")
    ] = None,
    leave_out: Annotated[
        Pairs, Option(help="A column that is not to be stored, such as names. May be repeated.")
    ] = None,
    format_: Annotated[str | None, Option("--format", help="table, daic-woz, e-daic, modma, eatd or androids.")] = None,
    audio: Annotated[Path | None, Option(help="The folder of recordings, if not the table's.")] = None,
    sheet: Annotated[str | None, Option(help="A workbook's sheet, or all if each is a visit.")] = None,
    wide: Annotated[
        Pairs, Option(help="VISIT,VISIT,...: the endings of a wide table's columns that name visits, or none.")
    ] = None,
    column: Annotated[Pairs, Option(help="ROLE=NAME, such as participant=MRN. May be repeated.")] = None,
    positive: Annotated[str | None, Option(help="The class column's positive value.")] = None,
    negative: Annotated[str | None, Option(help="Its negative value.")] = None,
    cutoff: Annotated[float | None, Option(help="The lowest positive total of the scale that gives the label.")] = None,
    highest: Annotated[float | None, Option(help="Its highest total, if it is not a known scale.")] = None,
    scale: Annotated[Pairs, Option(help="NAME=COLUMN for a scale's total, or NAME= not to read it.")] = None,
    items: Annotated[Pairs, Option(help="NAME=COLUMN,COLUMN,... for a scale's items. May be repeated.")] = None,
    range_: Annotated[
        Pairs, Option("--range", help="NAME=LOWEST:HIGHEST[:CUTOFF], for a scale that is not known.")
    ] = None,
    instruments: Annotated[Path | None, Option(help="A table that defines your own instruments.")] = None,
    main_scale: Annotated[str | None, Option(help="The study's main scale, if the table has several.")] = None,
    omitted_items: Annotated[Pairs, Option(help="NAME=9 for items that the study did not ask.")] = None,
    answer: Annotated[
        Pairs, Option(help="[SCALE: or COLUMN:]ANSWER=VALUE, or =missing, for an item's answer. May be repeated.")
    ] = None,
    reverse: Annotated[Pairs, Option(help="NAME=4,8,12 for items that have yet to be reversed, or NAME=none.")] = None,
    items_from: Annotated[int | None, Option(min=0, max=1, help="The code of an item's lowest answer: 0 or 1.")] = None,
    codes_from: Annotated[Pairs, Option(help="NAME=0 or NAME=1: the same, for one scale.")] = None,
    missing_items: Annotated[int, Option(help="How many of a scale's items may be missing.")] = 1,
    keep_unfinished: Annotated[
        bool, Option("--keep-unfinished", help="Use totals of forms marked incomplete.")
    ] = False,
    dates: Annotated[str | None, Option(help="The order in dates: dmy, mdy or ymd.")] = None,
    repeats: Annotated[
        Literal["together", "apart"] | None, Option(help="Of repeating forms that share a number, and have no dates.")
    ] = None,
    visit_order: Annotated[Pairs, Option(help="FIRST,SECOND,...: the visits in time.")] = None,
    baseline: Annotated[str | None, Option(help="The visit before treatment.")] = None,
    word: Annotated[
        Pairs, Option(help="WORD=task:NAME, visit:NAME, ignore or leave-out, for a word in the files' names.")
    ] = None,
    speaker: Speaker = None,
    interviewer: Interviewer = None,
    channel: Channel = None,
    track: Track = None,
    task: Annotated[
        str | None, Option(help="Of recordings that name none. For Androids: interview, reading or both.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Make a cohort from a corpus or a table, or add to one. The source is never changed."""
    from tcc_core.hardware import reuse_memory
    from tcc_core.importers import previews
    from tcc_core.importers.importing import import_previewed
    from tcc_core.importers.own_instruments import read_instruments
    from tcc_core.importers.plain_table import plain_table
    from tcc_core.importers.requests import ImportRequest, import_mode
    from tcc_core.records.importing import ImportOptions
    from tcc_core.reporting.exports import to_csv
    from tcc_core.storage import cohort_store

    options = ImportOptions(
        format=format_,
        audio=storable(str(audio)) if audio else None,
        sheet=sheet,
        wide=_names(wide) if wide else None,
        columns=_pairs(column, "--column", "ROLE=NAME, such as participant=MRN"),
        positive=positive,
        negative=negative,
        cutoff=cutoff,
        highest=highest,
        scales=_pairs(scale, "--scale", "NAME=COLUMN"),
        items={name: text.split(",") for name, text in _pairs(items, "--items", "NAME=COLUMN,COLUMN").items()},
        ranges=_ranges(range_),
        instruments=read_instruments(instruments) if instruments else [],
        main_scale=main_scale,
        omitted_items=_item_numbers(omitted_items, "--omitted-items"),
        answers=_answers(answer),
        reverse=_item_numbers(reverse, "--reverse"),
        items_from=items_from,
        codes_from=_codes_from(codes_from),
        missing_items=missing_items,
        keep_unfinished=keep_unfinished,
        dates=dates,
        repeats=repeats,
        visit_order=_names(visit_order),
        baseline=baseline,
        words=_pairs(word, "--word", "WORD=MEANING, such as rainbow=task:reading"),
        speaker=speaker,
        interviewers=interviewers_of(interviewer),
        channel=channel,
        track=track,
        task=task,
        leave_out=leave_out or [],
    )
    mode = import_mode(add, replace)
    request = ImportRequest(source, name, options, mode, accept_proposals, tuple(readmit or ()), _preferences(prefer))
    if preview_to:
        outputs.check(preview_to, ".csv", "a preview", lambda content: False)
    if not dry_run:
        cohort_store.check_free(name, add or replace)
    preview = previews.preview(request)
    terminal.warn(*_plan(preview))
    if preview_to:
        outputs.write(preview_to, to_csv(plain_table(preview)))
    if dry_run:
        if not as_json:
            _show_preview(preview)
        _show_cohort(preview.cohort, preview, as_json)
        terminal.warn("Nothing was stored.")
        return
    reuse_memory(largest_mb=32)
    with terminal.bar() as progress:
        last_preview, cohort = import_previewed(preview, progress)
    if preview.stored and (changes := last_preview.changes_to(cohort)) != preview.changes:
        terminal.warn("Once the recordings were opened, this was done:", *_changes(last_preview, changes, "Was"))
    _show_cohort(cohort, last_preview, as_json)


def example(as_json: Json = False) -> None:
    """Make the example study: an invented trial of 24 synthetic voices."""
    from tcc_core.cohorts.summary import import_document
    from tcc_core.importers.example import make_example
    from tcc_core.records.models import NOTICES

    with terminal.bar() as progress:
        cohort = make_example(progress)
    terminal.warn(NOTICES["invented"], f"Its spreadsheet, which is a template for your own, is {cohort.source}.")
    if as_json:
        terminal.emit(import_document(cohort))
    else:
        terminal.say(terminal.cohort_line(cohort))
