"""The voice measures against Praat's usual analyses of a whole file: `make bench ONLY=measures`."""

import threading
from functools import partial
from pathlib import Path

import psutil

from benchmarks.harness import apart, seconds, speech_file

PRAAT_MINUTES = 5
"""Praat's analyses take ten minutes for an hour, so they are timed on this much, and scaled up."""


def _praat(path: Path) -> float:
    import parselmouth
    from parselmouth.praat import call

    from tcc_core.features.voice.praat import cpps

    def analyse() -> None:
        sound = parselmouth.Sound(str(path))
        sound.to_pitch()
        sound.to_intensity()
        sound.to_harmonicity_cc()
        sound.to_formant_burg()
        call(sound, "To Ltas", 100)
        cpps(sound, step_s=0.002, smoothing_s=0.01)

    return seconds(analyse, 1, warm_ups=0) * 60 / PRAAT_MINUTES


def _ours(short: Path, hour: Path) -> tuple[float, float]:
    """Seconds, and the most megabytes that it and its workers held together."""
    from tcc_core import measure

    measure(short)
    process, readings, finished = psutil.Process(), [], threading.Event()

    def watch() -> None:
        while not finished.wait(0.2):
            readings.append(sum(each.memory_info().rss for each in [process, *process.children()]) / 1e6)

    threading.Thread(target=watch).start()
    taken = seconds(partial(measure, hour), 1, warm_ups=0)
    finished.set()
    return taken, max(readings)


def run(scratch: Path) -> None:
    short, hour = speech_file(scratch / "short.wav", PRAAT_MINUTES), speech_file(scratch / "hour.wav", 60)
    plain = apart(partial(_praat, short))
    ours, megabytes = apart(partial(_ours, speech_file(scratch / "warm.wav", 0.2), hour))
    print(f"Measuring an hour: Praat {plain:.0f} s, ours {ours:.1f} s, {plain / ours:.1f}x, in {megabytes:.0f} MB")
