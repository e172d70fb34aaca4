"""The order of a study's visits in time, and which of them is the baseline.

Each kind of evidence says of some pairs of visits which comes first. The surest kind is used first, and a later one
only where it contradicts nothing before it: the user's word, dates, names, and the order of the rows.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from tcc_core.cohorts.visit_words import BASELINE, DURING, END, FOLLOW_UP, SCREENING, Moment, is_unscheduled, moments
from tcc_core.names import Spellings, signed_key, vocabulary
from tcc_core.records.cohorts import Cohort
from tcc_core.records.visits import Visit

Pair = tuple[str, str]
"""An earlier visit's name, and a later one's."""
MOST_COMPARED = 60
"""More names than these are dates or counts, and are merely sorted."""
_USUAL_TREATMENT_DAYS = 84


def _is_start(moment: Moment) -> bool:
    return moment.days == 0 or (moment.days is None and moment.stage in (SCREENING, BASELINE))


def _are_of_one_series(first: Moment, second: Moment) -> bool:
    """With different numbers in it, as “Infusion 1 post” and “Infusion 2 pre”."""
    has_counts = None not in (first.count, second.count) and first.count != second.count
    return has_counts and first.pattern[:1] == second.pattern[:1] and first.pattern[:1] != []


def _surely_before(first: Moment, second: Moment) -> bool:
    """Whether the two names allow no other order."""
    if first.has_unclear_sign or second.has_unclear_sign:
        return False
    if first.pattern == second.pattern and first.numbers and second.numbers:
        return first.numbers < second.numbers
    if _are_of_one_series(first, second):
        return (first.count or 0) < (second.count or 0)
    if first.days is not None and second.days is not None:
        if first.unexplained != second.unexplained:
            return False
        counts_anew = (first.stage or 0) >= END > (second.stage or 0)  # a follow-up's months may start at the end
        margin = 1 if first.is_in_hours != second.is_in_hours else 0  # a study's first day may be day 0 or day 1
        return first.days + margin < second.days and not counts_anew
    if first.days is not None:
        return first.days < 0 and second.stage not in (None, SCREENING)
    if first.stage in (SCREENING, BASELINE):
        if second.days is not None:
            return second.days > 0 and second.unexplained <= first.unexplained
        return (second.stage or 0) > first.stage
    return False


def _likely_before(first: Moment, second: Moment) -> bool:
    """Whether the names suggest it."""
    if first.days is not None and second.days is not None and first.days != second.days:
        earlier, later = (first, second) if first.days < second.days else (second, first)
        counts_anew = earlier.stage == FOLLOW_UP and later.stage is None  # as “Follow-up week 2”, after “Week 8”
        return first is (later if counts_anew else earlier)
    if first.count is not None and second.count is not None and first.count != second.count:
        is_one_series = first.pattern[:1] == second.pattern[:1] or not (first.pattern and second.pattern)
        if is_one_series or FOLLOW_UP not in (first.stage, second.stage):
            return first.count < second.count
    if first.stage is not None and second.stage is not None and first.days == second.days:
        return (first.stage, first.numbers) < (second.stage, second.numbers)
    if first.days == second.days is not None:
        return first.stage in (SCREENING, BASELINE) or (first.stage is None and (second.stage or 0) >= END)
    if second.stage == END and second.days is None and (first.days or 0) > _USUAL_TREATMENT_DAYS:
        return bool({"final", "endpoint", "last", "exit"} & set(second.pattern))  # month 6 may well follow “post”
    return _rough_place(first) < _rough_place(second)


def _rough_place(moment: Moment) -> float:
    if moment.days is None:
        return DURING if moment.stage is None else moment.stage
    if moment.days <= 0:
        return BASELINE + (0.5 if moment.days == 0 else -0.5)
    return FOLLOW_UP if moment.stage == FOLLOW_UP else DURING


def _prevailing(counts: Counter[Pair], times: float) -> list[Pair]:
    """The pairs that occur more than so many `times` as often as their opposite, the commonest first."""
    return [pair for pair, count in counts.most_common() if count > times * counts[pair[1], pair[0]]]


class Order:
    """The evidence on the order of some visits, which are given in the order of their rows."""

    def __init__(self, visits: Sequence[Visit], stated: Sequence[str] = ()) -> None:
        every = list(dict.fromkeys(visit.visit for visit in visits))
        spelled = Spellings(every, signed_key)  # a visit may have been respelled since it was ordered
        self.stated = [name for name in dict.fromkeys(map(spelled, stated)) if name in every]
        self.unscheduled = [name for name in every if is_unscheduled(name) and name not in self.stated]
        self.moments = moments([name for name in every if name not in self.unscheduled])
        self.is_compared = len(self.moments) <= MOST_COMPARED
        by_person: dict[str, list[Visit]] = defaultdict(list)
        for visit in visits if self.is_compared else ():
            if visit.visit in self.moments:
                by_person[visit.participant].append(visit)
        self.attended = Counter(visit.visit for visit in visits)
        dated: Counter[Pair] = Counter()
        self.together: Counter[Pair] = Counter()
        """How many people have the two visits, in rows of that order."""
        for own in by_person.values():
            for first, second in itertools.combinations(own, 2):
                self.together[first.visit, second.visit] += 1
                if first.date and second.date and first.date != second.date:
                    dated[(first.visit, second.visit) if first.date < second.date else (second.visit, first.visit)] += 1
        self.by_dates, self.by_rows = _prevailing(dated, 1), _prevailing(self.together, 3)
        pairs = list(itertools.permutations(self.moments, 2)) if self.is_compared else []
        self.by_sure_names = [(a, b) for a, b in pairs if _surely_before(self.moments[a], self.moments[b])]
        self.by_likely_names = [(a, b) for a, b in pairs if _likely_before(self.moments[a], self.moments[b])]

    def implied(self, *evidence: Iterable[Pair]) -> set[Pair]:
        """Every pair that follows from the user's word and then this evidence, without a contradiction."""
        later: dict[str, set[str]] = {name: set() for name in self.moments}
        for first, second in itertools.chain(itertools.pairwise(self.stated), *evidence):
            if first != second and second not in later[first] and first not in later[second]:
                for name, own in later.items():
                    if name == first or first in own:
                        own |= {second, *later[second]}
        return {(name, other) for name, own in later.items() for other in own}

    def names(self, *evidence: Iterable[Pair]) -> list[str]:
        """By this evidence, and by default all of it. Unscheduled visits come last."""
        if not self.is_compared:
            rest = sorted(self.moments, key=lambda name: (_rough_place(self.moments[name]), self.moments[name].numbers))
            return list(dict.fromkeys([*self.stated, *rest, *self.unscheduled]))
        evidence = evidence or (self.by_dates, self.by_sure_names, self.by_likely_names, self.by_rows)
        earlier = Counter(second for _, second in self.implied(*evidence, itertools.combinations(self.moments, 2)))
        return sorted(self.moments, key=earlier.__getitem__) + self.unscheduled


