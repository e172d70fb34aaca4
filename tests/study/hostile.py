"""Trials as untidy as real ones, with a known truth. The drug lowers the scale, and nothing moves the voice."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from tcc_core.records.cohorts import Cohort
from tcc_core.records.scales import Labels, Scale
from tcc_core.records.visits import Visit
from tcc_core.study.outcomes import Outcome, Study

SCALES = [Scale(name="MADRS", highest=60), Scale(name="Second", highest=60), Scale(name="Third", highest=60)]
MEASURES, PLANTED = 14, 3
DRUG_POINTS = -6.0
"""At the last visit. It grows evenly until then, and so does the planted effect on the voice."""


@dataclass(frozen=True)
class Trouble:
    visits: int = 3
    growth: float = 1
    """The last visit's errors, over the first's."""
    autocorrelation: float = 0
    drift: float = 0
    """The SD of people's own change over the whole study. Their levels have an SD of 0.8, and the errors of 0.6."""
    skew: float = 0
    """A measure is exp(skew × its normal value), over the mean of that."""
    outliers: int = 0
    """The most severe people, who are also 5 SD out on every measure."""
    share_treated: float = 0.5
    treated_spread: float = 1
    dropout: float = 0
    """About this share has left by the end, the sicker more often. A fifth as many single visits are missed."""
    practice: float = 0
    """Everyone's voice gains this much over the study."""
    sexes_apart: bool = False
    """The measures are pitches: 1.75 times higher in women, with an error in proportion."""


TROUBLES = {
    "3 tidy visits": Trouble(),
    "growing variance, 5 visits": Trouble(5, growth=3, dropout=0.2),
    "autocorrelation and drift, 8 visits": Trouble(8, autocorrelation=0.7, drift=1),
    "skew, 2:1 arms, 4 visits": Trouble(4, skew=0.7, share_treated=2 / 3),
    "an outlier, 4 visits": Trouble(4, outliers=1),
    "40% dropout, 6 visits": Trouble(6, growth=1.5, autocorrelation=0.5, dropout=0.4),
    "practice, pitch by sex, 5 visits": Trouble(5, practice=1, dropout=0.3, sexes_apart=True),
    "all at once, 12 visits": Trouble(12, 2, 0.6, 0.8, 0.4, 1, 2 / 3, dropout=0.3),
}
BEYOND = {
    "two outliers": Trouble(4, outliers=2),
    "strong skew, 3:1 arms": Trouble(4, skew=1, share_treated=3 / 4),
    "strong skew that grows with drift": Trouble(8, 2, 0.7, 1, 0.7),
    "the smaller arm varies twice as much": Trouble(4, share_treated=1 / 3, treated_spread=2),
}
"""Where the methods are not expected to hold."""


def _courses(rng, trouble, people, series):
    """People × visits × series, with a mean of 0."""
    time, rho = np.linspace(0, 1, trouble.visits), trouble.autocorrelation
    errors = rng.normal(size=(people, trouble.visits, series))
    for visit in range(1, trouble.visits):
        errors[:, visit] = rho * errors[:, visit - 1] + np.sqrt(1 - rho**2) * errors[:, visit]
    errors *= 0.6 * (1 + (trouble.growth - 1) * time)[:, None]
    return (
        rng.normal(0, 0.8, (people, 1, series))
        + rng.normal(0, trouble.drift, (people, 1, series)) * time[:, None]
        + errors
    )


def _attendance(rng, trouble, severity):
    is_there = np.ones(severity.shape, bool)
    for visit in range(1, trouble.visits):
        last = severity[:, visit - 1]
        risk = np.exp(0.5 * (last - last.mean()) / last.std())
        hazard = 1 - (1 - trouble.dropout) ** (1 / (trouble.visits - 1))
        is_there[:, visit] = is_there[:, visit - 1] & (rng.random(len(last)) > hazard * risk / risk.mean())
    is_there[:, 1:] &= rng.random(is_there[:, 1:].shape) > trouble.dropout / 5
    return is_there


