"""The 88 eGeMAPS features (Eyben et al., 2016), as openSMILE gives them. It is an optional extra, for its licence."""

import functools
import importlib.util
import warnings
from importlib.metadata import version as installed_version
from typing import Any

import numpy as np

from tcc_core import spans
from tcc_core.audio.recording import Recording
from tcc_core.audio.waveform import RATE_HZ
from tcc_core.errors import TccError, missing_extra
from tcc_core.features.cache import Entry, VisitFeatures
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import VOWEL
from tcc_core.records.visits import Visit
from tcc_core.storage.tensorfile import Arrays

ALL = "egemaps"
PREFIX = f"{ALL}_"
"""Of each feature's column."""
LICENCE = (
    "eGeMAPS comes from openSMILE, under audEERING's research licence: it is free for research that is not tied to a "
    "product, and other commercial use needs a licence from them."
)
_REVISION = 1
_HIGHEST_SAMPLE = 32767 / 32768
"""openSMILE takes 16-bit samples, and a higher one would wrap round."""


def is_installed() -> bool:
    return importlib.util.find_spec("opensmile") is not None


def not_installed() -> TccError:
    return missing_extra(f"{LICENCE} eGeMAPS needs", "egemaps")


def check_is_installed() -> None:
    if not is_installed():
        raise not_installed()


def version() -> str:
    return installed_version("opensmile")


@functools.cache
def _smile() -> Any:
    check_is_installed()
    import opensmile

    return opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02, opensmile.FeatureLevel.Functionals)


def columns() -> list[str]:
    return [f"{PREFIX}{name}" for name in _smile().feature_names]


def _own_sound(recording: Recording) -> list[np.ndarray]:
    """At the file's own level, from the first speech to the last, and within the participant's turns."""
    whole = [(recording.speech[0][0], recording.speech[-1][1])]
    return [recording.wave.read(*span) for span in spans.intersect(recording.own_turns or whole, whole)]


def of_recordings(recordings: list[Recording]) -> np.ndarray:
    """In the order of `columns`. They are NaN for a sound that is too short."""
    from tcc_core.features.voice import vowel  # it loads much of SciPy, which a page need not wait for

    if recordings[0].task == VOWEL:
        sound = np.concatenate(vowel.measured_sound(recordings))
    else:
        sound = np.concatenate([part for recording in recordings for part in _own_sound(recording)])
    with warnings.catch_warnings(action="ignore"):
        return _smile()(np.clip(sound, -1, _HIGHEST_SAMPLE, out=sound), RATE_HZ).ravel()


def of_part(cohort: Cohort, part: Visit) -> dict[str, float]:
    """Of a visit with the files of one task, through the cache."""
    features = VisitFeatures(cohort, part)

    def compute() -> tuple[Entry, Arrays]:
        return Entry(), {"values": of_recordings(features.recordings)}

    values = features.entry(features.path(ALL, _REVISION, version()), Entry, compute)[1]["values"]
    return {name: float(f"{value:.7g}") for name, value in zip(columns(), values.tolist(), strict=True)}
