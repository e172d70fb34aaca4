"""A small study with identifiers planted in it. Its files are not sound, and its measures are put into the cache."""

import hashlib
import io
import os
import zipfile
from pathlib import Path

from tcc_core import workspace
from tcc_core.audio import sources
from tcc_core.cohorts import door
from tcc_core.features.voice import extractor
from tcc_core.features.voice.definitions import MEASURES, Measurement
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import AudioFile, AudioStats, Quality
from tcc_core.records.visits import Visit
from tcc_core.storage import cohort_store, erasures
from tests.speech import write
from tests.tools import PHQ_9

NAMES = {"ZQ501": "Ottoline Vexley", "ZQ502": "Barnaby Quillon", "ZQ503": "Isolde Marchetti"}


def recording(path, task="reading", **more):
    return AudioFile(path=path, task=task, **more)


def visit(participant, name, date=None, total=None, tasks=("reading",), **more):
    files = [recording(f"audio/{participant}_{name}_{task}.wav", task) for task in tasks]
    scores = {} if total is None else {"PHQ-9": total}
    return Visit(participant=participant, visit=name, date=date, scores=scores, **{"files": files} | more)


def _on_disk(cohort, file):
    if not (path := sources.location(cohort, file)).exists():
        write(path, hashlib.sha256(file.name.encode()).digest() * 4)
    sha256 = sources.content_hash(cohort, file)
    quality = Quality(level_db=-25, snr_db=30, bandwidth_hz=8000, clipped=0)
    stats = AudioStats(identity=sha256[:16], duration_s=14, speech_s=12, quality=quality, warnings=[])
    return file.but(sha256=sha256, stamp=sources.stamp(cohort, file), stats=stats)


def store(root, visits, name="trial", **more):
    """Each recording's pitch follows from its content."""
    cohort = Cohort(
        name=name,
        source_format="table",
        root=str(root),
        scales=[PHQ_9],
        labels=PHQ_9.labels(),
        erasure_mark=erasures.mark(name),
        **more,
    )
    visits = [each.with_files([_on_disk(cohort, file) for file in each.files]) for each in visits]
    with door.opened(name, "import") as opened:
        opened.save(cohort.but(visits=visits))
    cohort = cohort_store.load(name)
    for part in (each.of_task(task) for each in cohort.visits for task in each.tasks):
        values = dict.fromkeys(MEASURES) | {"f0_median_hz": 100 + int(part.files[0].sha256[:4], 16) / 500}
        extractor.keep(cohort, part, lambda values=values: Measurement(values=values, flags=[], warnings=[]))
    return cohort


def trial(root, name="trial"):
    visits = []
    for number, (participant, person) in enumerate(NAMES.items()):
        info = {"full_name": person, "email": f"{person.split()[1].lower()}@example.org", "sex": "fm"[number % 2]}
        info |= {"dob": f"19{40 + 11 * number}-05-17", "age": str(93 - 20 * number), "bmi": f"2{number}.5"}
        first = info | {"arm": ("drug", "placebo")[number % 2]}
        visits.append(visit(participant, "baseline", f"2021-03-0{number + 1}", 20, ("reading", "vowel"), info=first))
        visits.append(visit(participant, "week6", f"2021-04-1{2 * number + 2}", 5 + number, info=info))
    return store(root, visits, name)


def all_bytes(path):
    """Of a file, and of whatever is zipped inside it."""
    content = path if isinstance(path, bytes) else Path(path).read_bytes()
    if not content.startswith(b"PK"):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as zipped:
        return content + b"".join(zipped.read(name) for name in zipped.namelist())


def stored_files():
    """All that the workspace holds, but for its locks."""
    paths = (path for path in workspace.home().rglob("*") if path.is_file() and path.parent.name != "locks")
    return {str(path.relative_to(workspace.home())): path.read_bytes() for path in paths}


def mode(path):
    return os.stat(path).st_mode & 0o777
