"""Which scales a table holds. A scale's name, items, range and cut-off are known or asked for."""

import re

from tcc_core.cohorts.known_scales import KNOWN, TOTAL_WORDS, find_known
from tcc_core.errors import TccError
from tcc_core.importers.spreadsheet import coding, items
from tcc_core.importers.spreadsheet.totals import ScaleColumns
from tcc_core.names import name_key, vocabulary
from tcc_core.records.importing import ImportOptions
from tcc_core.records.scales import Scale
from tcc_core.tables import cells
from tcc_core.tables.table import Table

_NUMBER = r"-?\d+(?:\.\d+)?"
_DESCRIBED = re.compile(rf"(.+) \(({_NUMBER}) to ({_NUMBER})(?:, cut-off ({_NUMBER}))?\)")
_INSTRUMENT = ("instrument", "scale", "questionnaire", "measure", "assessment")
_VALUE = ("score", "total", "totalscore", "value", "result")


def column_title(scale: Scale) -> str:
    """A column name from which the same scale is read back."""
    cutoff = "" if scale.cutoff is None else f", cut-off {scale.cutoff:g}"
    return f"{scale.name} ({scale.lowest:g} to {scale.highest:g}{cutoff})"


def _is_some_phq(column: str) -> bool:
    return bool(re.fullmatch(f"{TOTAL_WORDS}phq{TOTAL_WORDS}", vocabulary(column)))


def is_scale_column(column: str) -> bool:
    is_total = (
        find_known(column) or _is_some_phq(column) or _DESCRIBED.fullmatch(column) or vocabulary(column) == "score"
    )
    return bool(is_total) or items.may_be_item(column)


