"""Writing one study into one file."""

from dataclasses import dataclass
from pathlib import Path

from tcc_core import outputs
from tcc_core.cohorts.identifiers import likely_identifiers
from tcc_core.errors import TccError
from tcc_core.features.voice.cohorts import MeasuredCohort, measure_cohort, stored_measures
from tcc_core.handing import archive, audio, measures, results
from tcc_core.handing.archive import Manifest, Writer
from tcc_core.handing.deidentifying import Deidentified, deidentified
from tcc_core.handing.disclosure import Disclosure
from tcc_core.handing.exporting import measures_of_copy
from tcc_core.handing.releasing import released
from tcc_core.progress import Progress, one_of, silent
from tcc_core.records.cohorts import Cohort
from tcc_core.storage import code_secrets, erasures

COHORT_MEMBER, SECRET_MEMBER = "cohort.json", "codes.secret"
STAYS_BEHIND = "The history, notes, runs, checkpoints and any words stay behind, and so does the key."


@dataclass(frozen=True)
class Packed:
    path: Path
    description: str
    identifiers: dict[str, str]
    """A sentence for each likely identifier in it, with the option that would keep it back."""
    warnings: list[str]
    changes: list[str]
    """What de-identifying did to its values."""
    remarks: list[str]
    """What it holds, and what stayed behind."""


def _check_path(path: Path, cohort: Cohort, has_audio: bool, is_deidentified: bool) -> None:
    """A pack without audio or ids must not take the place of a backup, nor a backup that of one to be sent."""
    outputs.check_place(path, ".zip")
    if not path.exists() or not path.stat().st_size:
        return
    try:
        with archive.reading(path) as reader:
            earlier = reader.manifest.cohort, reader.manifest.has_audio, reader.manifest.is_deidentified
        is_earlier_pack = earlier == (cohort.name, has_audio, is_deidentified)
    except TccError:
        is_earlier_pack = False
    if not is_earlier_pack:
        raise TccError(
            f"{path} exists and is not this kind of pack of cohort {cohort.name}, so it is left alone: give a new name."
        )


def _next_file(cohort: Cohort, done: int, count: int, progress: Progress) -> None:
    erasures.check(cohort)
    progress(done / count, f"Packing recording {done + 1} of {count}")


def _write_whole(writer: Writer, measured: MeasuredCohort, with_audio: bool, progress: Progress) -> Manifest:
    cohort, members = measured.cohort, {}
    files = {audio.file_key(file): file for visit in cohort.visits for file in visit.files} if with_audio else {}
    for done, (key, file) in enumerate(files.items()):
        _next_file(cohort, done, len(files), progress)
        members[key] = f"audio/{done + 1}{audio.suffix(file)}"
        audio.add_as_it_is(writer, members[key], cohort, file)
    writer.add(COHORT_MEMBER, cohort.encode())
    writer.add(measures.MEMBER, measures.packed(measured).encode())
    writer.add(SECRET_MEMBER, code_secrets.secret_of(cohort))  # a backup must give the same codes
    return Manifest(cohort=cohort.name, has_audio=with_audio, is_deidentified=False, audio=members)


def _write_copy(
    writer: Writer, measured: MeasuredCohort, copy: Deidentified, with_audio: bool, progress: Progress
) -> Manifest:
    cohort, members, visits = measured.cohort, dict[str, str](), []
    count = sum(len(visit.files) for visit in cohort.visits)
    for old, new in zip(copy.originals, copy.cohort.visits, strict=True) if with_audio else ():
        files = []
        for original, file in zip(old.files, new.files, strict=True):
            _next_file(cohort, len(members), count, progress)
            if not original.exclusion:
                sha256 = audio.add_sound_alone(writer, f"audio/{file.path}", cohort, original)
                file = file.but(sha256=sha256, channel=None, track=None)
                members[audio.file_key(file)] = f"audio/{file.path}"
                files.append(file)
        visits.append(new.with_files(files))
    writer.add(COHORT_MEMBER, (copy.cohort.but(visits=visits) if with_audio else copy.cohort).encode())
    writer.add(measures.MEMBER, measures.packed(measures_of_copy(measured, copy)).encode())
    return Manifest(cohort=cohort.name, has_audio=with_audio, is_deidentified=True, audio=members)


def describe(manifest: Manifest) -> str:
    """It names nobody."""
    parts = [f"{len(manifest.audio):,} recording(s)" if manifest.has_audio else "no audio"]
    if manifest.is_deidentified:
        return f"de-identified, {parts[0]}"
    return ", ".join(
        ["not de-identified", *parts, f"{len(manifest.runs)} run(s)", f"{len(manifest.checkpoints)} checkpoint(s)"]
    )


def pack_cohort(
    cohort: Cohort, output: Path, disclosure: Disclosure, with_audio: bool = True, progress: Progress = silent
) -> Packed:
    """The file appears whole or not at all. What it could not give the same measures without is measured first."""
    _check_path(output, cohort, with_audio, disclosure.deidentify)
    if disclosure.leave_out and not disclosure.deidentify:
        raise TccError("A pack holds every column, unless it is de-identified", option="--deidentify")
    suspects = likely_identifiers(cohort)
    kept = disclosure.columns(cohort, suspects)
    copy = deidentified(cohort, kept) if disclosure.deidentify else None
    if with_audio:
        audio.check_present(cohort)
    if with_audio and not copy:
        measured = stored_measures(cohort)
    else:
        measured, progress = measure_cohort(cohort, one_of(progress, 0, 2)), one_of(progress, 1, 2)
    warnings = list(measured.warnings)

    with outputs.drafted(output, private=True) as draft:
        with archive.writing(draft.file) as writer:
            if copy:
                manifest = _write_copy(writer, measured, copy, with_audio, progress)
            else:
                manifest = _write_whole(writer, measured, with_audio, progress).but(
                    runs=results.add_runs(writer, cohort, warnings),
                    checkpoints=results.add_checkpoints(writer, cohort, warnings),
                )
            writer.add_manifest(manifest)
        draft.finish()
        with released(cohort, "pack", "pack", describe(manifest)):
            draft.put_in_place()
    identifiers = disclosure.pointed_out(suspects, kept, "--deidentify")
    if not copy and (with_words := sum(file.has_words for visit in cohort.visits for file in visit.files)):
        identifiers[f"It holds the words of {with_words:,} recording(s), which identify people."] = "--deidentify"
    remarks = [STAYS_BEHIND, *disclosure.remarks(cohort, kept)] if copy else []
    return Packed(output, describe(manifest), identifiers, warnings, copy.remarks if copy else [], remarks)
