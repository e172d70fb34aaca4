"""Running each side in a process of its own, and the audio that they work on."""

import multiprocessing
import os
import platform
import re
import resource
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np
import soundfile

ROOT = Path(__file__).parents[1]
ROUNDS = 3
T = TypeVar("T")


def apart(function: Callable[[], T]) -> T:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function).result()


def alternate(*sides: Callable[[], float]) -> list[float]:
    """Each side's median over rounds in which they take turns."""
    rounds = [[apart(side) for side in sides] for _ in range(ROUNDS)]
    return [statistics.median(values) for values in zip(*rounds, strict=True)]


def seconds(work: Callable[[], object], repeats: int, warm_ups: int = 1) -> float:
    times = []
    for _ in range(warm_ups + repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times[warm_ups:])


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def own_peak_mb() -> float:
    """On Linux, `peak_mb` would give the parent's peak, which is higher."""
    status = Path("/proc/self/status")
    found = re.search(r"VmHWM:\s*(\d+)", status.read_text() if status.exists() else "")
    return int(found[1]) * 1024 / 1e6 if found else peak_mb()


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    return f"{os.cpu_count()} cores of {name[1] if name else platform.processor()}"


def speech(minutes: float, shift: int = 0) -> np.ndarray:
    """The synthetic samples, over and over."""
    paths = sorted((ROOT / "assets" / "samples").glob("*.flac"))
    sound = np.concatenate([soundfile.read(path, dtype="int16")[0] for path in paths])
    return np.resize(np.roll(sound, shift), int(minutes * 60 * 16000))


def speech_file(path: Path, minutes: float, shift: int = 0) -> Path:
    soundfile.write(path, speech(minutes, shift), 16000)
    return path
