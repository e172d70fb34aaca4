"""Visits as tables."""

from collections.abc import Callable, Iterable, Sequence

import pandas as pd

from tcc_core.cohorts.visit_order import baseline_of, visit_names
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import Quality
from tcc_core.records.visits import Visit


def audit_table(cohort: Cohort, visits: Sequence[Visit]) -> pd.DataFrame:
    """What a run's audits need to know of each visit. Runs store the stratum under the name "label"."""
    scale, rows = cohort.main_scale, []
    for visit in visits:
        quality = visit.quality()
        rows.append(
            {"participant": visit.participant, "visit": visit.visit, "label": visit.stratum}
            | {"key": visit.key, "audio_key": visit.audio_key}
            | {column: visit.info.get(column, "") for column in ("sex", "age", "site")}
            | {"questionnaire": visit.scores.get(scale.name) if scale else None, "speech_s": visit.speech_s}
            | (quality.model_dump() if quality else dict.fromkeys(Quality.model_fields))
        )
    table = pd.DataFrame(rows)
    numbers = {column: pd.to_numeric(table[column], errors="coerce") for column in ("age", "questionnaire")}
    return table.assign(**numbers).round(4)


def _numbers_if_all_are(column: pd.Series) -> pd.Series:
    """A code with leading zeros is text. A decimal comma is read, unless it could separate thousands."""
    texts = column.dropna()
    if len(texts) and texts.str.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+|,(\d{1,2}|\d{4,}))?").all():
        return pd.to_numeric(column.str.replace(",", "."))
    return column


def _is_too_long(number: str) -> bool:
    """A spreadsheet shows 12 whole digits as 1.2E+11, and keeps 15 digits in all. Python writes 0.00001 as 1e-05."""
    whole, _, decimals = number.removeprefix("-").replace(",", ".").partition(".")
    digits = (whole + decimals).lstrip("0")
    return len(whole) >= 12 or len(digits) > 15 or (len(decimals) >= 12 and whole + decimals[:4] == "00000")


def numbers_as_typed(column: pd.Series) -> pd.Series:
    """Numbers, unless that would change how one is written. A long whole one gets no “.0” from a gap beside it."""
    numbers, texts = _numbers_if_all_are(column), column.dropna()
    if numbers is column or any(map(_is_too_long, texts[texts.str.len() >= 12])):
        return column
    if not texts.str.fullmatch(r"-?\d+").all():
        return column.str.replace(",", ".").map(float, na_action="ignore").astype(float)
    return numbers.astype("Int64") if numbers.hasnans and numbers.abs().max() >= 10_000 else numbers


def details_table(
    cohort: Cohort, visits: Sequence[Visit], read: Callable[[pd.Series], pd.Series] = _numbers_if_all_are
) -> pd.DataFrame:
    """Each visit's date, totals, and the user's own columns. Runs are named by what it gives with the usual `read`."""
    totals = {scale.name: [visit.scores.get(scale.name) for visit in visits] for scale in cohort.scales}
    table = pd.DataFrame(totals, index=range(len(visits)), dtype=float)
    table.insert(0, "date", [visit.date for visit in visits])
    own = pd.DataFrame([visit.info for visit in visits], index=table.index, dtype="str")
    return beside(table, own.assign(**{name: read(own[name]) for name in own}))


def beside(table: pd.DataFrame, own: pd.DataFrame, reserved: Iterable[str] = ()) -> pd.DataFrame:
    """A user's column whose name is taken gets the ending "_own", and so is never lost or mistaken."""
    taken, names = {*table.columns, *reserved}, {}
    for name in own.columns:
        names[name] = name
        while names[name] in taken or (names[name] != name and names[name] in own):
            names[name] += "_own"
        taken.add(names[name])
    return pd.concat([table, own.rename(columns=names)], axis=1)


def visit_table(cohort: Cohort) -> pd.DataFrame:
    """Every visit, for people to read."""
    rows = [
        {
            "participant": visit.participant,
            "visit": visit.visit,
            "label": cohort.label_name(visit),
            "recordings": len(visit.files),
            "tasks": ", ".join(filter(None, visit.tasks)),
            "speech_s": round(visit.speech().speech_s, 1),
        }
        for visit in cohort.visits
    ]
    table = pd.DataFrame(rows, columns=["participant", "visit", "label", "recordings", "tasks", "speech_s"])
    return beside(table, details_table(cohort, cohort.visits, numbers_as_typed))


def import_document(cohort: Cohort) -> dict[str, object]:
    """What `tcc import --json` says of the cohort itself."""
    order = {"visit_order": visit_names(cohort), "baseline": baseline_of(cohort)}
    return cohort.summary() | order | {"mapping": cohort.mapping()}
