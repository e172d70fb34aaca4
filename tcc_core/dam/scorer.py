"""DAM as a scorer. Only using it loads torch."""

from pathlib import Path

from tcc_core.dam import facts
from tcc_core.inference.scorer import Download, Score, ValidationOptions
from tcc_core.progress import Progress
from tcc_core.records.cards import Card
from tcc_core.records.cohorts import Cohort
from tcc_core.records.runs import Run


def _fetch(progress: Progress) -> list[str]:
    from tcc_core.dam import weights

    return weights.download(progress).warnings()


def _install(source: Path, progress: Progress) -> list[str]:
    from tcc_core.dam import weights

    return weights.install(source, progress).warnings()


DOWNLOAD = Download("DAM", facts.OFFER, facts.FILE_NAME, _fetch, _install)


class DamScorer:
    name = facts.NAME
    title = f"{facts.NAME} (Kintsugi Health's model of depression and anxiety)"
    meaning = "depression value"
    notice: str | None = facts.NOTICE
    card: Card | None = None
    about = f"It hears {facts.CHUNK_S} s of speech at a time. {facts.MAKERS_FIGURES}"

    def __init__(self) -> None:
        self.missing = None if facts.path().exists() else DOWNLOAD
        self._warnings = [] if self.missing else facts.read_card(facts.path()).warnings()

    def summary(self) -> dict[str, object]:
        return {
            "name": self.name,
            "model": self.name,
            **dict.fromkeys(["heads", "pretrained", "teacher", "cohort", "participants", "target", "run"]),
            "positive_label": facts.LABELS.positive,
            "negative_label": facts.LABELS.negative,
            "threshold": facts.DEPRESSION.cut_points[facts.USUAL_CUTOFF],
            "bundled": False,
            "notice": " ".join([facts.NOTICE, *self._warnings]),
        }

    def open(self, device: str, whole_file: bool = False) -> Score:
        from tcc_core.dam import scoring, weights

        model = weights.load(device)
        return lambda recording, progress: scoring.score_with_dam(recording, model, progress, whole_file)

    def validate(self, cohort: Cohort, options: ValidationOptions, device: str, progress: Progress) -> Run:
        from tcc_core.dam import validating, weights

        return validating.validate_dam(weights.load(device), cohort, options, progress)
