"""What the public calls return. Their attributes are kept for good, while the records inside them may change."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from tcc_core.cohorts.summary import beside, import_document, visit_table
from tcc_core.display import notebook_html
from tcc_core.evaluation.seeds import run_metrics
from tcc_core.evaluation.targets import target_of
from tcc_core.features.voice.definitions import measures_of
from tcc_core.records import cohorts, runs
from tcc_core.records.models import NOTICES
from tcc_core.reporting.run_documents import run_document
from tcc_core.reporting.run_views import view_with_words
from tcc_core.training import staleness


class Cohort:
    """A stored cohort, as it was when it was opened."""

    def __init__(self, record: cohorts.Cohort) -> None:
        self._record = record
        self.name = record.name
        self.notes = list(record.notes)
        self.assumed = list(record.assumed)
        """Those of the notes that rest on a convention, and are worth checking."""

    @cached_property
    def visits(self) -> pd.DataFrame:
        """A row for each visit, with its participant, label, date, totals and your own columns."""
        return visit_table(self._record)

    @cached_property
    def recordings(self) -> pd.DataFrame:
        return pd.DataFrame(self._record.mapping(), columns=["file", "participant", "visit", "task"])

    @cached_property
    def excluded(self) -> pd.DataFrame:
        """What was left out, and why."""
        return pd.DataFrame([(each.item, each.reason) for each in self._record.excluded], columns=["item", "reason"])

    def to_dict(self) -> dict[str, Any]:
        """As `tcc import --json` prints it."""
        return import_document(self._record)

    def __repr__(self) -> str:
        record = self._record
        text = f"Cohort {self.name}: {len(record.participants)} participants and {len(record.visits)} visits."
        return f"{text} {NOTICES['invented']}" if record.invented else text

    def _repr_html_(self) -> str:
        return notebook_html([repr(self), f"{len(self.excluded)} item(s) were left out: see .excluded."], self.visits)


def _predictions(run: runs.Run) -> pd.DataFrame:
    tested = run.by_visit
    table = tested[["participant", "visit", "fold", *target_of(run.info.cohort).prediction_columns]]
    table = table.assign(fold=[run.info.folds[number].name for number in tested.fold])
    return beside(table, run.details.reindex(tested.row).set_axis(tested.index))


class Run:
    """A model's held-out predictions, and what they show."""

    def __init__(self, record: runs.Run, warnings: list[str] | None = None) -> None:
        self._record = record
        self.id = record.info.id
        self._warnings = record.info.warnings + (warnings or [])

    def _out_of_date(self) -> list[str]:
        stale = staleness.of_run(self._record)
        return [stale.sentence] if stale else []

    @property
    def stale(self) -> bool:
        """Whether the data that it rests on differ from its cohort now. `warnings` then says how."""
        return bool(self._out_of_date())

    @property
    def warnings(self) -> list[str]:
        return self._out_of_date() + self._warnings

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """For each tested visit and seed: participant, visit, fold, the truth, the prediction, and your columns."""
        tables = {run.info.settings.seed: _predictions(run) for run in self._record.each_seed}
        if len(tables) == 1:
            return tables.popitem()[1]
        seeds = [seed for seed, table in tables.items() for _ in range(len(table))]
        return beside(pd.DataFrame({"seed": seeds}), pd.concat(tables.values(), ignore_index=True))

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """Per visit, with 95% intervals, which are empty where there are too few people."""
        rows = [
            (name, found.value, *([None, None] if found.sample.too_few else found.interval), found.sample.people)
            for name, found in run_metrics(self._record).items()
        ]
        return pd.DataFrame(rows, columns=["metric", "value", "low", "high", "participants"])

    def to_dict(self) -> dict[str, Any]:
        """As `tcc train --json` prints it."""
        return run_document(self._record, staleness.of_run(self._record))

    def __repr__(self) -> str:
        return " ".join(self._out_of_date()) or f"Run {self.id}"

    def _repr_html_(self) -> str:
        view = view_with_words(self._record)
        sentences = [repr(self), *filter(None, [view.info.notice]), *view.finding().values(), *view.worries()]
        return notebook_html(sentences, self.metrics.round(2))


@dataclass(frozen=True)
class Comparison:
    difference: float
    """The first run's UA per visit, or for a total its MAE, minus the second's."""
    difference_ci: list[float]
    participants: int
    verdict: str
    cautions: list[str]

    def _repr_html_(self) -> str:
        return notebook_html([self.verdict, *self.cautions])