def order_visits(visits: Sequence[Visit]) -> list[str]:
    return Order(visits).names()


def visit_names(cohort: Cohort) -> list[str]:
    """In time. Those that the user has ordered keep that order."""
    return Order(cohort.visits, cohort.visit_order).names()


def has_order_to_check(cohort: Cohort, names: Collection[str]) -> bool:
    """Whether a user could find these visits of it in a wrong order. Dates and long series are merely sorted."""
    return 1 < len(names) <= MOST_COMPARED and any(visit.visit != visit.date for visit in cohort.visits)


def named_baselines(ordered: Sequence[str]) -> list[str]:
    """The visits whose names say that they are the baseline, of the surest kind that there is."""
    said = moments([name for name in ordered if not is_unscheduled(name)])
    at_start = [name for name, moment in said.items() if moment.stage == BASELINE and (moment.days or 0) <= 1]
    outright = [name for name in at_start if "baseline" in vocabulary(name) or vocabulary(name) == "bl"]
    return outright or at_start or [name for name, moment in said.items() if moment.days == 0]


def usual_baseline(ordered: Sequence[str]) -> str:
    """One that is named so or numbered 0. After a screening, day 1 or the last visit before it. Else the first."""
    if named := named_baselines(ordered):
        return named[0]
    said = moments(ordered)
    if numbered_0 := [name for name in ordered if said[name].count == 0 and said[name].stage is None]:
        return numbered_0[0]
    early = list(itertools.takewhile(lambda name: _is_start(said[name]) or (said[name].days or 0) < 0, ordered))
    following = [name for name in ordered[len(early) :] if not is_unscheduled(name)]
    if early and len(following) > 1 and said[following[0]].days == 1 and said[early[-1]].days != -1:
        return following[0]
    return early[-1] if early and following else ordered[0]


def baseline_of(cohort: Cohort) -> str | None:
    """As the user has set it, or else by its name, the protocol's day 0, or custom. None if there are no visits."""
    ordered = visit_names(cohort)
    stated = Spellings(ordered, signed_key)(cohort.baseline or "")
    if stated in ordered:
        return stated
    at_day_0 = [visit.name for visit in cohort.planned if visit.day == 0 and visit.name in ordered]
    if at_day_0 and not named_baselines(ordered):
        return at_day_0[0]
    return usual_baseline(ordered) if ordered else None


def with_visits(cohort: Cohort, visits: list[Visit]) -> Cohort:
    """With these in place of its own, put in order. A person's dates decide, if all their visits have one."""
    place = {name: number for number, name in enumerate(Order(visits, cohort.visit_order).names())}
    undated = {visit.participant for visit in visits if not visit.date}

    def position(visit: Visit) -> tuple[str, str, int]:
        return visit.participant, "" if visit.participant in undated else visit.date or "", place[visit.visit]

    return cohort.but(visits=sorted(visits, key=position))
