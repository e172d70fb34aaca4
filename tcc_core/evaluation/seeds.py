"""A run's overall figures: the mean over its seeds, with an interval that takes in both people and seeds."""

import zlib

import numpy as np
import pandas as pd

from tcc_core.evaluation import metrics
from tcc_core.evaluation.metrics import Bootstrap, Estimate
from tcc_core.evaluation.targets import target_of
from tcc_core.records.runs import Run


def tested_people(run: Run) -> set[str]:
    return {person for one in run.each_seed for person in one.by_visit.participant}


def bootstrap_run(run: Run, level: str = "visit", people: list[str] | None = None, id_prefix: str = "") -> Bootstrap:
    """Each resample of people is also moved by a normal error, as large as that of the mean over the seeds.

    Resampling people already sees the part of a seed's luck that differs between people, so this errs on the wide side.
    """
    target = target_of(run.info.cohort)
    tables = [one.at(level).assign(participant=lambda table: id_prefix + table.participant) for one in run.each_seed]
    pooled = pd.concat(tables)
    first, *later = (target.bootstrap(table, people or list(pooled.participant)) for table in tables)
    if not later:
        return first
    error = np.random.default_rng(zlib.crc32(run.info.id.encode())).normal(size=metrics.RESAMPLES)
    draws = {}
    for name in first.draws:
        by_seed = np.array([each[name] for each in (first, *later)])
        moved = by_seed.mean(0) + np.r_[0, error] * by_seed[:, 0].std(ddof=1) / np.sqrt(len(by_seed))
        draws[name] = moved.clip(*first.bounds.get(name, metrics.SHARE))
    return Bootstrap(draws, type(first.sample).of(pooled), first.bounds)


def by_seed(run: Run) -> dict[int, dict[str, Estimate]]:
    """Each seed's own figures per visit. Empty for a run of one seed."""
    target = target_of(run.info.cohort)
    several = run.each_seed if run.later_seeds else []
    return {one.info.settings.seed: target.bootstrap(one.by_visit).estimates() for one in several}


def by_split(run: Run) -> dict[str, dict[str, Estimate]]:
    """Under an official split with both: the dev set's figures per visit, and the test set's."""
    dev = run.on_dev()
    return {"dev": bootstrap_run(dev).estimates(), "test": bootstrap_run(run).estimates()} if dev else {}


def run_metrics(run: Run, level: str = "visit") -> dict[str, Estimate]:
    return bootstrap_run(run, level).estimates()
