"""What a plan's outcome names: a voice or language measure, a scale or other column, a saved model, or a run."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from tcc_core import names
from tcc_core.cohorts import columns
from tcc_core.cohorts.lookup import find_task, task_heard
from tcc_core.errors import TccError
from tcc_core.features.measure import Measure
from tcc_core.features.voice.definitions import MEASURES, measures_of
from tcc_core.features.words.definitions import LANGUAGE_MEASURES
from tcc_core.inference.visit_scores import saved_model
from tcc_core.records.cohorts import Cohort
from tcc_core.records.runs import RunInfo
from tcc_core.storage import checkpoint_store, run_store
from tcc_core.study.outcomes import Family, Outcome, Study
from tcc_core.study.sources.egemaps import split_measures
from tcc_core.training import staleness

Kind = Literal["scale", "rating", "own", "measure", "language", "egemaps", "model", "run"]
NO_TASK = "no task"
"""What a plan calls the recordings that name none, beside others that do."""
_PREFIXES: dict[Kind, str] = {
    **dict.fromkeys(("scale", "rating", "own"), "column"),
    **dict.fromkeys(("measure", "egemaps"), "voice"),
    "language": "words",
    **dict.fromkeys(("model", "run"), "model"),
}
DEFINED: dict[Any, Mapping[str, Measure]] = {"measure": MEASURES, "language": LANGUAGE_MEASURES}
"""The kinds of outcome that the workbench measures in a recording, each with its definitions."""
_MOST_LISTED = 30


@dataclass(frozen=True)
class Named:
    kind: Kind
    name: str
    tasks: tuple[str, ...] = ()
    """Those that it has a value for. It is empty where it has one for the whole visit."""

    @property
    def family(self) -> Family:
        return "prediction" if self.kind in ("model", "run") else self.kind

    @property
    def with_prefix(self) -> str:
        """It tells a voice measure from a column or a model of the same name."""
        return f"{_PREFIXES[self.kind]}:{self.name}"


def own_runs(cohort: Cohort) -> list[RunInfo]:
    """The workspace's runs of this cohort that were tested on people they were not trained on."""
    return list(filter(staleness.can_be_stale, run_store.held_out(run_store.listing()[0], cohort.name)))


def _voice_measures(cohort: Cohort) -> list[Named]:
    tasks = cohort.tasks
    found = (
        Named("measure", name, tuple(task for task in tasks if measure in measures_of(task)))
        for name, measure in MEASURES.items()
    )
    return [each for each in found if each.tasks]


def _language_measures(cohort: Cohort) -> list[Named]:
    """A plan may name them before there is any transcript."""
    spoken = tuple(cohort.speech_tasks)
    return [Named("language", name, spoken) for name in LANGUAGE_MEASURES] if spoken else []


def _column(cohort: Cohort, typed: str) -> Named:
    name, rating = columns.resolve_column(cohort, typed)
    if rating:
        return Named("rating", name) if rating.item else Named("scale", rating.scale)
    return Named("own", name, tuple(cohort.columns_by_task(name)))


def _models(cohort: Cohort) -> list[Named]:
    if not (spoken := tuple(cohort.speech_tasks)):
        return []
    saved = [Named("model", name, spoken) for name in dict.fromkeys(path.stem for path in checkpoint_store.paths())]
    return saved + [Named("run", info.id) for info in own_runs(cohort)]


def possible_outcomes(cohort: Cohort, own_columns: list[str]) -> dict[str, Named]:
    """By the name that a plan would give each. `own_columns` are those of the user's that hold numbers."""
    every = (
        [Named("scale", scale.name) for scale in cohort.scales] + _voice_measures(cohort) + _language_measures(cohort)
    )
    every = list(dict.fromkeys([*every, *(_column(cohort, name) for name in own_columns), *_models(cohort)]))
    keys = [names.name_key(each.name) for each in every]
    return {each.with_prefix if keys.count(key) > 1 else each.name: each for each, key in zip(every, keys, strict=True)}


def _candidates(cohort: Cohort, typed: str) -> list[Named]:
    measures = _voice_measures(cohort) + _language_measures(cohort)
    found = [each for each in [*measures, *_models(cohort)] if names.find(typed, [each.name])]
    found = [each for each in found if each.name == typed] or found
    with contextlib.suppress(TccError):
        found.append(_column(cohort, typed))
    if found:
        return found
    for each in measures:
        measure = DEFINED[each.kind][each.name]
        if names.find(typed, [measure.title, measure.term]):
            return [each]
    features = split_measures(cohort, [typed])[0] if cohort.tasks else []
    return [Named("egemaps", features[0], tuple(cohort.tasks))] if len(features) == 1 else []


