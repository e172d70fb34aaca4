"""Tables about cohorts and runs, ready to show."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from tcc_core.evaluation.evidence import Figures
from tcc_core.evaluation.seeds import by_seed, by_split
from tcc_core.evaluation.targets import Target, target_of
from tcc_core.records.runs import Run, RunInfo
from tcc_core.records.scales import Labels
from tcc_core.reporting.numbers import Number, of_estimate

_MOST_COEFFICIENTS = 20


def _spread(values: pd.Series, digits: int) -> Number | None:
    if not values.notna().any():
        return None
    low, median, high = values.quantile([0.25, 0.5, 0.75])
    missing = int(values.isna().sum())
    text = f"{median:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})" + (f", {missing} missing" if missing else "")
    return Number(text, {"": median, "lower quartile": low, "upper quartile": high, "missing": missing})


def _count(matches: pd.Series) -> Number:
    share = matches.sum() / max(len(matches), 1)
    return Number(f"{matches.sum()} ({share:.0%})", {"": matches.sum(), "share": share})


def about(info: RunInfo, level: str = "visit") -> dict[str, str]:
    """What an exported table says of where it is from."""
    found = {"cohort": info.cohort.name, "protocol": info.protocol, "level": level}
    if info.settings.adapts:
        found["protocol"] += ", adapted to sites"
    if notice := " ".join(info.remarks):
        found["notice"] = notice
    return found


def characteristics(visits: pd.DataFrame, labels: Labels | None) -> pd.DataFrame:
    """By class. Measures are the median and the middle half, over visits."""
    names = [labels.negative, labels.positive] if labels else ["All visits"]
    classes = [visits[visits.label == label] for label in range(len(names))]
    rows = [("Participants", *(c.participant.nunique() for c in classes)), ("Visits", *map(len, classes))]
    for column in ("sex", "site"):
        for value in sorted(visits[column].value_counts().index[:12]) if visits[column].ne("").any() else ():
            name = ({"f": "female", "m": "male"} if column == "sex" else {}).get(value, value or "not given")
            counts = (_count(c[column].eq(value)) for c in classes)
            rows.append((f"{column.capitalize()}: {name}", *counts))
    for title, column, scale, digits in [
        ("Age", "age", 1, 0),
        ("Questionnaire score", "questionnaire", 1, 0),
        ("Minutes of speech", "speech_s", 60, 1),
        ("Speech above noise (dB)", "snr_db", 1, 0),
    ]:
        if visits[column].notna().any():
            rows.append((title, *(_spread(c[column] / scale, digits) for c in classes)))
    return pd.DataFrame(rows, columns=["Characteristic", *names])


def flow(run: Run) -> pd.DataFrame:
    facts, tested = run.info.cohort, run.by_visit
    steps = {
        "Rows or recordings found in the source": facts.rows_found,
        "Visits that they describe": facts.visits_found,
        "Recordings of speech that were excluded by hand": facts.files_excluded,
        "Visits imported, with a label and at least 3 s of speech": facts.visits_imported,
        "Visits in this run": facts.visits,
        "Participants in this run": facts.participants,
        "Visits tested": len(tested),
        "Participants tested": tested.participant.nunique(),
        "Segments tested": len(run.segments),
        "Participants on both the training and the test side": run.info.shared_participants,
    }
    return pd.DataFrame(steps.items(), columns=["Step", "Number"])


def metrics_table(columns: Mapping[str, Figures], target: Target) -> pd.DataFrame:
    names = target.metrics.names
    values = {
        title: [*(of_estimate(found[name]) for name in names), found[target.metrics.main].sample.people]
        for title, found in columns.items()
    }
    return pd.DataFrame({"Metric (95% interval)": [*names.values(), "People tested"], **values})


def parts(title: str, figures: Mapping[str, Figures], target: Target, shown: Sequence[str]) -> pd.DataFrame:
    """A row for each part of a run, such as a fold or a subgroup."""
    rows = [
        (name, found[shown[0]].sample.people, *(of_estimate(found[each]) for each in shown))
        for name, found in figures.items()
    ]
    return pd.DataFrame(rows, columns=[title, "People", *(target.metrics.names[each] for each in shown)])


def repeats(run: Run) -> pd.DataFrame:
    """Each seed's figures per visit, and an official dev set's beside the test set's. It may be empty."""
    target, titles = target_of(run.info.cohort), {"dev": "dev (it also tuned the model)", "test": "test"}
    figures = {titles[name]: found for name, found in by_split(run).items()}
    figures |= {f"seed {seed}": found for seed, found in by_seed(run).items()}
    return parts("Part", figures, target, target.metrics.of_repeats)


def coefficients(run: Run) -> pd.DataFrame:
    """Of a linear model of named features, the strongest first. It is empty for any other."""
    by_fold = pd.DataFrame([fold.learning.coefficients for fold in run.info.folds])
    means, rows = by_fold.mean(), []
    for name in means[means != 0].abs().sort_values(ascending=False).index[:_MOST_COEFFICIENTS]:
        agreeing = int((np.sign(by_fold[name]) == np.sign(means[name])).sum())
        reading = f"More of it moves the score towards “{run.info.cohort.labels[int(means[name] > 0)]}”."
        weight = Number(f"{means[name]:+z.2f}", {"": means[name]})
        folds = Number(f"{agreeing} of {len(by_fold)}", {"": agreeing})
        rows.append(
            (name, reading if agreeing == len(by_fold) else "The folds disagree on its direction.", weight, folds)
        )
    return pd.DataFrame(rows, columns=["Measure", "With the others held fixed", "Weight per SD", "Folds that agree"])