class Measures:
    """One recording's voice measures."""

    def __init__(self, document: dict[str, Any]) -> None:
        self._document = document
        self.file: str = document["file"]
        self.measures: dict[str, float | None] = document["measures"]
        self.warnings: list[str] = document["warnings"]

    def to_dict(self) -> dict[str, Any]:
        """As `tcc measure --json` prints it."""
        return dict(self._document)

    def __repr__(self) -> str:
        return f"Measures of {self.file}: {self.measures}"

    def _repr_html_(self) -> str:
        rows = [(each.heading, self.measures[each.name]) for each in measures_of(self._document["task"] or "")]
        return notebook_html([self.file, *self.warnings], pd.DataFrame(rows, columns=["measure", "value"]))


class Speakers:
    """Who speaks when in one recording, as proposed."""

    def __init__(self, document: dict[str, Any], output: Path | None) -> None:
        self._document = document
        self.voices: int = document["voices"]
        self.turns = pd.DataFrame(document["turns"])
        self.warnings: list[str] = document["warnings"]
        self.output = output
        """Where the turns were written. A file that held other turns is never replaced."""

    def to_dict(self) -> dict[str, Any]:
        """As `tcc speakers --json` prints it."""
        return dict(self._document)

    def __repr__(self) -> str:
        return f"{self.voices} voice(s) in {self._document['file']}, with {len(self.turns)} turn(s)."

    def _repr_html_(self) -> str:
        return notebook_html([repr(self), *self.warnings], self.turns)


class Review:
    """What is missing or doubtful among a cohort's recordings."""

    def __init__(self, document: dict[str, Any], summary: str) -> None:
        self._document, self._summary = document, summary
        columns = ["participant", "visit", "task", "file", "kind", "text"]
        self.findings = pd.DataFrame(document["findings"], columns=columns)
        self.kept = pd.DataFrame(document["kept"], columns=[*columns, "reason"])
        self.excluded = pd.DataFrame(document["excluded"], columns=columns)

    def to_dict(self) -> dict[str, Any]:
        """As `tcc check --json` prints it."""
        return dict(self._document)

    def __repr__(self) -> str:
        return self._summary

    def _repr_html_(self) -> str:
        return notebook_html([self._summary], self.findings)


class Study:
    """A study's answers. Its tables have the columns that `tcc study --json` has keys."""

    def __init__(self, document: dict[str, Any], warnings: list[str]) -> None:
        self._document = document
        self.answers: dict[str, list[str]] = document["answers"]
        self.associations = pd.DataFrame(document["associations"])
        self.group_differences = pd.DataFrame(document["group_differences"])
        self.reliability = pd.DataFrame(document["reliability"])
        self.arms = pd.DataFrame(document["arms"])
        self.report: dict[str, list[str]] = document.get("report", {})
        """A plan's, by heading. Without a plan, it and the next five are empty."""
        self.primary = pd.DataFrame(document.get("primary", []))
        self.secondary = pd.DataFrame(document.get("secondary", []))
        self.flow = pd.DataFrame(document.get("flow", []))
        self.baseline_table = pd.DataFrame(document.get("baseline_table", []))
        self.response = pd.DataFrame(document.get("response", []))
        self.fingerprint: str = document["fingerprint"]
        """Of the data that it rests on, as its report and the Study page show it."""
        self.warnings = warnings

    def to_dict(self) -> dict[str, Any]:
        """As `tcc study --json` prints it."""
        return dict(self._document)

    def _lines(self) -> list[str]:
        answers = [" ".join([question, *sentences]) for question, sentences in self.answers.items()]
        planned = [f"{heading}. {' '.join(sentences)}" for heading, sentences in self.report.items() if sentences]
        return list(dict.fromkeys([*filter(None, [self._document["notice"]]), *(planned or answers), *self.warnings]))

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _repr_html_(self) -> str:
        return notebook_html(self._lines())


class SampleSize:
    """How many people a study needs, with those who will drop out."""

    def __init__(self, document: dict[str, Any]) -> None:
        self._document = document
        self.per_arm: int | None = document["per_arm"]
        self.total: int = document["total"]
        self.range: list[int | None] | None = document["range"]
        """Of `per_arm`, or else of `total`, over the 95% interval of what a pilot gave."""
        self.sentences: list[str] = document["sentences"]

    def to_dict(self) -> dict[str, Any]:
        """As `tcc sample-size --json` prints it."""
        return dict(self._document)

    def __repr__(self) -> str:
        return " ".join(self.sentences)

    def _repr_html_(self) -> str:
        return notebook_html(self.sentences)
