"""Whether recordings far from the training data are scored worse: `python -m benchmarks.familiarity RUN...`.

Each run's models score their own test visits, clean and disturbed. The runs share a cohort, which must be imported.
Every second person chooses the margin at which the warning best parts right calls from wrong ones. The others test it.
"""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import soxr

from tcc_core import hardware
from tcc_core.audio.decode import decode
from tcc_core.audio.recording import detect_speech
from tcc_core.errors import TccError
from tcc_core.features.cache import VisitFeatures
from tcc_core.features.mfcc import Mfcc
from tcc_core.inference import scoring
from tcc_core.models.checkpoint import Checkpoint
from tcc_core.storage import cohort_store, run_store
from tcc_core.training import scheduling
from tcc_core.training.experiment import Experiment
from tcc_core.training.export import make_checkpoint
from tcc_core.training.prepared import prepare
from tests import disturbances as spoil
from tests.speech import RATE, wav

CONDITIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "clean": lambda sound: sound,
    "noise 15 dB below": partial(spoil.noise, below_db=15, slope=1),
    "noise as loud": partial(spoil.noise, below_db=0),
    "music 5 dB below": partial(spoil.music, below_db=5),
    "echo of 1.5 s": partial(spoil.room, decay_s=1.5, direct_db=-6),
    "telephone": spoil.telephone,
    "nothing above 1 kHz": partial(spoil.filtered, hertz=1000, kind="low"),
    "nothing below 1 kHz": partial(spoil.filtered, hertz=1000, kind="high"),
    "clipped by 30 dB": partial(spoil.clipped, over_db=30),
    "noise suppression": partial(spoil.suppressed, below_db=10),
    "1.4 times too fast": lambda sound: soxr.resample(sound, 1.4 * RATE, RATE),
}
MARGINS = np.arange(0.8, 2.6, 0.1).round(1)
_HEARD_S, _DRAWS = 18, 2000


def _disturbed(visit: VisitFeatures) -> dict[str, np.ndarray]:
    """The MFCCs of the visit's beginning in each condition, unless scoring would refuse it."""
    sound = np.concatenate([each.read(0, len(each.wave)) for each in visit.recordings[:8]])[: _HEARD_S * RATE]
    found = {}
    for name, disturb in CONDITIONS.items():
        heard = disturb(sound)
        try:
            recording = detect_speech(decode(wav(0.7 * heard / np.abs(heard).max()), name), name)
            found[name] = Mfcc().of_segments([recording], scoring.cut(recording))[:]
        except TccError:
            continue
    return found


def _fold_models(run_id: str) -> list[tuple[Checkpoint, set[str]]]:
    """With the people who test each. Fits that the workspace lacks are trained."""
    info = run_store.load(run_id).info
    prepared = prepare(cohort_store.load(info.cohort.name), info.settings)
    experiment = Experiment(prepared, info.settings)
    scheduling.finish(prepared, experiment.fits(), scheduling.ExecutionOptions())
    people = np.array([visit.participant for visit in prepared.visits])[prepared.data.visit]
    plans = [plan for seed in experiment.seeds for plan in seed]
    return [(make_checkpoint(run_id, plan, info), set(people[plan.split.test])) for plan in plans]


def calls(run_ids: list[str]) -> pd.DataFrame:
    """A row for each model, visit and condition."""
    models = [model for run_id in run_ids for model in _fold_models(run_id)]
    card, rows = models[0][0].card, []
    cohort = cohort_store.load(card.cohort.name)
    prepared = prepare(cohort, card.settings)
    for visit, truth in zip(prepared.visits, prepared.data.truth, strict=True):
        own = [model for model, tested in models if visit.participant in tested]
        for condition, features in _disturbed(VisitFeatures(cohort, visit)).items():
            for model in own:
                score = prepared.data.target.score(model.model.predict({"mfcc": features})).mean()
                rows.append(
                    {
                        "run": model.name,
                        "person": visit.participant,
                        "condition": condition,
                        "is_right": bool(model.card.calibration.decide(score)["predicted"]) == bool(truth),
                        "remoteness": model.remoteness(model.summary.distance({"mfcc": features})),
                    }
                )
    return pd.DataFrame(rows)


def _parting(table: pd.DataFrame, margin: float) -> float:
    """The correlation between being warned of and being called wrongly."""
    is_warned = table.remoteness > margin
    return -is_warned.corr(table.is_right) if is_warned.nunique() == 2 else 0


def _in_words(table: pd.DataFrame, margin: float) -> str:
    """The interval draws people."""
    counts = pd.crosstab(table.person, [table.remoteness > margin, table.is_right])
    counts = counts.reindex(columns=pd.MultiIndex.from_product([[False, True]] * 2), fill_value=0).to_numpy()
    drawn = counts[np.random.default_rng(0).integers(len(counts), size=(_DRAWS, len(counts)))].sum(1)
    sums = np.vstack([counts.sum(0), drawn]).reshape(-1, 2, 2)
    right = sums[:, :, 1] / sums.sum(2)
    low, high = np.nanquantile(right[1:, 0] - right[1:, 1], [0.025, 0.975])
    return (
        f"margin {margin}: {(table.remoteness > margin).mean():.0%} warned of, right {right[0, 1]:.2f} with the "
        f"warning and {right[0, 0]:.2f} without, a gap of {low:+.2f} to {high:+.2f} ({len(counts)} people)"
    )


def report(table: pd.DataFrame) -> None:
    chooses = table.person.isin(sorted(set(table.person))[::2])
    chosen = max(MARGINS, key=partial(_parting, table[chooses]))
    print(f"Chosen: {chosen}")
    tested = table[~chooses]
    for name, own in [("All runs", tested), *tested.groupby("run")]:
        for margin in sorted({chosen, scoring.UNFAMILIAR_MARGIN}):
            print(f"{name}, {_in_words(own, margin)}")
    tested = tested.assign(warned=tested.remoteness > scoring.UNFAMILIAR_MARGIN)
    print(tested.groupby("condition", sort=False)[["is_right", "warned"]].mean().round(2))


if __name__ == "__main__":
    hardware.reuse_memory()
    report(calls(sys.argv[1:]))
