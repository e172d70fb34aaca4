"""A run's figures, and all of it as `--json` gives it."""

import numpy as np
import pandas as pd

from tcc_core.evaluation.metrics import Bootstrap
from tcc_core.evaluation.seeds import bootstrap_run, by_seed
from tcc_core.evaluation.targets import Target, target_of
from tcc_core.models.catalog import MODELS
from tcc_core.records.runs import Run


def _figures(draws: Bootstrap, tables: list[pd.DataFrame], target: Target) -> dict[str, object]:
    sample, table = draws.sample, pd.concat(tables)
    values: dict[str, object] = {"n": len(table), "participants": sample.people, "too_few_people": sample.too_few}
    for name, found in draws.estimates().items():
        defined = not np.isnan(found.value)
        values |= {name: found.value if defined else None, f"{name}_ci": found.interval if defined else None}
    return values | target.counts(table)


def _as_json(run: Run, table: pd.DataFrame) -> dict[str, object]:
    target = target_of(run.info.cohort)
    return _figures(target.bootstrap(table), [table], target)


def _overall(run: Run, level: str) -> dict[str, object]:
    """With several seeds, `n` and `confusion` count every seed's predictions."""
    return _figures(bootstrap_run(run, level), [one.at(level) for one in run.each_seed], target_of(run.info.cohort))


def _seed_spread(run: Run) -> dict[str, float | None] | None:
    """Each figure's standard deviation over the seeds."""
    values = pd.DataFrame([{name: found.value for name, found in own.items()} for own in by_seed(run).values()])
    return None if values.empty else {str(name): None if np.isnan(sd) else sd for name, sd in values.std().items()}


def _correlations(run: Run) -> dict[str, object]:
    values: dict[str, object] = {}
    for name, found in target_of(run.info.cohort).correlations(run).items():
        values |= {name: found and found.value, f"{name}_ci": found and [found.low, found.high]}
    return values


def _splits(run: Run) -> dict[str, object]:
    """Under an official split: dev and test by name, as far as the cohort has them."""
    if run.info.protocol != "official" or len(run.info.folds) > 1:
        return {}
    dev = run.on_dev()
    return ({"dev": _overall(dev, "visit")} if dev else {}) | {run.info.folds[0].name: _overall(run, "visit")}


def run_summary(run: Run) -> dict[str, object]:
    info, settings = run.info, run.info.settings
    has_heads = settings.model in MODELS and MODELS[settings.model].has_heads
    return {
        "run": info.id,
        "cohort": info.cohort.name,
        "model": settings.model,
        "heads": settings.heads if has_heads else None,
        "protocol": info.protocol,
        "task": settings.task,
        "target": settings.target,
        "positive_label": None if settings.target else info.cohort.labels.positive,
        "shared_participants": info.shared_participants,
        "known_participants": info.known_participants,
        "notice": info.notice,
        "warnings": info.warnings,
        "segment": _overall(run, "segment"),
        "visit": _overall(run, "visit") | _correlations(run),
        "encoder": settings.encoder,
        "pretrained": settings.pretrained,
        "teacher": settings.teacher,
        "adapted_to_site": settings.adapts,
        "seeds": [{"seed": one.info.settings.seed, **_as_json(one, one.by_visit)} for one in run.each_seed],
        "seed_sd": _seed_spread(run),
        "splits": _splits(run),
        "folds": [{"fold": name, **_as_json(run, visits)} for name, visits in run.by_fold().items()],
        "sites": [{"site": name, **_as_json(run, visits)} for name, visits in run.by_site().items()],
    }
