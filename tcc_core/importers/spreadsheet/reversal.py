"""Whether a scale's reversed items stand in the table as they were answered, or as they are scored."""

import contextlib
import dataclasses

import numpy as np

from tcc_core.cohorts.lookup import find_scale_name
from tcc_core.errors import Choice, Question, TccError
from tcc_core.importers.spreadsheet.context import Context
from tcc_core.importers.spreadsheet.totals import ScaleColumns

_ENOUGH_TO_CORRELATE = 10


def _run_against_the_others(source: ScaleColumns, numbers: list[int], has_total: bool) -> bool:
    """Whether these items go down as the others go up. In a few rows, whether they lie at the other end."""
    sums = []
    for row in source.table.sound_rows:
        with contextlib.suppress(TccError):
            values = source.values(row)
            if None not in values:
                own = sum(values[number - 1] or 0 for number in numbers)
                sums.append((own, sum(filter(None, values)) - own))
    if len(sums) >= _ENOUGH_TO_CORRELATE:
        covariance = np.cov(np.array(sums).T)
        standard_error = np.sqrt(covariance[0, 0] * covariance[1, 1] / len(sums))
        return bool(covariance[0, 1] < (-2.5 * standard_error if has_total else 0))  # a total is not doubted by chance
    gaps = [abs(own / len(numbers) - others / (len(source.items) - len(numbers))) for own, others in sums]
    return bool(gaps) and float(np.mean(gaps)) > 0.6 * source.form.items[0].highest


def _words_settle_it(source: ScaleColumns, numbers: list[int]) -> bool:
    """Words score themselves, and so does a code that agrees with the words beside it."""
    columns = [(place, column) for place, column in source.item_columns if place + 1 in numbers]
    answers = (source.answer(row, *each) for row in source.table.sound_rows for each in columns)
    return all(answer.code == answer.worth for answer in answers if source.is_coded(answer))


def settle_reversal(source: ScaleColumns, context: Context) -> None:
    name, numbers = source.scale.name, source.form.reversed_items
    if stated := [own for typed, own in context.options.reverse.items() if find_scale_name(typed, [name])]:
        if not set(stated[0]) <= set(range(1, len(source.items) + 1)):
            raise TccError(f"The items to reverse in the {name} must be numbers from 1 to {len(source.items)}.")
        source.reverse = stated[0]
        return
    if _words_settle_it(source, numbers):
        return
    agreement = source.agreement()
    if dataclasses.replace(source, reverse=numbers).agreement() > max(agreement, 0.5):
        source.reverse = numbers
        context.remember(reverse={name: numbers})
        return
    joined = ",".join(map(str, numbers))
    flag = f'--reverse "{name}={joined}" or "{name}=none"'
    as_scored = Choice("They are reversed already", {"reverse": {name: []}})
    as_answered = Choice("They are as answered: reverse them", {"reverse": {name: numbers}})
    is_on_the_form = all(source.form.items[number - 1].rule == "reversed on the form" for number in numbers)
    if (is_on_the_form or agreement > 0.5) and not _run_against_the_others(source, numbers, agreement > 0.5):
        why = "its total has them" if agreement > 0.5 else "its form scores them"
        sentence = f"Items {joined} of the {name} are taken to be reversed already, as {why}"
        context.remarks.assume(sentence, flag, [as_scored, as_answered])
    elif source.table.texts(source.total) and agreement <= 0.5:
        source.items = []
        context.remarks.note(f"The {name} items were not used, since some may need reversing. Its total is.")
    else:
        raise Question(
            f"Items {joined} of the {name} count in reverse: say whether {source.table.name} has them "
            "as answered, or already reversed",
            flag,
            [as_answered, as_scored],
        )
