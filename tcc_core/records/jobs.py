"""A job's order and its state."""

from tcc_core.records.base import Document
from tcc_core.records.runs import Point
from tcc_core.records.settings import Settings

ACTIVE = ("starting", "queued", "running")


class Order(Document):
    kind: str
    """train, pair, reproduce, validate, measure, speakers, check, transcribe or embed."""
    cohort: str
    settings: Settings = Settings()
    checkpoint: str | None = None
    """The one to save, or the one to validate."""
    ids_differ: bool = False
    device: str = "auto"
    recogniser: str | None = None
    language: str | None = None
    again: bool = False
    """These three are for transcribing."""
    run: str | None = None
    """The one whose visits' words are embedded."""

    def trainings(self) -> list[tuple[Settings, str | None]]:
        """Each model that it trains, with the name to save it as."""
        if self.kind == "train":
            return [(self.settings, self.checkpoint)]
        attentions = ("softmax", "kernel") if self.kind == "pair" else ()
        return [
            (self.settings.but(model=f"tcc-{kind}"), self.checkpoint and f"{self.checkpoint}-{kind}")
            for kind in attentions
        ]


class Status(Document):
    state: str = "starting"
    """One of ACTIVE, or done, failed, cancelled or interrupted."""
    asked_at: float
    fraction: float = 0.0
    text: str = "Starting"
    curves: dict[str, list[Point]] = {}
    runs: list[str] = []
    saved: list[str] = []
    """The names that its models were saved under. Jobs of earlier releases have none."""
    warnings: list[str] = []
