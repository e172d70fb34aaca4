"""A row's label: from a class column, a questionnaire's total, or its items."""

import re
from collections import Counter
from dataclasses import dataclass

from tcc_core.cohorts import cells, columns
from tcc_core.cohorts.manifest import Labels
from tcc_core.cohorts.options import ImportOptions
from tcc_core.cohorts.tables import Row, Table, key
from tcc_core.errors import TccError

PHQ_CUTOFF = 10
_YES, _NO = ("1", "yes", "y", "true"), ("0", "no", "n", "false")
_POSITIVE = (*_YES, "positive", "pos", "depressed", "depression", "mdd", "case", "patient", "pt", "sad")
_NEGATIVE = (
    *_NO,
    "negative",
    "neg",
    "control",
    "hc",
    "healthy",
    "healthycontrol",
    "normal",
    "neutral",
    "notdepressed",
    "nondepressed",
    "nodepression",
)
_MISSING_CODE = re.compile(r"-?(99+|88+|77+)|-[789]")
_ANSWERS = {"notatall": 0, "severaldays": 1, "morethanhalfthedays": 2, "nearlyeveryday": 3}


def _value(text: str) -> str:
    """ "1.0" is "1", and "Control " is "control". "-1" is not "1"."""
    return f"{number:g}" if (number := cells.number(text)) is not None else key(text) or text


def checked_score(text: str, what: str, highest: float) -> float:
    if cells.is_missing(text):
        raise TccError(f"It has no {what}.")
    if (score := cells.number(text)) is None or not 0 <= score <= highest:
        raise TccError(f"Its {what} is “{text}”, which is not a number from 0 to {highest:g}.")
    return score


class ClassRule:
    def __init__(self, table: Table, column: str, options: ImportOptions) -> None:
        self.column = column
        given = [_value(text) for text in (options.positive, options.negative) if text]
        texts = [row[column] for row in table.rows if not row.fault]
        seen = {_value(t): t for t in reversed(texts) if _value(t) in given or not cells.is_missing(t)}
        ask = TccError(
            f"Column “{column}” of {table.name} holds {', '.join(sorted(seen.values())[:8]) or 'nothing'}: say which "
            "value is the positive class and which the negative (--positive, --negative), or choose another column."
        )
        positive = {_value(options.positive)} if options.positive else seen.keys() & set(_POSITIVE) - set(given)
        negative = {_value(options.negative)} if options.negative else (seen.keys() & set(_NEGATIVE)) - positive
        if given and len(rest := seen.keys() - positive - negative) == 1 and not _MISSING_CODE.fullmatch(min(rest)):
            positive, negative = positive or rest, negative or rest
        # With 1 and 2, or "patient" and "relative", one familiar word does not tell which class is which.
        if (
            not seen
            or set(given) - seen.keys()
            or positive & negative
            or (not (positive and negative) and seen.keys() - positive - negative)
        ):
            raise ask
        self.classes = dict.fromkeys(negative, 0) | dict.fromkeys(positive, 1)

        def title(values: set[str], other: str) -> str:
            if not values:
                return other
            value = min(values)
            return f"{column} = {value}" if value in _YES + _NO or cells.number(value) is not None else seen[value]

        self.labels = Labels(negative=title(negative, "negative"), positive=title(positive, "positive"))
        self.description = (
            f"The label comes from column “{column}”, with “{self.labels.positive}” as positive "
            f"and “{self.labels.negative}” as negative."
        )

    def is_blank(self, row: Row) -> bool:
        return not row[self.column]

    def read(self, row: Row) -> tuple[int, float | None]:
        text = row[self.column]
        if _value(text) in self.classes:
            return self.classes[_value(text)], None
        if cells.is_missing(text):
            raise TccError(f"It has no value in “{self.column}”.")
        raise TccError(f"Its “{self.column}” is “{text}”, which is neither of the two classes.")


