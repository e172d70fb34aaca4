"""What a typed name means in a stored cohort."""

from collections.abc import Collection

from tcc_core import names
from tcc_core.cohorts.known_scales import find_known
from tcc_core.cohorts.tasks import task_name
from tcc_core.errors import TccError
from tcc_core.names import Spellings, signed_key
from tcc_core.records.cohorts import Cohort
from tcc_core.records.recordings import VOWEL
from tcc_core.records.scales import Scale
from tcc_core.records.settings import Settings
from tcc_core.records.visits import Visit


def find_scale_name(name: str, known: Collection[str]) -> str | None:
    """A scale also goes by its usual other names, as HAM-D 17 does by HAM-D and HDRS."""
    usual = find_known(name)
    return names.find(name, known) or (names.find(usual.scale.name, known) if usual else None)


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


def visit_named(cohort: Cohort, name: str, beside: Collection[str] = ()) -> str:
    """The cohort's spelling of a visit's name, or else the name itself, for a new visit.

    `beside` has the other names of the table that it comes from. One table that has both spellings means two visits.
    """
    found = names.find(name, dict.fromkeys(visit.visit for visit in cohort.visits))
    if found is None or signed_key(found) == signed_key(name):
        return found or name
    if signed_key(found) in map(signed_key, beside):
        return name
    raise TccError(
        f"Is “{name}” the cohort's visit “{found}”? The hyphen could be a minus sign. If they are one visit, use the "
        "cohort's spelling. If not, write the new one's sign after a space, as in “Day -7” or “Day +7”."
    )


def respelled(cohort: Cohort, new: list[Visit]) -> list[Visit]:
    """New visits, with their names, tasks, sites and columns as the cohort spells those that it has."""
    own_names = {visit.visit for visit in new}
    visit_name = {name: visit_named(cohort, name, own_names) for name in own_names}
    column, task = Spellings(cohort.own_columns), Spellings(cohort.tasks)
    site = Spellings(visit.cell("site") for visit in cohort.visits)

    def with_spellings(visit: Visit) -> Visit:
        info = {column(name): site(text) if name == "site" else text for name, text in visit.info.items()}
        if len(info) < len(visit.info):  # it has two columns that are spelled nearly alike, and both are kept
            info = visit.info
        files = [file.but(task=task(file.task)) for file in visit.files]
        return visit.but(visit=visit_name[visit.visit], info=info, files=files)

    return [with_spellings(visit) for visit in new]
