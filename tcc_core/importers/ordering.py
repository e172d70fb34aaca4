"""Whether a table settles the order of its visits and its baseline, or the user must."""

import itertools
from collections.abc import Collection, Sequence

from tcc_core.cohorts.visit_order import Order, Pair, named_baselines, usual_baseline, visit_names
from tcc_core.cohorts.visit_words import find_visit, is_unscheduled, resolve_visit
from tcc_core.errors import Choice, Question
from tcc_core.importers.draft import Draft
from tcc_core.importers.remarks import Remarks, listed
from tcc_core.records.cohorts import Cohort
from tcc_core.records.importing import ImportOptions
from tcc_core.records.visits import Visit

_FLAG = "--visit-order FIRST,SECOND,..."


class OrderQuestion(Question):
    """Besides its choices, any other order of the same visits answers it."""


def _choices(*orders: list[str]) -> list[Choice]:
    different = {" → ".join(order): order for order in orders}
    return [Choice(title, {"visit_order": order}) for title, order in different.items()]


def _opposed(pairs: Sequence[Pair], settled: set[Pair]) -> list[Pair]:
    return [(first, second) for first, second in pairs if (second, first) in settled]


def _may_be_phases(order: Order, pair: Pair) -> bool:
    """As “Antenatal 32 weeks” and “Postnatal 6 weeks”, which may be in time although they are in the alphabet too."""
    first, second = (order.moments[name] for name in pair)
    return first.pattern[:1] != second.pattern[:1] and first.unexplained != second.unexplained


def _check_order(order: Order, remarks: Remarks) -> bool:
    """Asks where the evidence conflicts or runs out. Returns whether the rows' order was needed, and must be kept."""
    if not order.is_compared or len(order.moments) < 2:
        return False
    names, stated = order.names(), order.implied()
    sure = order.implied(order.by_dates, order.by_sure_names)
    likely = order.implied(order.by_dates, order.by_sure_names, order.by_likely_names)
    if against_names := [pair for pair in _opposed(order.by_sure_names, sure) if pair[::-1] not in stated]:
        later, earlier = against_names[0]
        remarks.assume(
            f"By their dates, “{earlier}” comes before “{later}”, against their names. The dates were followed",
            _FLAG,
            _choices(names, order.names(order.by_sure_names, order.by_likely_names, order.by_dates)),
        )
    # Rows that were sorted by name, shuffled, or listed from the newest say nothing of time.
    is_alphabetical = all(first.casefold() < second.casefold() for first, second in order.by_rows)
    rows_follow_time = bool(order.by_rows) and not _opposed(order.by_rows, sure)
    against_rows = _opposed(order.by_rows, likely - sure)
    in_doubt = [pair for pair in against_rows if not is_alphabetical or _may_be_phases(order, pair)]
    if in_doubt and rows_follow_time:
        first, second = in_doubt[0]
        raise OrderQuestion(
            f"The table has “{first}” before “{second}”, while their names suggest the opposite, and no dates settle "
            f"it: give the order of the visits ({listed(names, 20)})",
            _FLAG,
            _choices(order.names(order.by_dates, order.by_sure_names, order.by_rows, order.by_likely_names), names),
        )
    unsettled = [
        pair
        for pair in itertools.combinations(order.moments, 2)
        if not {pair, pair[::-1]} & likely and (order.together[pair] or order.together[pair[::-1]])
    ]
    may_be_sorted = is_alphabetical and len(order.moments) > 2
    # People drop out, so a first visit that fewer have than the last suggests rows that run from the newest.
    first_and_last = names[0], names[len(order.moments) - 1]
    may_run_backwards = first_and_last not in likely and order.attended[names[0]] < order.attended[first_and_last[1]]
    for first, second in unsettled:
        is_in_rows = (first, second) in order.by_rows or (second, first) in order.by_rows
        if may_be_sorted or may_run_backwards or not (rows_follow_time and is_in_rows):
            raise OrderQuestion(
                f"Nothing shows whether “{first}” or “{second}” comes first, as there are no dates and the rows may "
                f"be in any order: give the order of the visits ({listed(names, 20)})",
                _FLAG,
                _choices(names),
            )
    if unsettled or against_rows or (likely - sure and order.together and (may_be_sorted or not rows_follow_time)):
        by = "as their rows stand" if unsettled else "by their names alone"
        remarks.assume(f"The visits are ordered {by}: {listed(names, 20)}", _FLAG, _choices(names))
    return bool(unsettled)


def _note_baseline(ordered: Sequence[str], remarks: Remarks) -> None:
    """Of visits whose baseline the user has not set."""
    scheduled = [name for name in ordered if not is_unscheduled(name)]
    if len(scheduled) > 1 and len(named_baselines(ordered)) != 1:
        taken = usual_baseline(ordered)
        choices = [Choice(name, {"baseline": name}) for name in dict.fromkeys([taken, *scheduled[:30]])]
        remarks.assume(f"“{taken}” is taken for the baseline, the visit before treatment", "--baseline VISIT", choices)


def settle(
    draft: Draft,
    visits: list[Visit],
    stored: Cohort | None,
    earlier: list[Visit],
    options: ImportOptions,
    events: Collection[str],
    shown_baseline: str | None,
) -> None:
    """Gives the draft its order and baseline. What the `stored` cohort has settled is not asked again.

    `earlier` are the visits that these are added to. Only those named by the table's `events` are asked about.
    """
    every = list({visit.id: visit for visit in [*earlier, *visits]}.values())
    names = dict.fromkeys(visit.visit for visit in every)
    stated = [find_visit(name, names) or name for name in options.visit_order]
    if planned := [name for name in stated if name not in names]:
        draft.note(f"The order that was given has visits that the table has not: {listed(planned)}.")
    draft.visit_order = stated or (stored.visit_order if stored else [])
    is_complete = {visit.visit for visit in earlier if not is_unscheduled(visit.visit)} <= set(draft.visit_order)
    order = Order(every, draft.visit_order if stated or is_complete or not stored else visit_names(stored))
    named = Order([visit for visit in every if visit.visit in events], order.stated)
    rests_on_rows = _check_order(named, draft.remarks)
    if (rests_on_rows or draft.visit_order) and not order.moments.keys() <= set(draft.visit_order):
        draft.visit_order = [name for name in order.names() if name not in order.unscheduled]
    if options.baseline:
        draft.baseline = resolve_visit(options.baseline, names)
    elif stored and stored.baseline and find_visit(stored.baseline, names):
        draft.baseline = stored.baseline
    elif shown_baseline and shown_baseline != usual_baseline(order.names()):
        draft.baseline = shown_baseline
    elif events and not shown_baseline:
        _note_baseline(order.names(), draft.remarks)
