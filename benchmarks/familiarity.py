"""Whether recordings unlike the training data are scored worse: `python -m benchmarks.familiarity RUN...`.

Each run's models score their own test visits, clean and disturbed. The runs share a cohort, which must be imported.
Every second person chooses the limit at which the warning best parts right calls from wrong ones. The others test it.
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
from tcc_core.inference import familiarity, scoring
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
LIMITS = np.arange(0.5, 1, 0.05).round(2)
_HEARD_S, _DRAWS, _MOST_CLEAN_WARNED = 18, 2000, 0.05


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
                batch = {"mfcc": features}
                score = prepared.data.target.score(model.model.predict(batch)).mean()
                variety = familiarity.variety(model, batch)
                rows.append(
                    {
                        "run": model.name,
                        "person": visit.participant,
                        "condition": condition,
                        "is_right": bool(model.card.calibration.decide(score)["predicted"]) == bool(truth),
                        "truth": truth,
                        "variety": np.median(variety),
                        "is_flat": (variety < familiarity.LEAST_VARIETY).mean() > 0.5,
                        "is_distant": (model.summary.distance(batch) > model.card.unfamiliar_distance).mean() > 0.5,
                    }
                )
    return pd.DataFrame(rows)


def _parting(table: pd.DataFrame, limit: float) -> float:
    """The correlation between being warned of and being called wrongly. It is 0 if clean speech is often warned of."""
    is_warned = table.variety < limit
    if is_warned.nunique() == 1 or is_warned[table.condition == "clean"].mean() > _MOST_CLEAN_WARNED:
        return 0
    return -is_warned.corr(table.is_right)


def _in_words(table: pd.DataFrame, is_warned: pd.Series) -> str:
    """The interval draws people."""
    counts = pd.crosstab(table.person, [is_warned, table.is_right])
    counts = counts.reindex(columns=pd.MultiIndex.from_product([[False, True]] * 2), fill_value=0).to_numpy()
    drawn = counts[np.random.default_rng(0).integers(len(counts), size=(_DRAWS, len(counts)))].sum(1)
    sums = np.vstack([counts.sum(0), drawn]).reshape(-1, 2, 2)
    right = sums[:, :, 1] / sums.sum(2)
    low, high = np.nanquantile(right[1:, 0] - right[1:, 1], [0.025, 0.975])
    return (
        f"right {right[0, 1]:.2f} with the warning and {right[0, 0]:.2f} without, "
        f"a gap of {low:+.2f} to {high:+.2f} ({len(counts)} people)"
    )


def report(table: pd.DataFrame) -> None:
    chooses = table.person.isin(sorted(set(table.person))[::2])
    chosen = max(LIMITS, key=partial(_parting, table[chooses]))
    print(f"The limit chosen is {chosen}, and that in use is {familiarity.LEAST_VARIETY}.")
    tested = table[~chooses]
    for name, own in [("All runs", tested), *tested.groupby("run")]:
        for rule in ("is_flat", "is_distant"):
            print(f"{name}, {rule}: {_in_words(own, own[rule])}")
    print(tested.groupby("condition", sort=False)[["is_right", "is_flat", "is_distant"]].mean().round(2))
    print(table[table.condition == "clean"].groupby("truth").is_flat.mean().round(2))


if __name__ == "__main__":
    hardware.reuse_memory()
    report(calls(sys.argv[1:]))
