"""The scales that have been found in a table so far, beginning with those that the user has stated."""

from tcc_core.errors import TccError
from tcc_core.importers.spreadsheet.context import Context
from tcc_core.importers.spreadsheet.scale_names import described_scale
from tcc_core.importers.spreadsheet.survey import Block
from tcc_core.importers.spreadsheet.totals import ScaleColumns
from tcc_core.names import name_key
from tcc_core.records.instruments import Instrument
from tcc_core.records.scales import Scale
from tcc_core.tables.table import Table

_DESCRIBED_BY_HIGHEST = ("CES-D 10", "QIDS-C", "MADRS-S", "HAM-D 21", "HAM-D 24")
"""Released commands give these a range with --highest, and expect the name that they gave."""


class Found:
    def __init__(self, table: Table, context: Context) -> None:
        self.table, self.options, self.catalogue = table, context.options, context.catalogue
        self.remarks = context.remarks
        self.sources: dict[str, ScaleColumns] = {}
        self.left: list[Block] = []
        """What mentions an instrument, and was not read."""
        self.without_totals = {self._family(name) for name, column in self.options.scales.items() if not column}
        self.without_runs = self.without_totals | set(map(self._family, self.options.items))
        """The families in which the user has said what to read, or to read nothing."""
        self._take_stated()
        self.named = list(self.sources)
        """The scales that the user has named, in that order."""
        self._take_described()

    @property
    def used(self) -> set[str]:
        return {column for source in self.sources.values() for column in source.columns}

    def _family(self, name: str) -> str:
        mention = self.catalogue.mention(name)
        return mention.family if mention else name

    def _own_range(self, name: str) -> Scale | None:
        stated = [scale for scale in self.options.ranges if name_key(scale.name) == name_key(name)]
        return stated[0] if stated else described_scale(name)

    def of_scale(self, scale: Scale) -> ScaleColumns:
        instrument = next((each for each in self.catalogue.instruments if each.name == scale.name), None)
        return self.sources.setdefault(scale.name, ScaleColumns(self.table, scale, instrument))

    def of(self, instrument: Instrument) -> ScaleColumns:
        return self.of_scale(self._own_range(instrument.name) or instrument.scale)

    def known(self, name: str) -> Instrument | None:
        known = self.catalogue.named(name)
        return None if known and self.options.highest and known.name in _DESCRIBED_BY_HIGHEST else known

    def asked_for(self, name: str) -> ScaleColumns:
        """A scale that the user has named. The first that is not known may be described by the highest value."""
        if scale := self._own_range(name):
            return self.of_scale(scale)
        if known := self.known(name):
            return self.of(known)
        if name not in self.sources:
            if self.options.highest is None or any(each.instrument is None for each in self.sources.values()):
                raise TccError(
                    f"“{name}” is not a scale that is known here, so give its highest value and any cut-off",
                    option="--highest and --cutoff, or --range NAME=LOWEST:HIGHEST:CUTOFF",
                )
            scale = Scale(name=name, highest=self.options.highest, cutoff=self.options.cutoff)
            self.sources[name] = ScaleColumns(self.table, scale)
        return self.sources[name]

    def omitted(self, name: str) -> list[int]:
        """The numbers of this scale's items that the study did not ask."""
        for typed, numbers in self.options.omitted_items.items():
            known = self.catalogue.named(typed)
            if name_key(name) == name_key(known.name if known else typed):
                return numbers
        return []

    def _take_stated(self) -> None:
        for name, column in self.options.scales.items():
            if column:
                self.asked_for(name).total = self.table.need(column)
        for name, columns in self.options.items.items():
            if not any(columns):
                continue
            source = self.asked_for(name)
            source.items = [[self.table.need(column)] for column in columns]
            for number in sorted(self.omitted(source.scale.name)):
                source.items.insert(number - 1, [])
            if source.instrument and len(source.items) != len(source.instrument.items):
                raise TccError(
                    f"The {source.scale.name} has {len(source.instrument.items)} items, and {len(columns)} were "
                    "named: name them all, or the column of its total",
                    option="--items NAME=COLUMN,COLUMN,... or --scale NAME=COLUMN",
                )

    def _take_described(self) -> None:
        """Columns that are called after a range that the user gave, or that give their own."""
        used = self.used
        for column in self.table.columns:
            if column not in used and (scale := self._own_range(column)) and not self.of_scale(scale).total:
                self.of_scale(scale).total = self.table.need(column)
                if described_scale(column):
                    self.named.append(scale.name)
