"""A scorer is a frozen model that scores recordings and can be tested on a cohort. Importing this loads no torch."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Protocol

from tcc_core.audio.recording import Recording
from tcc_core.cohorts.lookup import resolved
from tcc_core.inference.results import Result
from tcc_core.progress import Progress
from tcc_core.records.cards import Card
from tcc_core.records.cohorts import Cohort
from tcc_core.records.runs import Run
from tcc_core.records.settings import Settings
from tcc_core.training.options import flags

Score = Callable[[Recording, Progress], Result]


@dataclass(frozen=True)
class ValidationOptions:
    ids_differ: bool = False
    adapt_to_site: bool = False
    reference: str | None = None
    task: str | None = None
    classes_from: str | None = None
    cutoff: float | None = None

    @property
    def adapts(self) -> bool:
        return self.adapt_to_site or self.reference is not None

    def settings(self, cohort: Cohort) -> Settings:
        """Those of them that a run stores, with their names as the cohort spells them."""
        asked = Settings(task=self.task, classes_from=self.classes_from, cutoff=self.cutoff, reference=self.reference)
        return resolved(cohort, asked.but(adapt_to_site=self.adapts))

    def flags(self) -> list[str]:
        return flags({name: value for name, value in asdict(self).items() if value is not None and value is not False})


@dataclass(frozen=True)
class Download:
    """How to get a model that the workbench does not bundle. Both ways return warnings."""

    title: str
    offer: str
    file_name: str
    fetch: Callable[[Progress], list[str]]
    install: Callable[[Path, Progress], list[str]]


class Scorer(Protocol):
    name: str
    title: str
    """Its name, and what it learned."""
    meaning: str
    """Of its score, in a few words."""
    notice: str | None
    card: Card | None
    """Of a model that the workbench trained. Others say what is known of them in `about`."""
    about: str
    missing: Download | None
    """What it lacks, if it is not on this machine yet."""

    def summary(self) -> dict[str, object]:
        """As `tcc list checkpoints --json` gives it."""

    def open(self, device: str, whole_file: bool = False) -> Score:
        """Load it. `whole_file` asks for its makers' own pipeline, which hears the pauses too."""

    def validate(self, cohort: Cohort, options: ValidationOptions, device: str, progress: Progress) -> Run:
        """Store and return the run."""
