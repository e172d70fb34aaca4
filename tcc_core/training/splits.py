"""Who is trained on, who stops the training, and who is tested. "Class" here is a visit's stratum."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tcc_core.errors import TccError
from tcc_core.records.settings import Settings
from tcc_core.records.visits import Visit


class Split(NamedTuple):
    """Three disjoint, ordered sets of segment numbers."""

    name: str
    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray
    validates_on_dev: bool = False
    """Its validation people are the corpus's own dev set."""


def _classes(visits: Sequence[Visit]) -> dict[str, set[int]]:
    found: dict[str, set[int]] = {}
    for visit in visits:
        found.setdefault(visit.participant, set()).add(visit.stratum or 0)
    return found


def smaller_class(visits: Sequence[Visit]) -> int:
    """The number of participants in the class that has fewer."""
    return min(len({v.participant for v in visits if v.stratum == stratum}) for stratum in (0, 1))


def stratified_folds(visits: Sequence[Visit], count: int, rng: np.random.Generator) -> list[set[str]]:
    """Participants sorted by class and then by site, and given to the folds in turn.

    People with visits in both classes are sorted between the other two kinds. Each class is then one unbroken
    run, and reaches every fold if it has `count` people.
    """
    classes = _classes(visits)
    site = {visit.participant: visit.info.get("site", "") for visit in visits}
    people = sorted(classes)
    shuffled = [people[i] for i in rng.permutation(len(people))]
    order = sorted(shuffled, key=lambda person: (sum(classes[person]) / len(classes[person]), site[person]))
    return [set(order[fold::count]) for fold in range(count)]


def balanced(visits: Sequence[Visit], seed: int) -> list[Visit]:
    """The paper's sampling of speakers: a seeded choice that leaves the classes equal in people."""
    classes, rng = _classes(visits), np.random.default_rng(seed)
    only = [sorted(p for p in classes if classes[p] == {stratum}) for stratum in (0, 1)]
    kept_from_each = min(len(people) for people in only)
    dropped = {str(person) for people in only for person in rng.permutation(people)[kept_from_each:]}
    return [visit for visit in visits if visit.participant not in dropped]


def _groups(visits: Sequence[Visit], column: str) -> dict[str, set[str]]:
    """Participants by their value in a column, refusing one who has two."""
    where: dict[str, str] = {}
    for visit in visits:
        if not (value := visit.info.get(column)):
            raise TccError(f"This protocol needs a {column} for every visit, and {visit.name} has none.")
        if where.setdefault(visit.participant, value) != value:
            raise TccError(
                f"Participant {visit.participant} is in both {column} {where[visit.participant]} and {column} "
                f"{value}, which would put one person on both sides: use the speaker protocol."
            )
    return {value: {p for p in where if where[p] == value} for value in sorted(set(where.values()))}


def _held_out(visits: Sequence[Visit], settings: Settings) -> list[tuple[str, set[str], set[str]]]:
    """For each fold: its name, its test participants, and its validation participants if the corpus names them."""
    if settings.protocol == "speaker":
        count = settings.folds if settings.folds > 1 else 4
        have, need = smaller_class(visits), 4 if count == 2 else count
        if have < need:
            raise TccError(
                f"This split needs at least {need} participants in each class, and the smaller class has {have}."
            )
        folds = stratified_folds(visits, count, np.random.default_rng(settings.seed))
        return [(str(n + 1), people, set()) for n, people in enumerate(folds[: settings.folds])]
    if settings.protocol == "site" or any(visit.info.get("fold") for visit in visits):
        column = "site" if settings.protocol == "site" else "fold"
        if len(groups := _groups(visits, column)) < 2:
            raise TccError(f"This protocol needs at least two {column}s, and the cohort has one.")
        return [(name, people, set()) for name, people in groups.items()]
    groups = _groups(visits, "split")
    if "train" not in groups or len(groups) < 2 or groups.keys() - {"train", "dev", "test"}:
        raise TccError(f"An official split needs train, and dev or test; this cohort has {', '.join(groups)}.")
    if "test" in groups:
        return [("test", groups["test"], groups.get("dev", set()))]
    return [("dev", groups["dev"], set())]


def _by_people(
    name: str, visits: Sequence[Visit], visit_of: np.ndarray, test: set[str], validation: set[str], seed: int
) -> Split:
    rest, validates_on_dev = [visit for visit in visits if visit.participant not in test], bool(validation)
    if not validation:
        if (have := smaller_class(rest)) < 2:
            raise TccError(f"Training needs at least 2 participants in each class, and fold {name} leaves {have}.")
        validation = stratified_folds(rest, min(5, have), np.random.default_rng([seed, *name.encode()]))[0]
    is_tested = np.array([visit.participant in test for visit in visits])
    is_validating = np.array([visit.participant in validation for visit in visits]) & ~is_tested
    is_training = ~is_tested & ~is_validating
    for part, inside in (("training", is_training), ("validation", is_validating)):
        if not smaller_class(list(itertools.compress(visits, inside))):
            raise TccError(f"The {part} part of fold {name} holds only one class.")
    train, validating, tested = (np.flatnonzero(inside[visit_of]) for inside in (is_training, is_validating, is_tested))
    return Split(name, train, validating, tested, validates_on_dev)


def _by_segments(strata: np.ndarray, seed: int) -> Split:
    """The paper's split: a class-balanced quarter of the segments, whoever spoke them."""
    rng = np.random.default_rng(seed)
    classes = [rng.permutation(np.flatnonzero(strata == stratum)) for stratum in (0, 1)]
    if (fewest := min(map(len, classes))) < 4:
        raise TccError(f"The paper's split needs at least 4 segments in each class, and one class has {fewest}.")
    tested = min(len(strata) // 8, fewest // 2)
    parts = [np.split(c, [tested, tested + max(1, (len(c) - tested) // 8)]) for c in classes]
    test, validation, train = (np.sort(np.concatenate(pair)) for pair in zip(*parts, strict=True))
    return Split("1", train, validation, test)


def make_splits(visits: Sequence[Visit], visit_of: np.ndarray, settings: Settings) -> list[Split]:
    """`visit_of` gives each segment's visit. Raises TccError when the cohort cannot be split so."""
    if settings.protocol == "paper":
        return [_by_segments(np.array([visit.stratum for visit in visits])[visit_of], settings.seed)]
    folds = _held_out(visits, settings)
    if not smaller_class([v for v in visits if any(v.participant in test for _, test, _ in folds)]):
        raise TccError("The test participants all belong to one class, so nothing could be measured.")
    return [_by_people(name, visits, visit_of, test, held, settings.seed) for name, test, held in folds]


def final_split(visits: Sequence[Visit], visit_of: np.ndarray, seed: int) -> Split:
    """For a checkpoint: nobody is tested, and a fifth of the people stop the training and set the threshold."""
    return _by_people("final", visits, visit_of, set(), set(), seed)
