"""What a typed name means in a stored cohort."""

from collections import Counter
from collections.abc import Collection
from typing import TypeVar

from tcc_core import names
from tcc_core.cohorts.known_scales import USUAL
from tcc_core.cohorts.tasks import task_name
from tcc_core.cohorts.visit_words import find_visit, sign_of
from tcc_core.errors import TccError
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import VOWEL
from tcc_core.records.scales import Scale
from tcc_core.records.settings import Settings
from tcc_core.records.visits import Visit, VisitValues

V = TypeVar("V", bound=VisitValues)


def find_scale_name(name: str, known: Collection[str]) -> str | None:
    """A scale also goes by its usual other names, as HAM-D 17 does by HAM-D and HDRS."""
    usual = USUAL.named(name)
    return names.find(name, known) or (names.find(usual.name, known) if usual else None)


def scale_named(cohort: Cohort, name: str) -> Scale:
    return cohort.scale(find_scale_name(name, [scale.name for scale in cohort.scales]) or name)


def find_task(name: str, known: Collection[str]) -> str | None:
    """A task also goes by its usual other words, as reading does by passage."""
    return names.find(name, known) or names.find(task_name(name), known)


def speech_task_named(cohort: Cohort, name: str) -> str:
    spoken = [task for task in cohort.tasks if task not in ("", VOWEL)]
    if task := find_task(name, spoken):
        return task
    raise TccError(
        f"Cohort {cohort.name} has no speech task “{name}”. Its speech tasks: {', '.join(spoken) or 'none'}."
    )


def task_heard(cohort: Cohort, settings: Settings) -> str | None:
    """A stored run's task, as this cohort has it. Runs before format 3 kept it as it was typed."""
    return settings.task and (find_task(settings.task, cohort.tasks) or settings.task)


def _reference_named(cohort: Cohort, reference: str) -> str:
    column, _, value = reference.partition("=")
    if not column.strip() or not value.strip():
        raise TccError("Name the reference visits as COLUMN=VALUE, such as group=volunteer.")
    column = names.resolve(column, ["visit", *cohort.own_columns], "column")
    values = dict.fromkeys(filter(None, (visit.cell(column) for visit in cohort.visits)))
    if (found := names.find(value, values)) is None:
        raise TccError(f"No visit of cohort {cohort.name} has “{value}” under “{column}”.")
    return f"{column}={found}"


def resolved(cohort: Cohort, settings: Settings) -> Settings:
    """With every name as the cohort has it. A run's settings pass through here before they are used or stored."""
    if settings.task is not None:
        settings = settings.but(task=speech_task_named(cohort, settings.task))
    if settings.target:
        settings = settings.but(target=scale_named(cohort, settings.target).name)
    if settings.classes_from:
        settings = settings.but(classes_from=scale_named(cohort, settings.classes_from).name)
    if settings.reference is not None:
        settings = settings.but(reference=_reference_named(cohort, settings.reference))
    return settings


def visit_named(known: Collection[str], name: str, beside: Collection[str] = (), is_same: bool = False) -> str:
    """Its spelling among a cohort's `known` visits, or else the name itself, for a new visit.

    Where only a hyphen tells it from a known one, the data may settle that: a table that has both spellings (`beside`
    has its names) means two visits, and one whose rows repeat the stored visit's means that it `is_same`.
    """
    found = names.find(name, known)
    if found is None or names.signed_key(found) == names.signed_key(name):
        return found or name
    if names.signed_key(found) in map(names.signed_key, beside):
        return name
    if is_same or sign_of(found) == sign_of(name):
        return found
    raise TccError(
        f"Is “{name}” the cohort's visit “{found}”? The hyphen could be a minus sign. If they are one visit, use the "
        "cohort's spelling. If not, write the new one's sign after a space, as in “Day -7” or “Day +7”."
    )


def typed_visit(known: Collection[str], typed: str) -> str:
    """As `visit_named`, for a name that may be short for one of them, as wk6 is."""
    distinct = dict.fromkeys(known)
    return visit_named(distinct, typed) if names.find(typed, distinct) else find_visit(typed, distinct) or typed


def _evidence_of_identity(visit: Visit) -> set[tuple[str, str, str]]:
    """Two visits that share one of these are the same visit."""
    marks = filter(None, [visit.date, *(file.name for file in visit.files)])
    return {(visit.participant, names.name_key(visit.visit), mark) for mark in marks}


def respelled(cohort: Cohort, new: list[Visit]) -> list[Visit]:
    """New visits, with their names, tasks, sites and columns as the cohort spells those that it has."""
    known = dict.fromkeys([*(visit.visit for visit in cohort.visits), *visits_kept_apart(cohort)])
    own = {visit.visit for visit in new}
    stored = {mark for visit in cohort.visits for mark in _evidence_of_identity(visit)}
    repeated = {visit.visit for visit in new if _evidence_of_identity(visit) & stored}
    visit_name = {name: visit_named(known, name, own, name in repeated) for name in sorted(own)}
    column, task = names.Spellings(cohort.own_columns, names.column_key), names.Spellings(cohort.tasks)
    site = names.Spellings(visit.cell("site") for visit in cohort.visits)

    def with_spellings(visit: Visit) -> Visit:
        info = {column(name): site(text) if name == "site" else text for name, text in visit.info.items()}
        if len(info) < len(visit.info):  # it has two columns that are spelled nearly alike, and both are kept
            info = visit.info
        files = [file.but(task=task(file.task)) for file in visit.files]
        return visit.but(visit=visit_name[visit.visit], info=info, files=files)

    return [with_spellings(visit) for visit in new]


def visits_kept_apart(cohort: Cohort) -> list[str]:
    """Spellings of one name that a cohort of an earlier release holds as two visits. They stay two."""
    in_source = {said.visit for said in cohort.source_said} - cohort.spellings.keys()
    every = sorted(in_source | {visit.visit for visit in cohort.visits})
    counts = Counter(map(names.signed_key, every))
    return [name for name in every if counts[names.signed_key(name)] > 1]


def with_chosen_spellings(stored: Cohort, new: list[V]) -> list[V]:
    """A visit that the user has respelled keeps that spelling, whatever the source calls it."""
    in_use = {visit.visit for visit in stored.visits}
    chosen = {old: spelling for old, spelling in stored.spellings.items() if old not in in_use}
    return [visit.but(visit=chosen[visit.visit]) if visit.visit in chosen else visit for visit in new]
