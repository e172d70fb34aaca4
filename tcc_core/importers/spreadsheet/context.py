"""What every step of reading a table is given."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tcc_core.cohorts.known_scales import Catalogue
from tcc_core.importers.remarks import Remarks
from tcc_core.names import vocabulary
from tcc_core.records.importing import ImportOptions
from tcc_core.records.visits import Visit


@dataclass
class Context:
    options: ImportOptions = field(default_factory=ImportOptions)
    """A step that renames or settles a column says so here, for the later ones."""
    earlier: list[Visit] = field(default_factory=list)
    """The visits of the cohort that is added to."""
    settled: ImportOptions = field(default_factory=ImportOptions)
    """What the data showed, and later rows of the same study need not show again."""
    remarks: Remarks = field(default_factory=Remarks)

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.options.instruments)

    def remember(self, **options: Any) -> None:
        self.settled = self.settled.overruled_by(ImportOptions(**options))

    def set_role(self, role: str, column: str) -> None:
        self.options = self.options.but(columns=self.options.columns | {role: column})

    def rename_columns(self, new_names: dict[str, str]) -> None:
        by_key = {vocabulary(old): new for old, new in new_names.items()}

        def renamed(column: str) -> str:
            return by_key.get(vocabulary(column), column)

        self.options = self.options.but(
            columns={role: renamed(column) for role, column in self.options.columns.items()},
            scales={name: renamed(column) for name, column in self.options.scales.items()},
            items={name: list(map(renamed, own)) for name, own in self.options.items.items()},
        )
