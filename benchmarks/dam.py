"""DAM at its published size, with random weights: `make bench ONLY=dam`."""

import time
from functools import partial
from pathlib import Path

from benchmarks.harness import apart, peak_mb, speech_file

WHISPER_SMALL = {"width": 768, "layers": 12}


def _install(path: Path) -> float:
    from tcc_core.dam import weights
    from tests.random_dam import write_random_dam

    write_random_dam(path, **WHISPER_SMALL)
    weights.install(path)
    return weights.load("cpu").bfloat16_shift()


def _score(path: Path) -> tuple[float, int, float]:
    from tcc_core import hardware, score
    from tcc_core.dam import weights

    hardware.reuse_memory(largest_mb=32)
    weights.load()
    began = time.perf_counter()
    chunks = len(score(path, "dam").segments)
    return time.perf_counter() - began, chunks, peak_mb()


def run(scratch: Path) -> None:
    print(f"DAM: bfloat16 would move a value by {apart(partial(_install, scratch / 'random.ckpt')):.4f}")
    for minutes in (2, 60):
        taken, chunks, megabytes = apart(partial(_score, speech_file(scratch / f"{minutes}.wav", minutes)))
        print(f"DAM on {minutes} min: {taken:.0f} s, {taken / chunks:.1f} s for each 30 s, in {megabytes:.0f} MB")
