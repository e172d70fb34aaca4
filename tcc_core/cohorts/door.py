"""The one door for changing a stored cohort. It takes the lock, checks the change, and writes the history."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from tcc_core.cohorts import history, leftovers, shared_words, sittings, standing, withdrawals
from tcc_core.errors import TccError
from tcc_core.names import words
from tcc_core.records.cohorts import Cohort, Entry
from tcc_core.storage import cohort_store, cohort_writing


def _check(before: Cohort | None, after: Cohort) -> None:
    """Only what has changed is checked, so that nothing stored earlier can bar a correction or an erasure."""
    earlier = {visit.id: visit.scores for visit in before.visits} if before else {}
    for participant in set(after.participants) - {participant for participant, _ in earlier}:
        if not words(participant):
            raise TccError("Give the participant's id.")
        if withdrawals.is_barred(after, participant):
            raise TccError(f"Participant {participant} was erased from this cohort: give another id.")
    for (participant, name), count in Counter(visit.id for visit in after.visits).items():
        if count > 1:
            raise TccError(f"Nothing was changed, since participant {participant} would have two visits “{name}”.")
    for visit in after.visits:
        for name, total in visit.scores.items() - earlier.get(visit.id, {}).items():
            after.scale(name).check(total, visit.name)


def _people(before: Cohort, after: Cohort) -> dict[str, str]:
    """A person's token stays with their id while that has one of their visits, and otherwise follows the visits."""
    now, people = after.by_number(), dict[str, str]()
    heirs = [(visit.participant, now[visit.number].participant) for visit in before.visits if visit.number in now]
    for old, new in sorted(heirs, key=lambda pair: pair[0] != pair[1]):
        if new not in people and (old == new or before.people[old] not in people.values()):
            people[new] = before.people[old]
    return people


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

    def _write(self, cohort: Cohort, earlier: list[Entry], entries: Sequence[Entry]) -> Cohort:
        """A change's number is never used again, even if an erasure has taken that change out of `earlier`."""
        new = history.stamped(entries, self.action, self.stored.history if self.stored else earlier)
        self.stored = cohort.but(name=self.name, history=earlier + new)
        cohort_writing.write(self.stored)
        return self.stored

    def save(self, cohort: Cohort, also: Sequence[Entry] = ()) -> Cohort:
        """Store it, and enter how it differs from the stored one. `also` is entered with that."""
        before = self.stored
        cohort = (cohort.but(people=_people(before, cohort)) if before else cohort).numbered()
        if before and cohort.sittings:
            cohort = cohort.but(sittings=sittings.following_their_visits(before, cohort))
        cohort = shared_words.without_words_of_erased(cohort)
        self.check(cohort)
        entries = history.of_change(before, cohort, self.action)
        if any(entry.numbers for entry in entries):
            cohort = standing.refreshed(cohort)
        earlier = before.history if before else []
        if cohort.left_out_columns:
            earlier = history.without_columns(earlier, cohort.left_out_columns)
        cohort = self._write(cohort, earlier, [*entries, *also])
        if before:
            leftovers.erase_outdated_features(before, cohort)
        return cohort

    def save_without(self, cohort: Cohort) -> None:
        """Store it as an erasure left it, with the history that is left. Only the fact is entered."""
        self._write(standing.refreshed(cohort).numbered(), cohort.history, [Entry()])

    def adopt(self, cohort: Cohort) -> Cohort:
        """Store one that was made in another workspace, with the history that it came with."""
        self.check(cohort)
        return self._write(cohort.numbered(), cohort.history, [Entry(field="cohort", new=self.name)])

    def enter(self, field: str, detail: object) -> None:
        """Put into the history something that changes no data, such as an export. `detail` must name nobody."""
        self._write(self.cohort, self.cohort.history, [Entry(field=field, new=detail)])

    def delete(self) -> None:
        """Even if it is damaged."""
        cohort_writing.delete(self.name)


@contextlib.contextmanager
def opened(name: str, action: history.Action) -> Iterator[Door]:
    with cohort_writing.lock():
        yield Door(name, action)
