"""`python -m benchmarks [NAME...]`, on a machine that is doing nothing else."""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks import (
    attention,
    collecting,
    dam,
    harness,
    measures,
    memory,
    packing,
    speakers,
    speed,
    study,
    transcribing,
    turns,
)


def _load(scratch: Path) -> None:
    from benchmarks import load  # it needs Chromium, and the others do not

    load.run(scratch)


def _touch(scratch: Path) -> None:
    from benchmarks import touch

    touch.run(scratch)


def _preview(scratch: Path) -> None:
    from benchmarks import importing

    importing.run(scratch)


def _oracle(scratch: Path) -> None:
    from benchmarks import importing

    importing.oracle(scratch)


# Those that read peak memory come first: a child process starts from its parent's peak.
BENCHMARKS = {
    "scoring-memory": memory.scoring,
    "training-memory": memory.training,
    "turns": turns.run,
    "packing": packing.run,
    "speakers": speakers.run,
    "dam": dam.run,
    "speed": speed.run,
    "measures": measures.run,
    "word-errors": transcribing.errors,
    "invented-words": transcribing.silence,
    "transcribing": transcribing.speed,
    "take-verdicts": collecting.verdicts,
    "collecting": collecting.waiting,
    "attention": attention.run,
    "preview": _preview,
    "oracle": _oracle,
    "study": study.run,
    "touch": _touch,
    "load": _load,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - BENCHMARKS.keys():
        sys.exit(f"There is no benchmark {min(unknown)}: choose from {', '.join(BENCHMARKS)}.")
    print(harness.hardware())
    for name, benchmark in BENCHMARKS.items():
        if name in (sys.argv[1:] or BENCHMARKS):
            with tempfile.TemporaryDirectory() as scratch:
                os.environ["TCC_HOME"] = str(Path(scratch, "home"))
                benchmark(Path(scratch))
