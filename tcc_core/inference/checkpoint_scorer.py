"""A checkpoint as a scorer. Only using it loads torch."""

from pathlib import Path

from tcc_core.errors import TccError
from tcc_core.evaluation.targets import target_of
from tcc_core.inference.scorer import Download, Score, ValidationOptions
from tcc_core.progress import Progress
from tcc_core.records.cards import Card
from tcc_core.records.cohorts import Cohort
from tcc_core.records.runs import Run
from tcc_core.storage import checkpoint_store


class CheckpointScorer:
    about = ""
    missing: Download | None = None

    def __init__(self, path: Path) -> None:
        card = checkpoint_store.read(path)
        self.card: Card | None = card
        self._path, self._card, self.name, self.notice = path, card, path.stem, card.notice
        kind = {"acted": "demonstration: acted ", "invented": "invented study: "}.get(card.demonstration or "", "")
        words = target_of(card.cohort).words
        self.title, self.meaning = f"{self.name} ({kind}{words.learned})", words.high_score

    def summary(self) -> dict[str, object]:
        return self._card.summary(self._path)

    def open(self, device: str, whole_file: bool = False) -> Score:
        from tcc_core.inference.scoring import score_recording
        from tcc_core.models import checkpoint

        if whole_file:
            raise TccError(f"{self.name} hears the speech alone, so it cannot score a whole file with its pauses.")
        loaded = checkpoint.load(self._path, device)
        return lambda recording, progress: score_recording(recording, loaded, progress)

    def validate(self, cohort: Cohort, options: ValidationOptions, device: str, progress: Progress) -> Run:
        from tcc_core.inference.validating import validate
        from tcc_core.models import checkpoint

        return validate(checkpoint.load(self._path, device), cohort, options, progress)
