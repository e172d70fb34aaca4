"""The one door for changing a stored cohort. It takes the lock, checks the change, and writes the history."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import cached_property

from tcc_core.cohorts import forgetting, history, leftovers, withdrawals
from tcc_core.errors import TccError
from tcc_core.names import words
from tcc_core.records.cohorts import Cohort, Entry
from tcc_core.records.importing import Correction
from tcc_core.storage import cohort_store, cohort_writing


def _check(before: Cohort | None, after: Cohort) -> None:
    """Only what has changed is checked, so that nothing stored earlier can bar a correction or an erasure."""
    earlier = {visit.id: visit.scores for visit in before.visits} if before else {}
    for participant in set(after.participants) - {participant for participant, _ in earlier}:
        if not words(participant):
            raise TccError("Give the participant's id.")
        if withdrawals.is_barred(after, participant):
            raise TccError(f"Participant {participant} was erased from this cohort: give another id.")
    for visit in after.visits:
        for name, total in visit.scores.items() - earlier.get(visit.id, {}).items():
            after.scale(name).check(total, visit.name)


class Door:
    """A cohort that nobody else can change for now."""

    def __init__(self, name: str, action: history.Action) -> None:
        self.name, self.action = name, action

    @cached_property
    def stored(self) -> Cohort | None:
        """None if there is none yet."""
        return cohort_store.load(self.name) if cohort_store.path_of(self.name).exists() else None

    @property
    def cohort(self) -> Cohort:
        """The stored one. Raises TccError if there is none."""
        return self.stored or cohort_store.load(self.name)

    def check(self, cohort: Cohort) -> None:
        """Saving does this too. Call it before anything else is written for the change."""
        _check(self.stored, cohort)

    def save(self, cohort: Cohort, corrections: Sequence[Correction] = (), erased: str | None = None) -> Cohort:
        """Store it with its history, whatever history it is given with.

        `corrections` are those that led to it, which tell a renamed visit from a new one. `erased` is the person who
        was taken out of it.
        """
        before = self.stored
        self.check(cohort)
        if erased is None:
            entries = (before.history if before else []) + history.of_change(before, cohort, self.action, corrections)
        else:
            entries = forgetting.without_person(self.cohort, cohort, erased) + history.stamped([Entry()], self.action)
        cohort = cohort.but(name=self.name, history=entries)
        cohort_writing.write(cohort)
        self.stored = cohort
        if before:
            leftovers.erase_outdated_features(before, cohort)
        return cohort

    def enter(self, field: str, detail: object) -> None:
        """Put into the history something that changes no data, such as an export. `detail` must name nobody."""
        entries = history.stamped([Entry(field=field, new=detail)], self.action)
        self.stored = self.cohort.but(history=self.cohort.history + entries)
        cohort_writing.write(self.stored)

    def delete(self) -> None:
        """Even if it is damaged."""
        cohort_writing.delete(self.name)


@contextlib.contextmanager
def opened(name: str, action: history.Action) -> Iterator[Door]:
    with cohort_writing.lock():
        yield Door(name, action)
