"""Adapting to sites: each is centred on the mean of its own visits, or of its reference visits."""

from collections import Counter

import numpy as np
import pandas as pd

from tcc_core.errors import TccError
from tcc_core.limits import SHORTEST_S
from tcc_core.names import name_key
from tcc_core.records.cohorts import Cohort
from tcc_core.records.settings import Settings
from tcc_core.records.visits import Visit

FEWEST_VISITS = 5


def site_of(visit: Visit) -> str:
    return visit.info.get("site", "")


def reference_choices(cohort: Cohort) -> list[tuple[str, str]]:
    """The columns and values that could name reference visits: some visits have them, and not all."""
    cells = Counter(cell for visit in cohort.visits for cell in ({"visit": visit.visit} | visit.info).items())
    return sorted(
        cell for cell, count in cells.items() if FEWEST_VISITS <= count < len(cohort.visits) and cell[0] != "site"
    )


def reference_visits(cohort: Cohort, settings: Settings) -> list[Visit]:
    """With their speech alone. They need no label."""
    if settings.reference is None:
        return []
    column, _, value = settings.reference.partition("=")
    chosen = [visit.speech(settings.task) for visit in cohort.visits if name_key(visit.cell(column)) == name_key(value)]
    if not (spoken := [visit for visit in chosen if visit.speech_s >= SHORTEST_S]):
        raise TccError(f"No visit of cohort {cohort.name} has speech and “{value}” under “{column}”.")
    return spoken


def without(visits: list[Visit], references: list[Visit]) -> list[Visit]:
    """A reference visit is neither trained on nor tested, since it may have been chosen by its label."""
    ids = {visit.id for visit in references}
    return [visit for visit in visits if visit.id not in ids]


def site_means(visits: list[Visit], centring: list[Visit], values: np.ndarray) -> np.ndarray:
    """For each of `visits`, the mean of `values` at its site. `values` has a row for each of `centring`."""
    by_site = pd.DataFrame(values).groupby(np.array([site_of(visit) for visit in centring]))
    sites, counts = [site_of(visit) for visit in visits], by_site.size()
    if any(sites) and not all(sites):
        raise TccError("Adapting to sites needs a site for every visit, and some have none.")
    for site in dict.fromkeys(sites):
        if (count := counts.get(site, 0)) < FEWEST_VISITS:
            where = f"site {site}" if site else "the cohort"
            raise TccError(f"Adapting needs at least {FEWEST_VISITS} visits to centre on, and {where} has {count}.")
    return by_site.mean().loc[sites].to_numpy()
