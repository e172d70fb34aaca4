"""A checkpoint of an earlier release gets the measures that it learned on."""

import numpy as np
import pytest

import tcc_core
from tcc_core.features import registry
from tcc_core.features.voice.extractor import Measures
from tcc_core.opening import open_recording
from tcc_core.records.models import ExtractorRef
from tests.speech import RATE, make_clinic, sample, voice, wav, with_pauses, write
from tests.tools import tcc

NONE = np.nan
AS_RELEASED = {
    "a woman": (
        lambda: voice(1, 14),
        [3.2491, 4.0504, 25.9928, 0.4567, 0.1978, 189.9513, 3.5513, 5.6073, 8.9197, 12.8852, -9.6878, 509.81, 1792.96],
    ),
    "a man who pauses": (
        lambda: with_pauses([0.7, 1.3, 0.4]),
        [2.6279, 3.067, 12.4481, 0.69, 0.1432, 108.4191, 2.7873, 4.7851, 9.4183, 8.5708, -8.4746, 483.23, 1625.73],
    ),
    "clipped": (
        lambda: np.clip(sample()[: 10 * RATE] * 12, -1, 1),
        [3.4343, 3.9306, 18.1818, 0.4167, 0.1263, 213.1201, 3.7349, NONE, NONE, NONE, NONE, 587.10, 1750.48],
    ),
}
"""What `tcc_core.measure` gave while revision 1 was the latest."""


@pytest.mark.parametrize(("make", "expected"), AS_RELEASED.values(), ids=AS_RELEASED)
def test_revision_1_gives_what_it_gave(make, expected):
    extractor = registry.restore({"measures": ExtractorRef(identity="measures", revision=1, width=13)})["measures"]
    (row,) = extractor.of_segments([open_recording(wav(make(), subtype="FLOAT"), "It")], [[]])
    assert row == pytest.approx(expected, rel=1e-3, nan_ok=True)


@pytest.mark.slow
def test_its_checkpoint_scores_as_before_though_the_cohort_is_measured_anew(tmp_path, monkeypatch):
    tcc("import", make_clinic(tmp_path / "clinic", 12, 5), "--name", "c")
    file = write(tmp_path / "new.wav", voice(40, 6))
    with monkeypatch.context() as earlier:
        earlier.setattr(Measures, "latest_revision", 1)
        tcc("train", "c", "--model", "measures-linear", "--folds", 2, "--save", "old")
        before = tcc_core.score(file, checkpoint="old").score
    tcc("train", "c", "--model", "measures-linear", "--folds", 2, "--save", "new")
    assert tcc_core.score(file, checkpoint="old").score == before != tcc_core.score(file, checkpoint="new").score
