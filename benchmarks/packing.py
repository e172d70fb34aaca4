"""The time and peak memory of packing and unpacking 50 hours of audio, each in a process of its own."""

import os
import shutil
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import soundfile

import tcc_core
from benchmarks.harness import apart, own_peak_mb, speech
from tcc_core.audio import sources
from tcc_core.cohorts import door
from tcc_core.features.voice import extractor
from tcc_core.features.voice.definitions import MEASURES, Measurement
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import AudioFile, Turn, Turns
from tcc_core.records.visits import Visit

HALF_HOURS = [8] + [1] * 92
"""The length of each recording. The first is as long as one may be."""


def _make(folder: Path) -> None:
    """Interviews with a turn every 5 s. Their measures are put into the cache, as those of a study in use are."""
    folder.mkdir()
    cohort, visits = Cohort(name="long", source_format="table", root=str(folder)), []
    for number, halves in enumerate(HALF_HOURS):
        with soundfile.SoundFile(folder / f"{number}.wav", "w", 16000, 1) as wav:
            for _ in range(halves):
                wav.write(speech(30, number))
        turns = [Turn(5 * n, 5 * n + 4.5, "AB"[n % 2]) for n in range(360 * halves)]
        file = AudioFile(path=f"{number}.wav", turns=Turns(turns=turns, participant="A"))
        file = file.but(sha256=sources.content_hash(cohort, file), stamp=sources.stamp(cohort, file))
        visits.append(Visit(participant=f"P{number:03}", files=[file]))
    with door.opened("long", "import") as opened:
        cohort = opened.save(cohort.but(visits=visits))
    for visit in cohort.visits:
        extractor.keep(cohort, visit, lambda: Measurement(values=dict.fromkeys(MEASURES), flags=[], warnings=[]))


def _pack(path: Path, deidentify: bool) -> None:
    warnings.simplefilter("ignore", UserWarning)
    tcc_core.pack("long", path, deidentify=deidentify)


def _unpack(path: Path) -> None:
    tcc_core.unpack(path)


def _timed(work: Callable[[], None]) -> str:
    began = time.perf_counter()
    work()
    return f"{time.perf_counter() - began:.0f} s and {own_peak_mb():.0f} MB"


def run(scratch: Path) -> None:
    path = scratch / "long.zip"
    apart(partial(_make, scratch / "audio"))
    for deidentify in (True, False):
        path.unlink(missing_ok=True)
        took = apart(partial(_timed, partial(_pack, path, deidentify)))
        kind = "De-identified pack" if deidentify else "Pack"
        print(f"{kind} of {sum(HALF_HOURS) / 2:g} hours, {path.stat().st_size / 1e9:.1f} GB: {took}", flush=True)
    shutil.rmtree(scratch / "audio")
    os.environ["TCC_HOME"] = str(scratch / "elsewhere")
    print(f"Unpacking it: {apart(partial(_timed, partial(_unpack, path)))}", flush=True)
