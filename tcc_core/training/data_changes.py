"""How the data that a run rests on differ from its cohort now. The clauses give counts, and name nobody."""

import math
from collections import Counter
from collections.abc import Collection
from typing import Any

import pandas as pd

from tcc_core.limits import SHORTEST_S
from tcc_core.records.cohorts import Cohort
from tcc_core.records.runs import Run, RunInfo
from tcc_core.records.visits import Visit
from tcc_core.training import splits
from tcc_core.training.basis import Offer, basis_of, offer

Row = dict[str, Any]
"""What a run kept of one visit."""
_OTHER_RECORDINGS = "had a recording replaced, added, excluded or given another task"


def _same(kept: Any, now: str | float | None) -> bool:
    """A run's tables hold numbers where the cohort has text, and round them."""
    kept, now = (None if pd.isna(value) or value == "" else value for value in (kept, now))
    if kept is None or now is None or isinstance(kept, str):
        return kept == now
    try:
        return math.isclose(kept, float(str(now).replace(",", ".")), rel_tol=0, abs_tol=1e-4)
    except ValueError:
        return False


def _scale_name(info: RunInfo) -> str | None:
    """Of the scale that the run's truth comes from."""
    return info.cohort.scale.name if info.cohort.scale else info.cohort.labels.scale


def _rows(run: Run) -> list[Row]:
    """With the truth, the total that it comes from, and an official split's column."""
    table, scale = run.visits.assign(truth=run.truth), _scale_name(run.info)
    if scale:
        table["total"] = run.details.get(scale, table.questionnaire)  # format 1 had one scale
    if run.info.protocol == "official" and not run.details.empty:
        table["fold"] = run.details.get("fold")
        if table.fold.isna().all():
            table["split"] = run.details.get("split")
    return table.to_dict("records")


def _matched(rows: list[Row], visits: list[Visit]) -> tuple[list[tuple[Row, Visit]], list[Row]]:
    """Each row with its visit, and the rows without one. The sound goes first, since ids may have been exchanged."""
    free = {visit.id: visit for visit in visits}
    by_sound = {visit.key: visit.id for visit in visits}
    pairs = []

    def own_id(row: Row) -> tuple[str, str]:
        return row["participant"], row["visit"]

    def id_if_unchanged(row: Row) -> tuple[str, str] | None:
        return own_id(row) if own_id(row) in free and free[own_id(row)].key == row["key"] else None

    def id_of_sound(row: Row) -> tuple[str, str] | None:
        return by_sound.get(row["key"])

    for find in (id_if_unchanged, id_of_sound, own_id):
        unmatched = []
        for row in rows:
            if (place := find(row)) in free:
                pairs.append((row, free.pop(place)))
            else:
                unmatched.append(row)
        rows = unmatched
    return pairs, rows


def _of_kept_visit(row: Row, visit: Visit, offered: Offer, scale: str | None) -> list[str]:
    found = []
    if scale and not _same(row["total"], visit.scores.get(scale)):
        found.append(f"had their {scale} total changed")
    elif not _same(row["truth"], offered.target.truth(visit)):
        found.append("had their class changed")
    if (row["participant"], row["visit"]) != visit.id:
        found.append("had their participant's id or their name changed")
    if row["key"] != visit.key:
        has_same_files = row.get("audio_key") == visit.audio_key
        found.append("were cut to other turns, channels or tasks" if has_same_files else _OTHER_RECORDINGS)
    now: dict[str, Any] = visit.info | {"age": pd.to_numeric(visit.cell("age"), errors="coerce")}
    for column in ("sex", "age", "site", "split", "fold"):
        if column in row and not _same(row[column], now.get(column)):
            found.append(f"had their {column} changed")
    return found


def _of_lost_visit(visit: Visit | None, offered: Offer, scale: str | None) -> str:
    """`visit` is what the cohort has under its id."""
    if visit is None:
        return "were removed or erased"
    if any(visit.id == reference.id for reference in offered.references):
        return "became reference visits"
    if offered.target.truth(visit) is None:
        return f"lost their {scale} total" if scale else "lost their class"
    return _OTHER_RECORDINGS


def _is_balanced_alike(offered: Offer, used: list[Visit], seed: int) -> bool:
    """Whether choosing equally many people would give the very same visits again."""
    usable = offered.target.stratified([visit for visit in offered.visits if visit.speech_s >= SHORTEST_S])
    return {visit.id for visit in splits.balanced(usable, seed)} == {visit.id for visit in used}


def _added_since_older_run(info: RunInfo, cohort: Cohort, beyond: list[Visit], lost: int) -> int:
    """A run without a basis does not say what it left out. If it may have left out any, only growth can show."""
    settings = info.settings
    if info.checkpoint or settings.features or settings.balance_speakers or settings.sampling == "turns":
        return min(len(beyond), len(cohort.complete_visits()) + lost - info.cohort.visits_imported)
    return sum(any(visit.of_task(task).speech_s >= SHORTEST_S for task in visit.tasks) for visit in beyond)


def _of_other_visits(info: RunInfo, cohort: Cohort, offered: Offer, used: list[Visit], lost: int) -> list[str]:
    """Of the visits that the run did not use."""
    beyond, kept, balances = offered.beyond(used), info.basis, info.settings.balance_speakers
    if balances and _is_balanced_alike(offered, used, info.settings.seed):
        return []
    added = len(beyond) - kept.left_out if kept else _added_since_older_run(info, cohort, beyond, lost)
    if added > 0:
        return [f"{added} visit(s) were added, or became usable"]
    is_different = kept and kept.left_out_digest != basis_of(offered, used, info.settings).left_out_digest
    return ["the visits that it left out have changed"] if is_different and (beyond or balances) else []


def data_changes(run: Run, cohort: Cohort, overwritten: Collection[str]) -> tuple[list[str], int]:
    """A clause for each kind of change, and how many of the run's recordings are among the `overwritten` files."""
    info, offered, scale = run.info, offer(cohort, run.info), _scale_name(run.info)
    pairs, lost = _matched(_rows(run), offered.visits)
    used = sorted((visit for _, visit in pairs), key=lambda visit: visit.id)
    by_id, taken = {visit.id: visit for visit in cohort.visits}, {visit.id for visit in used}
    counts = Counter(change for row, visit in pairs for change in _of_kept_visit(row, visit, offered, scale))
    for place in ((row["participant"], row["visit"]) for row in lost):
        counts[_of_lost_visit(None if place in taken else by_id.get(place), offered, scale)] += 1
    changes = [f"{count} visit(s) {change}" for change, count in counts.items()]
    changes += _of_other_visits(info, cohort, offered, used, len(lost))
    if info.basis:
        basis = basis_of(offered, used, info.settings)
        if basis.references_digest != info.basis.references_digest:
            changes.append("its reference visits have changed")
        if not counts and basis.other_speakers_digest != info.basis.other_speakers_digest:
            changes.append("the turns of the other speakers have changed")
        if not changes and basis.words_digest != info.basis.words_digest:
            changes.append("the participants' words have changed")
    if learned := info.cohort.scale:
        ranges = {(each.lowest, each.highest) for each in cohort.scales if each.name == learned.name}
        if ranges - {(learned.lowest, learned.highest)}:
            changes.append(f"the range of {learned.name} has changed")
    files = [file for visit in used + offered.references for file in visit.files]
    return changes, sum(file.name in overwritten for file in files)
