"""Studying a table of numbers as a user does: from a CSV file, with no recordings."""

import pandas as pd

import tcc_core
from tests.tools import tcc


def store(table, folder, name="trial", **csv):
    table.to_csv(path := folder / f"{name}.csv", index=False, **csv)
    return tcc_core.import_cohort(
        path, name=name, replace=name in [each["name"] for each in tcc("list", "cohorts", "--json").json]
    )


def studied(table, folder, *options):
    """What `tcc study --json` prints."""
    store(table, folder)
    return tcc("study", "trial", *options, "--json").json


def arms_of(said, outcome):
    rows = pd.DataFrame(said["arms"])
    return rows[rows.outcome == outcome].set_index(["visit", "arm"])


def words(said, question):
    return " ".join(said["answers"][question])
