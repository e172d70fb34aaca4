"""A user's own table of features. Whatever could give the answer away is kept out of it."""

from pathlib import Path

import numpy as np
import pandas as pd

from tcc_core.cohorts.known_scales import USUAL
from tcc_core.errors import TccError
from tcc_core.evaluation.targets import Target
from tcc_core.features.own_table import OwnTable
from tcc_core.importers.spreadsheet import columns as roles_of
from tcc_core.names import vocabulary
from tcc_core.records.cohorts import Cohort
from tcc_core.records.settings import Settings
from tcc_core.records.visits import Visit
from tcc_core.tables import cells
from tcc_core.tables.reading import TableSource
from tcc_core.visit_values import match_rows

_NOT_FEATURES = {"start", "end", "frametime", "index", "unnamed0", "visitnumber", "target", "y", "total", "severity"}


def read_features(source: TableSource, cohort: Cohort, task: str | None) -> tuple[pd.DataFrame, list[str]]:
    """A row for each visit, and warnings. Whatever could give the answer away is not a feature."""
    matched = match_rows(source, cohort, task)
    table = matched.table
    if table.repeated:
        raise TccError(f"{table.name} has two columns named “{table.repeated[0]}”: rename or remove one.")
    about_visits = {
        vocabulary(name) for visit in cohort.visits for name in (*visit.info, *visit.scores)
    } | _NOT_FEATURES

    def is_feature(column: str) -> bool:
        describes_visit = column in matched.roles.values() or vocabulary(column) in about_visits
        is_a_prediction = column.casefold().startswith(("held_out", "fold_"))
        if describes_visit or is_a_prediction or roles_of.is_known(column) or USUAL.mention(column):
            return False
        return any(cells.number(row[column]) is not None for row in table.rows)

    if not (chosen := list(filter(is_feature, table.columns))):
        raise TccError(f"{table.name} has no column of numbers that could be a feature.")
    naming = {matched.roles.get(role) for role in ("participant", "visit", "task", "path")}
    warnings = list(matched.warnings)
    if unused := [column for column in table.columns if column not in chosen and column not in naming]:
        warnings.append(f"These columns of {table.name} were not used as features: {', '.join(unused)}.")
    return matched.means(chosen), warnings


def own_table(cohort: Cohort, settings: Settings, target: Target, visits: list[Visit]) -> tuple[OwnTable, list[str]]:
    values, warnings = read_features(Path(settings.features or ""), cohort, settings.task)
    values = values.dropna(how="all")
    answers = {"the very thing that the model is to predict": [target.truth(visit) for visit in visits]}
    answers |= {f"the {each.name} total": [visit.scores.get(each.name) for visit in visits] for each in cohort.scales}
    for what, known in answers.items():
        answer = pd.Series(known, pd.MultiIndex.from_tuples([visit.id for visit in visits]), float)
        with np.errstate(divide="ignore", invalid="ignore"):  # a column may not vary
            copies = [name for name, r in values.corrwith(answer).items() if abs(r) > 0.9999]
        if copies:
            raise TccError(f"The column “{copies[0]}” is {what}: remove it.")
    if without := sum(visit.id not in values.index for visit in visits):
        warnings.append(f"{without} visit(s) have no row in the table, and were left out.")
    return OwnTable(values), warnings
