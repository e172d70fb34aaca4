"""The commands about words: transcribing, and setting a run against the words."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from tcc_core.cli import batch, terminal
from tcc_core.cli.arguments import Channel, Download, Interviewer, Json, RunId, Speaker, Track, Turns

if TYPE_CHECKING:
    from tcc_core.features.words.model_files import ModelKind


def agrees_to_download(kind: "ModelKind", name: str | None, has_agreed: bool) -> bool:
    """At a terminal, the user is asked about a model that is missing. Elsewhere its absence is refused."""
    if has_agreed or kind.find(name) or not (sys.stdin and sys.stdin.isatty()):
        return has_agreed
    return typer.confirm(terminal.printable(f"{kind.offer(name)} Download it?"), err=True)


def _of_cohort(
    name: str,
    asr: str | None,
    language: str | None,
    again: bool,
    download: bool,
    passage: Path | None,
    task: str | None,
) -> list[str]:
    """Returns warnings."""
    from tcc_core.cohorts import transcribing
    from tcc_core.features.words.model_files import RECOGNISER
    from tcc_core.storage import cohort_store

    cohort = transcribing.with_passage_file(cohort_store.load(name), passage, task)
    asked = transcribing.settled(transcribing.Asked(asr, language, again))
    if transcribing.waiting(cohort, asked):
        download = agrees_to_download(RECOGNISER, asked.model or transcribing.model_in_use(cohort), download)
    with terminal.bar() as progress:
        return transcribing.transcribe_cohort(cohort, asked, download, progress)


def _print(documents: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        terminal.emit(documents)
        return
    for each in (each for each in documents if "error" not in each):
        terminal.say(f"{each['file']} ({each['origin']}, {each['language'] or 'language unknown'})", each["text"], "")
        if "output" in each:
            terminal.warn(f"Wrote {each['output']}.")


def transcribe(
    paths: Annotated[list[Path] | None, Argument(help="Recordings, or folders of them.", readable=False)] = None,
    cohort: Annotated[str | None, Option(help="Transcribe what this cohort lacks, and store it. It resumes.")] = None,
    language: Annotated[str | None, Option(help="Such as en or German. Without it, it is detected.")] = None,
    asr: Annotated[str | None, Option(help="A Whisper model's hub name or folder. By default whisper-small.")] = None,
    download: Download = False,
    again: Annotated[
        bool, Option("--again", help="In a cohort, also redo what another model or language gave.")
    ] = False,
    passage: Annotated[Path | None, Option(help="A text file with what the cohort's participants read aloud.")] = None,
    task: Annotated[str | None, Option(help="The task that the passage was read in. By default reading.")] = None,
    turns: Turns = None,
    speaker: Speaker = None,
    interviewer: Interviewer = None,
    channel: Channel = None,
    track: Track = None,
    output: Annotated[Path | None, Option("--output", "-o", help="A folder to write each transcript into.")] = None,
    format: Annotated[str, Option(help="Of those files: TextGrid or vtt.")] = "TextGrid",
    as_json: Json = False,
) -> None:
    """Write down what was said, with Whisper on this machine. Words that come with the turns win."""
    from tcc_core.cohorts.transcribing import FAILED, check_request, summary
    from tcc_core.features.words.model_files import RECOGNISER
    from tcc_core.handing import transcripts
    from tcc_core.handing.transcribing import Transcriber
    from tcc_core.storage import cohort_store

    check_request(bool(paths), cohort, [turns, speaker, interviewer, channel, track], [again, passage, task])
    transcriber = Transcriber(asr, language, download, output, format)
    if cohort is not None:
        warnings = _of_cohort(cohort, asr, language, again, download, passage, task)
        stored = cohort_store.load(cohort)
        terminal.warn(*warnings, summary(stored))
        documents = transcripts.of_cohort(stored, output, transcripts.ending_of(format)) if output or as_json else []
        if as_json:
            terminal.emit(documents)
        if output:
            terminal.warn(f"Wrote them into {output}. {transcripts.IDENTIFY_PEOPLE}")
        raise typer.Exit(int(any(FAILED in warning for warning in warnings)))
    recordings = batch.Batch(paths or [], turns, speaker, interviewer, channel, track)
    if not (turns or speaker):  # no words can come with them, so the model is needed before any is opened
        download = agrees_to_download(RECOGNISER, asr, download)
        with terminal.bar() as progress:
            RECOGNISER.need(asr, download, progress)
    documents = recordings.each(transcriber)
    _print(documents, as_json)
    raise typer.Exit(int(any("error" in each for each in documents)))


def words(
    run: RunId,
    encoder: Annotated[str | None, Option(help="A sentence encoder's hub name or folder.")] = None,
    download: Download = False,
    as_json: Json = False,
) -> None:
    """Say how well the words do alone on a run's folds, whether its voice adds to them, and audit the interviewer's."""
    from tcc_core.features.words.model_files import SENTENCE_ENCODER
    from tcc_core.reporting.run_views import words as view
    from tcc_core.storage import run_store
    from tcc_core.training import run_words, staleness

    stored = run_store.load(run)
    download = agrees_to_download(SENTENCE_ENCODER, encoder, download)
    with terminal.bar() as progress:
        found = run_words.work_out(stored, encoder, download, progress)
    stale = staleness.of_runs([stored]).values()
    terminal.warn_of_stale(stale)
    terminal.warn(*filter(None, [stored.info.notice]), view.CAUTION)
    if as_json:
        terminal.emit(view.document(stored, found) | {"stale": bool(stale)})
    else:
        terminal.say(*view.finding(found).values(), view.interviewer_sentence(found))
