"""A reproduction laid out as the paper's tables, and the paper's own figures, marked as published."""

import json
from collections.abc import Iterable
from typing import Any

import pandas as pd

from tcc_core import workspace
from tcc_core.evaluation import metrics
from tcc_core.evaluation.compare import compare_runs, z_test
from tcc_core.evaluation.metrics import Estimate
from tcc_core.models.catalog import HEADS
from tcc_core.records.runs import Run
from tcc_core.reporting.numbers import Number, of_estimate, of_p

PUBLISHED: dict[str, Any] = json.loads((workspace.ASSETS / "published.json").read_bytes())
CORPORA = {"daic-woz": "DAIC-WOZ", "modma": "MODMA"}
TITLES = {
    "table_1": "Table 1. UA by number of attention heads",
    "table_2": "Table 2. Precision, recall and F1 of the positive class",
    "table_3": "Table 3. Means over the two classes",
}
SYSTEMS = {
    "cnn-lstm": "2D-CNN-LSTM",
    "cnn-blstm": "CNN-BLSTM, self-attention",
    "decision-tree": "Decision tree",
    "depaudionet": "DepAudioNet",
    "tcc-softmax": "TCC-softmax",
    "tcc-kernel": "TCC-kernel",
    "mfcc-logistic": "MFCC logistic (not in the paper)",
}
FIGURE_3 = {
    "cnn": "Single CNN",
    "parallel-cnn": "Parallel CNN",
    "transformer-softmax": "Transformer",
    "tcc-softmax": "TCC",
}
FIGURES_4_5 = {"transformer-softmax": "softmax", "transformer-kernel": "kernel"}
_COLUMNS = {
    "table_2": {"precision": "Precision", "recall": "Recall", "f1": "F1"},
    "table_3": {"macro_precision": "Precision", "ua": "Recall (UA)", "macro_f1": "Macro F1"},
}


def published(table: str) -> pd.DataFrame:
    if table == "table_1":
        columns = {f"{CORPORA[c]} (published)": list(values.values()) for c, values in PUBLISHED[table].items()}
        return pd.DataFrame({"Heads": HEADS, **columns})
    rows = [
        (CORPORA[c], SYSTEMS[m], *values) for c, systems in PUBLISHED[table].items() for m, values in systems.items()
    ]
    return pd.DataFrame(
        rows, columns=["Corpus", "System", *(f"{name} (published)" for name in _COLUMNS[table].values())]
    )


def _per_cent(found: Estimate) -> Number:
    return of_estimate(found, 1, scale=100)


class Reproduction:
    """The runs of one `tcc reproduce` under one protocol, judged per segment as the paper did, or per visit."""

    def __init__(self, runs: Iterable[Run], level: str = "segment") -> None:
        self.level = level
        self.runs = {(run.info.settings.model, run.info.settings.heads): run for run in runs}
        self.figures = {which: metrics.estimates(run.at(level)) for which, run in self.runs.items()}
        self.corpus = next(iter(self.runs.values())).info.cohort.source_format

    def named(self, titles: dict[str, str]) -> dict[str, Run]:
        return {title: self.runs[model, 4] for model, title in titles.items() if (model, 4) in self.runs}

    def streams(self) -> pd.DataFrame:
        """Where the curves of Figures 3 to 5 end up on the test set."""
        titles = FIGURE_3 | {"transformer-kernel": "Transformer, kernel"}
        rows = [(t, _per_cent(self.figures[m, 4]["ua"])) for m, t in titles.items() if (m, 4) in self.runs]
        return pd.DataFrame(rows, columns=["Model", "Test UA"])

    def table(self, name: str) -> pd.DataFrame:
        """A published figure stands beside ours only where the cohort is that same corpus."""
        theirs = PUBLISHED[name].get(self.corpus, {})
        rows = []
        if name == "table_1":
            for heads in (count for count in HEADS if ("tcc-softmax", count) in self.runs):
                row: dict[str, object] = {"Heads": heads, "UA": _per_cent(self.figures["tcc-softmax", heads]["ua"])}
                if theirs:
                    row["UA (published)"] = theirs[str(heads)]
                rows.append(row)
            return pd.DataFrame(rows)
        for model in (each for each in SYSTEMS if (each, 4) in self.runs):
            row = {"System": SYSTEMS[model]}
            for place, (metric, title) in enumerate(_COLUMNS[name].items()):
                row[title] = _per_cent(self.figures[model, 4][metric])
                if model in theirs:
                    row[f"{title} (published)"] = theirs[model][place]
            rows.append(row)
        return pd.DataFrame(rows)

    def tests(self) -> pd.DataFrame:
        """Each TCC against the other systems: the paper's z-test, and the paired interval over participants."""
        rows = []
        pairs = [(a, b) for a in ("tcc-softmax", "tcc-kernel") for b in SYSTEMS if b not in (a, "tcc-softmax")]
        for first, second in (((a, 4), (b, 4)) for a, b in pairs if {(a, 4), (b, 4)} <= self.runs.keys()):
            gain = compare_runs(self.runs[first], self.runs[second], self.level).main
            size = len(self.runs[first].at(self.level))
            p = z_test(self.figures[first]["ua"].value, size, self.figures[second]["ua"].value, size)
            reading = "better" if gain.low > 0 else "worse" if gain.high < 0 else "cannot tell them apart"
            if gain.sample.too_few:
                reading = "too few people"
            rows.append(
                (
                    SYSTEMS[first[0]],
                    SYSTEMS[second[0]],
                    of_p(p),
                    _per_cent(gain),
                    reading,
                    gain.sample.people,
                )
            )
        return pd.DataFrame(
            rows, columns=["TCC", "Against", "One-tailed z-test, p", "Paired gain in UA", "By the interval", "People"]
        )