def table(trouble, people, seed, link=0.0, drug_on_voice=0.0):
    """A row for each visit. The first measures follow the scale by `link`, and the next the drug by `drug_on_voice`."""
    rng, time = np.random.default_rng(seed), np.linspace(0, 1, trouble.visits)
    is_treated = rng.permutation(people) < round(people * trouble.share_treated)
    is_woman = rng.random(people) < 0.6
    own = _courses(rng, trouble, people, 1)[:, :, 0]
    others = own[:, :, None] + 0.3 * rng.normal(size=(*own.shape, len(SCALES) - 1))
    scales = 30 + 5 * np.dstack([own, others]) + ((DRUG_POINTS * is_treated - 6)[:, None] * time)[:, :, None]
    voice = _courses(rng, trouble, people, MEASURES)
    voice[is_treated, 1:] *= trouble.treated_spread
    voice[:, :, :PLANTED] = np.sqrt(1 - link**2) * voice[:, :, :PLANTED] + link * own[:, :, None]
    voice[:, :, PLANTED : 2 * PLANTED] += drug_on_voice * (is_treated[:, None] * time)[:, :, None]
    voice += trouble.practice * time[:, None]
    if trouble.skew:
        # A skewed measure's mean would rise with its variance, which would be a true change.
        variance = 0.8**2 + (trouble.drift * time) ** 2 + (0.6 * (1 + (trouble.growth - 1) * time)) ** 2
        voice = np.exp(trouble.skew * voice - trouble.skew**2 * variance[:, None] / 2)
    if trouble.outliers:
        worst = np.argsort(scales[:, :, 0].mean(1))[-trouble.outliers :]
        voice[worst] += 5 * voice.mean(1).std(0)
        scales[worst] += 5
    if trouble.sexes_apart:
        voice = np.where(is_woman, 205, 117)[:, None, None] * np.exp(0.1 * voice)
    person, visit = np.nonzero(_attendance(rng, trouble, scales[:, :, 0]))
    rows = pd.DataFrame(
        {
            "participant": [f"P{number:04}" for number in person],
            "visit": [f"week{number}" for number in visit],
            "arm": np.where(is_treated[person], "drug", "placebo"),
            "sex": np.where(is_woman[person], "f", "m"),
            "age": rng.integers(20, 70, people)[person],
        }
    )
    rows[[scale.name for scale in SCALES]] = scales[person, visit]
    rows[[f"m{number}" for number in range(MEASURES)]] = voice[person, visit]
    return rows


def study(rows, is_pitch=False):
    """Each column m0, m1 and so on is a voice measure, and the arm is also the class."""
    rows = rows.reset_index(drop=True)
    scales = [scale for scale in SCALES if scale.name in rows]
    own = [name for name in rows.columns[2:] if not name[1:].isdigit() and name not in [each.name for each in scales]]
    visits = [
        Visit(
            participant=row["participant"],
            visit=row["visit"],
            info={name: str(row[name]) for name in own if pd.notna(row[name])},
        )
        for row in rows[["participant", "visit", *own]].to_dict("records")
    ]
    labels = Labels(negative="placebo", positive="drug")
    cohort = Cohort(name="made", source_format="table", root=".", scales=scales, labels=labels, visits=visits)
    outcomes = [Outcome("scale", each.name, None, each.name, "points", rows[each.name]) for each in scales]
    for name in rows.filter(regex=r"^m\d+$"):
        outcomes.append(Outcome("measure", name, None, name, "units", rows[name], is_in_proportion=is_pitch or None))
    return Study(cohort, rows[["participant", "visit"]].assign(label=(rows.arm == "drug") * 1.0), outcomes, [])


@cache
def true_icc(trouble, is_of_logs):
    """Of the first two visits within sex, without the outliers, from many people."""
    rows = table(replace(trouble, outliers=0, dropout=0), 5000, 0).query("visit in ('week0', 'week1')")
    values = rows.filter(regex=r"^m\d+$")
    values = np.log(values) if is_of_logs else values
    values = values - values.groupby(rows.sex).transform("mean")
    return float(np.mean(values[::2].to_numpy() * values[1::2].to_numpy()) / np.mean(values.to_numpy() ** 2))