def _what_there_is(cohort: Cohort) -> str:
    models = _models(cohort)
    kinds = {
        "the scales": [scale.name for scale in cohort.scales],
        "the voice measures": [each.name for each in _voice_measures(cohort)],
        "the language measures": [each.name for each in _language_measures(cohort)],
        "the columns": cohort.own_columns,
        "the runs": [each.name for each in models if each.kind == "run"],
        "the saved models": [each.name for each in reversed(models) if each.kind == "model"],
    }
    listed = [f"{kind} {', '.join(found[:_MOST_LISTED])}" for kind, found in kinds.items() if found]
    lack = "" if cohort.tasks else " It has no recordings, and so no voice measures and no model's scores."
    return f"The cohort has {'; '.join(listed) or 'no scales and no columns'}.{lack}"


def find_outcome(cohort: Cohort, typed: str) -> tuple[Named, str]:
    """What it is, and its one spelling."""
    prefix, _, bare = typed.partition(":")
    if not (found := _candidates(cohort, typed)) and prefix.casefold() in _PREFIXES.values():
        rivals = _candidates(cohort, bare.strip())
        found = [each for each in rivals if _PREFIXES[each.kind] == prefix.casefold()]
        if len(found) == 1 and len(rivals) > 1:
            return found[0], found[0].with_prefix
    if not found:
        raise TccError(f"There is nothing named “{typed}”. {_what_there_is(cohort)}")
    if len(found) > 1:
        spellings = " or ".join(f"“{each.with_prefix}”" for each in found)
        raise TccError(f"The outcome “{typed}” could be more than one thing. Write {spellings}.")
    return found[0], found[0].name


def _task_titles(tasks: tuple[str, ...] | list[str]) -> list[str]:
    return [task or NO_TASK for task in tasks]


def task_named(cohort: Cohort, typed: str) -> str:
    known = _task_titles(list(dict.fromkeys([*cohort.tasks, *_tasks_of_columns(cohort)])))
    return find_task(typed, known) or names.resolve(typed, known, "task")


def _tasks_of_columns(cohort: Cohort) -> list[str]:
    return [task for column in cohort.uneven_columns for task in cohort.columns_by_task(column)]


def _task_of_model(cohort: Cohort, named: Named, usual: str | None) -> str | None:
    """Without one, a model hears all of a visit's speech."""
    if usual in named.tasks:
        return usual
    learned = task_heard(cohort, checkpoint_store.read(checkpoint_store.locate(named.name)).settings)
    return learned if learned in named.tasks else None


def task_of(cohort: Cohort, named: Named, stated: str | None, usual: str | None) -> str | None:
    """From the task that is `stated` for this outcome, or else the plan's `usual` one."""
    stated, titles = stated and task_named(cohort, stated), _task_titles(named.tasks)
    if named.kind == "run":
        heard = task_heard(cohort, run_store.read_info(run_store.locate(named.name)).settings)
        if stated not in (None, heard) and tuple(cohort.speech_tasks) != (stated,):
            raise TccError(f"Run {named.name} heard {heard or 'all speech'}, so it has no scores of “{stated}” alone.")
        return heard
    if not named.tasks:
        return None
    if stated and stated not in titles:
        raise TccError(f"“{named.name}” has no value for the task “{stated}”. It has for: {', '.join(titles)}.")
    if named.kind == "model":
        return stated or _task_of_model(cohort, named, usual)
    if task := stated or (usual if usual in titles else None):
        return task
    if len(titles) > 1:
        raise TccError(
            f"“{named.name}” has a value for each of the tasks {', '.join(titles)}. Say which the plan means",
            f'task = "{titles[0]}"',
        )
    return named.tasks[0] or None


def check_has_new_people(cohort: Cohort, name: str, ids_differ: bool) -> None:
    model = saved_model(checkpoint_store.locate(name), cohort, ids_differ)
    recorded = {visit.participant for visit in cohort.visits if visit.speech().files}
    if recorded - model.known:
        return
    refusal = f"{name} learned from all {len(recorded)} of the people who have recordings here"
    if model.card.run in [info.id for info in own_runs(cohort)]:
        raise TccError(f"{refusal}. For scores of people who were held out, name its run instead: {model.card.run}.")
    if model.known_by_id and model.card.cohort.name != cohort.name:
        raise TccError(f"{refusal}, going by their ids. If equal ids are other people, say so", "ids_differ = true")
    raise TccError(f"{refusal}, so it has nobody new to score.")


def outcome_of(study: Study, named: Named, task: str | None) -> Outcome:
    """A measure that no recording gave has no values, and its answer says so."""
    task = None if task == NO_TASK else task
    for outcome in study.outcomes:
        if (outcome.kind, outcome.name, outcome.task) == (named.family, named.name, task):
            return outcome
    return Outcome(named.family, named.name, task, named.name, "", pd.Series(float("nan"), study.visits.index))