class _Finder:
    def __init__(self, table: Table, options: ImportOptions, notes: list[str]) -> None:
        self.table, self.options, self.notes = table, options, notes
        self.found: dict[str, ScaleColumns] = {}
        self.used: set[str] = set()

    def scale_named(self, name: str) -> Scale | None:
        for scale in self.options.ranges:
            if name_key(scale.name) == name_key(name):
                return scale
        if described := _DESCRIBED.fullmatch(name):
            cutoff = float(described[4]) if described[4] else None
            return Scale(name=described[1], lowest=float(described[2]), highest=float(described[3]), cutoff=cutoff)
        known = find_known(name)
        return known.scale if known else None

    def asked_for(self, name: str) -> Scale:
        """A scale that the user has named. The first that is not known may be described by the highest value."""
        if scale := self.scale_named(name):
            return scale
        if self.options.highest is None or any(each.scale.name not in KNOWN for each in self.found.values()):
            raise TccError(
                f"“{name}” is not a scale that is known here, so give its highest value and any cut-off",
                option="--highest and --cutoff, or --range NAME=LOWEST:HIGHEST:CUTOFF",
            )
        return Scale(name=name, highest=self.options.highest, cutoff=self.options.cutoff)

    def source(self, scale: Scale) -> ScaleColumns:
        return self.found.setdefault(scale.name, ScaleColumns(self.table, scale))

    def add_total(self, scale: Scale, column: str) -> None:
        self.source(scale).total = column
        self.used.add(column)

    def add_items(self, scale: Scale, columns: list[str]) -> None:
        if not self.source(scale).items and not self.used & set(columns):
            self.source(scale).items = columns
            self.used |= set(columns)

    def some_phq(self, column: str) -> Scale | None:
        """A total that names no version goes with the items, or else has the range that both versions fit."""
        if any(27 < (cells.number(row[column]) or 0) < 77 for row in self.table.rows) and not _is_some_phq(column):
            return None
        for name in ("PHQ-9", "PHQ-8"):
            if name in self.found and not self.found[name].total:
                return KNOWN[name].scale
        self.notes.append(f"“{column}” does not say which questionnaire it is, and is taken for a PHQ-9 or PHQ-8.")
        return KNOWN["PHQ-9"].scale.but(name=column)

    def by_instrument(self) -> bool:
        """A table may have a row for each instrument, with its name in one column and its total in another."""
        instrument, value = self.table.find(*_INSTRUMENT), self.table.find(*_VALUE)
        if not instrument or not value:
            return False
        for key, name in {vocabulary(row[instrument]): row[instrument] for row in self.table.rows}.items():
            if (scale := self.scale_named(name)) and scale.name in self.found:
                raise TccError(f"In “{instrument}”, {scale.name} is spelled in several ways: spell it in one.")
            if scale:
                self.add_total(scale, value)
                self.source(scale).only_where = instrument, key
            elif key:
                self.notes.append(f"The rows of “{name}” were not read, since its range is not known.")
        self.used.add(value)
        return True

    def chosen(self) -> None:
        for name, column in self.options.scales.items():
            self.add_total(self.asked_for(name), self.table.need(column))
        for name, columns in self.options.items.items():
            scale = self.found[name].scale if name in self.found else self.asked_for(name)
            self.add_items(scale, [self.table.need(column) for column in columns])

    def recognised_items(self) -> None:
        numbered = items.numbered_items(self.table)
        has_phq = any(name.startswith("PHQ") for name in [*numbered, *self.options.items, *self.options.scales])
        for name, columns in (numbered if has_phq else numbered | items.worded_phq_items(self.table)).items():
            if not self.used & set(columns):
                self.add_items(self.scale_named(name) or KNOWN[name].scale, columns)

    def chosen_score(self, column: str) -> None:
        generic = _is_some_phq(column) or vocabulary(column) == "score"
        scale = self.scale_named(column) or (self.some_phq(column) if generic and not self.options.highest else None)
        scale = scale or self.asked_for(column)
        self.add_total(scale, column)
        self.found = {scale.name: self.found[scale.name], **self.found}

    def recognised_totals(self, is_needed: bool) -> None:
        totals: dict[str, list[str]] = {}
        for column in self.table.columns:
            if column not in self.used and (scale := self.scale_named(column)) and not self.source(scale).total:
                totals.setdefault(scale.name, []).append(self.table.need(column))
        for name, columns in totals.items():
            if len(columns) > 1:
                raise TccError(
                    f"{self.table.name} has several columns for the {name} ({', '.join(columns)}): choose one",
                    option="--scale NAME=COLUMN",
                )
            if re.fullmatch(r"phq\d", vocabulary(columns[0])) and self.table.find("phq1") not in {None, *self.used}:
                raise TccError(
                    f"In {self.table.name}, “{columns[0]}” stands beside single items, so it may be an item and not "
                    "the total: name the total",
                    option="--scale NAME=COLUMN",
                )
            self.add_total(self.found[name].scale, columns[0])
        for column in self.table.columns:
            is_bare = vocabulary(column) == "score" and not self.found
            if column not in self.used and (_is_some_phq(column) or is_bare):
                if is_bare and self.options.highest:
                    self.add_total(self.asked_for(column), column)
                elif is_needed or not is_bare:
                    self.add_total(self.some_phq(column) or self.asked_for(column), column)


def find_scales(table: Table, options: ImportOptions, has_classes: bool, notes: list[str]) -> list[ScaleColumns]:
    """The scale that gives the label comes first, with the cut-off and highest value that the options give."""
    finder, score = _Finder(table, options, notes), options.columns.get("score")
    named = []
    if not finder.by_instrument():
        finder.chosen()
        named = list(finder.found)
    named += [found[1] for column in table.columns if (found := _DESCRIBED.fullmatch(column))]
    if score:
        finder.used.add(table.need(score))
    finder.recognised_items()
    if score and table.need(score) not in [each.total for each in finder.found.values()]:
        finder.chosen_score(table.need(score))
    if score != "":
        finder.recognised_totals(is_needed=not has_classes or options.cutoff is not None)

    def priority(source: ScaleColumns) -> tuple[bool, bool, int]:
        """The chosen score, then those with a cut-off: as the user named them, and then as they are listed."""
        name = source.scale.name
        is_score = bool(score) and source.total == table.find(score or "") and not source.only_where
        order = [*named, *KNOWN] if name in KNOWN else [*named, name]
        return not is_score, source.scale.cutoff is None, order.index(name)

    sources = sorted((source for source in finder.found.values() if source.columns), key=priority)
    if sources:
        overruled = {name: value for name in ("cutoff", "highest") if (value := getattr(options, name)) is not None}
        sources[0].scale = sources[0].scale.but(**overruled)
    for source in sources:
        coding.settle(source, options, notes)
    return sources
