"""What the public calls share."""

import functools
import inspect
import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from tcc_core.api.results import Cohort, Run
from tcc_core.errors import TccError
from tcc_core.records import cohorts, runs
from tcc_core.storage import cohort_store, run_store

T = TypeVar("T")


def stored_cohort(cohort: Cohort | str) -> "cohorts.Cohort":
    """As it is now, so that nobody who has been erased since is used."""
    return cohort_store.load(cohort.name if isinstance(cohort, Cohort) else cohort)


def stored_run(run: Run | str) -> "runs.Run":
    return run_store.load(run.id if isinstance(run, Run) else run)


def stored_runs(given: Sequence[Run | str] | Run) -> list["runs.Run"]:
    """One run may be given without a list around it."""
    return [stored_run(run) for run in ([given] if isinstance(given, Run | str) else given)]


def _callers_level() -> int:
    """As `warnings.warn` counts from `warn`: the first frame outside these calls."""
    here = os.path.dirname(__file__)
    return next(level for level, each in enumerate(inspect.stack(0)) if os.path.dirname(each.filename) != here)


def warn(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        warnings.warn(sentence, stacklevel=_callers_level())


def column_names(columns: Sequence[str]) -> tuple[str, ...]:
    """One name may be given without a list around it."""
    return (columns,) if isinstance(columns, str) else tuple(columns)


def also_as_flags(**own_names: str) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """A repeated flag has a singular name, and its argument a plural one. This lets a call take either."""

    def decorate(function: Callable[..., T]) -> Callable[..., T]:
        @functools.wraps(function)
        def call(*arguments: Any, **options: Any) -> T:
            for flag in own_names.keys() & options.keys():
                if own_names[flag] in options:
                    raise TccError(f"{flag} and {own_names[flag]} are one option: give only one of them.")
                options[own_names[flag]] = options.pop(flag)
            return function(*arguments, **options)

        signature = inspect.signature(function)
        flags = [signature.parameters[name].replace(name=flag) for flag, name in own_names.items()]
        vars(call)["__signature__"] = signature.replace(parameters=[*signature.parameters.values(), *flags])
        same = ", ".join(f"`{flag}` is `{name}`" for flag, name in own_names.items())
        call.__doc__ = f"{inspect.getdoc(function)}\n\nThe command's names work too: {same}."
        return call

    return decorate
