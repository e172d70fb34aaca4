"""A column that gives each visit's class."""

import itertools
import re

from tcc_core.errors import Choice, Question, TccError
from tcc_core.names import name_key, vocabulary
from tcc_core.records.importing import ImportOptions
from tcc_core.records.scales import Labels
from tcc_core.tables import cells
from tcc_core.tables.table import Row, Table

_YES, _NO = ("1", "yes", "y", "true"), ("0", "no", "n", "false")
_POSITIVE = {*_YES, "positive", "pos", "depressed", "depression", "mdd", "case", "patient", "pt", "sad"}
_NEGATIVE = {*_NO, "negative", "neg", "control", "hc", "healthy", "healthycontrol", "normal", "neutral"}
_NEGATIVE |= {"notdepressed", "nondepressed", "nodepression"}
_ANY_GROUPING = ("group", "status")
"""These may as well hold a trial's arms."""
_MAY_BE_HISTORY = ("depression", "depressed", "mdd")
DESCRIBED = re.compile(r"label \(1 = (.+), 0 = (.+)\)")


def column_title(labels: Labels) -> str:
    """A name for a column of 1 and 0, from which the same classes are read back."""
    return f"label (1 = {labels.positive}, 0 = {labels.negative})"


def _value(text: str) -> str:
    """ "1.0" is "1", and "Control " is "control". "-1" is not "1", and "MDD-" is not "MDD+"."""
    if (number := cells.number(text)) is not None:
        return f"{number:g}"
    return name_key(text).removesuffix("+") or text


class UnknownClassesError(Question):
    """The column's values do not say which is the positive class."""


def _class_choices(values: list[str]) -> list[Choice]:
    pairs = itertools.permutations(values, 2) if len(values) <= 4 else []
    choices = [Choice(f"“{yes}” is positive, “{no}” negative", {"positive": yes, "negative": no}) for yes, no in pairs]
    return [*choices, Choice("It is not the class", {"columns": {"label": ""}})]


class ClassColumn:
    def __init__(self, table: Table, column: str, options: ImportOptions) -> None:
        self.table, self.column = table, column
        given = [_value(text) for text in (options.positive, options.negative) if text]
        self._in_words = not {_value(row[column]) for row in table.rows} & set(given)
        texts = [self._text(row) for row in table.rows if not row.fault]
        seen = {_value(text): text for text in reversed(texts) if _value(text) in given or not cells.is_missing(text)}
        usually_negative = {value for value in seen if value.removesuffix("−") in _NEGATIVE}
        positive = {_value(options.positive)} if options.positive else (seen.keys() & _POSITIVE) - set(given)
        negative = {_value(options.negative)} if options.negative else usually_negative - positive
        others = seen.keys() - positive - negative
        if given and len(others) == 1 and not re.fullmatch(r"-?(99+|88+|77+)|-[789]", min(others)):
            positive, negative = positive or others, negative or others
        # With 1 and 2, or "patient" and "relative", one familiar word does not tell which class is which.
        is_unclear = not (positive and negative) and seen.keys() - positive - negative
        if not seen or (set(given) - seen.keys() and len(seen) > 1) or positive & negative or is_unclear:
            raise UnknownClassesError(
                f"Column “{column}” of {table.name} holds {', '.join(sorted(seen.values())[:8]) or 'nothing'}: choose "
                "another column, or say which value is the positive class and which the negative",
                "--positive, --negative",
                _class_choices(sorted(seen.values())),
            )
        self.classes = dict.fromkeys(negative, 0) | dict.fromkeys(positive, 1)

        def title(values: set[str], otherwise: str) -> str:
            if not values:
                return otherwise
            value = min(values)
            return (
                f"{column} = {value}"
                if value in _YES + _NO or cells.number(value) is not None
                else seen.get(value, value)
            )

        self.labels = Labels(negative=title(negative, "negative"), positive=title(positive, "positive"))
        if described := DESCRIBED.fullmatch(column):
            self.labels = Labels(positive=described[1], negative=described[2])

    def _text(self, row: Row) -> str:
        return self.table.in_words(row, self.column) if self._in_words else row[self.column]

    def is_blank(self, row: Row) -> bool:
        return _value(self._text(row)) not in self.classes and cells.is_missing(self._text(row))

    def read(self, row: Row) -> int:
        if _value(text := self._text(row)) not in self.classes:
            raise TccError(f"Its “{self.column}” is “{text}”, which is neither of the two classes.")
        return self.classes[_value(text)]


def find_classes(table: Table, column: str | None, options: ImportOptions) -> ClassColumn | None:
    """A cut-off or a score column that was asked for wins over a class column that was only recognised."""
    is_chosen = bool(options.columns.get("label"))
    if column is None or options.cutoff is not None or (options.columns.get("score") and not is_chosen):
        return None
    if all(map(cells.is_missing, table.texts(column))):  # nobody has been assessed yet
        return None
    try:
        return ClassColumn(table, column, options)
    except UnknownClassesError:
        if vocabulary(column) in _ANY_GROUPING and not (is_chosen or options.positive or options.negative):
            return None
        raise


def check_is_meant(classes: ClassColumn, options: ImportOptions, cutoff: float) -> None:
    """Beside a questionnaire, a yes or no may be a trial's arm or a line of the medical history."""
    is_vague = vocabulary(classes.column) in _ANY_GROUPING + _MAY_BE_HISTORY and classes.classes.keys() <= {*_YES, *_NO}
    if is_vague and not (options.columns.get("label") or options.positive):
        raise Question(
            f"In {classes.table.name}, both “{classes.column}” and the questionnaire could give the label: "
            "name that column as the class label, or give the questionnaire's cut-off",
            f"--column label={classes.column} or --cutoff {cutoff:g}",
            [
                Choice(f"The questionnaire, from {cutoff:g}", {"columns": {"label": ""}}),
                Choice(f"“{classes.column}”", {"columns": {"label": classes.column}}),
            ],
        )