@dataclass
class ScoreRule:
    total: str | None
    items: list[str]
    missing_items: int
    labels: Labels
    description: str
    status: str | None
    """REDCap's column that says whether the form was completed."""

    def is_blank(self, row: Row) -> bool:
        return not any(row[column] for column in (self.total, *self.items))

    def _answers(self, row: Row) -> list[float]:
        given = [item for item in self.items if not cells.is_missing(row[item])]
        answers = [checked_score(str(_ANSWERS.get(key(row[i]), row[i])), f"item “{i}”", 3) for i in given]
        if not all(answer.is_integer() for answer in answers):
            raise TccError("One of its items is not a whole number.")
        return answers

    def read(self, row: Row) -> tuple[int, float | None]:
        assert self.labels.cutoff is not None
        assert self.labels.highest is not None
        answers = self._answers(row)
        missing, added = len(self.items) - len(answers), sum(answers)
        score = added
        if not self.items or not cells.is_missing(row[self.total]):
            score = checked_score(row[self.total], f"“{self.total}”", self.labels.highest)
        if score == 0 and not answers and _value(row[self.status]) in ("0", "incomplete"):
            raise TccError(
                f"Its total is 0 and “{self.status}” says incomplete, so the form may never have been filled."
            )
        if self.items and not added <= score <= added + 3 * missing:
            raise TccError(f"Its total is {score:g}, but its items add up to {added:g}.")
        if missing and score == added:  # there is no total, or a spreadsheet's sum took the blanks for zeros
            if not answers or missing > self.missing_items:
                raise TccError(f"It has only {len(answers)} of the {len(self.items)} items.")
            score = round(added * len(self.items) / len(answers), 2)
        return int(score >= self.labels.cutoff), score


def _score_rule(table: Table, total: str | None, items: list[str], options: ImportOptions) -> ScoreRule:
    named = re.search(r"phq([89])?", key(total or ""))
    count = int(named[1]) if named and named[1] else len(items)
    # A bare "score" is taken for a PHQ unless it holds totals that only a longer questionnaire has.
    if (
        total
        and not named
        and (key(total) != "score" or any(27 < (cells.number(r[total]) or 0) < 77 for r in table.rows))
    ):
        if options.cutoff is None or options.highest is None:
            raise TccError(
                f"“{total}” is not a PHQ score, so give its cut-off and highest value (--cutoff, --highest)."
            )
        count = 0
    items = items[:count] if len(items) >= count else []
    if total and all(cells.is_missing(row[item]) for row in table.rows for item in items):
        items = []
    highest = options.highest or 3 * (count or 9)
    cutoff = PHQ_CUTOFF if options.cutoff is None else options.cutoff
    if not 0 < cutoff <= highest:
        raise TccError(f"The cut-off must lie above 0 and at most at {highest:g}, the highest score.")
    answers = Counter(cells.number(row[item]) for row in table.rows for item in items)
    if answers[4] > answers[0]:
        raise TccError(f"The PHQ items in {table.name} seem to be coded 1 to 4: recode them as 0 to 3.")
    labels = Labels.from_cutoff(f"PHQ-{count}" if count else str(total), cutoff, highest)
    origin = [f"column “{total}”"] * bool(total) + [f"the sum of its {len(items)} items"] * bool(items)
    description = f"The label is “{labels.positive}” (range 0 to {highest:g}), from {', or else '.join(origin)}."
    if items:
        description += f" Up to {options.missing_items} missing item(s) are replaced by the mean of the others."
    if items and not answers[0]:
        description += (
            " No item is ever 0: if they are coded 1 to 4, every total is too high, so recode them as 0 to 3."
        )
    status = next((c for c in table.columns if re.fullmatch(r"(phq|patienthealthq).*complete", key(c))), None)
    return ScoreRule(total, items, options.missing_items, labels, description, status)


def choose_rule(table: Table, roles: dict[str, str], options: ImportOptions) -> ClassRule | ScoreRule:
    """A class column wins over a score, unless a cut-off or the score column was asked for."""
    items = columns.item_columns(table)
    scored = "score" in roles or bool(items)
    wants_score = options.cutoff is not None or bool(options.columns.get("score") and not options.columns.get("label"))
    if "label" in roles and not wants_score:
        rule = ClassRule(table, roles["label"], options)
        vague = key(rule.column) in ("group", "status") and rule.classes.keys() <= {*_YES, *_NO}
        if vague and scored and not (options.columns.get("label") or options.positive):
            raise TccError(
                f"In {table.name}, both “{rule.column}” and the questionnaire could give the label: "
                f"choose with --column label={rule.column} or --cutoff {PHQ_CUTOFF}."
            )
        return rule
    if not scored:
        what = "no score column for the cut-off" if wants_score else "no label column, PHQ total or PHQ items"
        raise TccError(
            f"{table.name} has {what}: name one of its columns ({', '.join(table.columns[:20])}) "
            "with --column label=NAME or --column score=NAME."
        )
    return _score_rule(table, roles.get("score"), items, options)
