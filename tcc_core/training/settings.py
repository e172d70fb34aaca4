"""Everything that decides a run's result, checked once and stored with it."""

from typing import Self

from pydantic import model_validator

from tcc_core.errors import TccError
from tcc_core.models.catalog import HEADS, MODELS, WITH_HEADS, WITH_WHISPER, WITHOUT_STEPS
from tcc_core.workspace import Record

PROTOCOLS = {
    "speaker": "tested on people it never heard",
    "official": "tested on the corpus's own split or folds",
    "site": "tested on one whole site at a time",
    "paper": "tested on other segments of the people it was trained on",
}
SAMPLINGS = ("windows", "turns")
BATCH_SIZE = 32


class Settings(Record):
    model: str = "tcc-kernel"
    heads: int = 4
    protocol: str = "speaker"
    folds: int = 5
    seed: int = 0
    max_steps: int | None = None
    """None grows with the cohort: see `settled`."""
    early_stopping: bool = True
    augment: bool = True
    sampling: str = "windows"
    balance_speakers: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        for what, value, allowed in [
            ("model", self.model, MODELS),
            ("protocol", self.protocol, PROTOCOLS),
            ("number of heads", self.heads, HEADS),
            ("sampling", self.sampling, SAMPLINGS),
        ]:
            if value not in allowed:
                raise TccError(f"“{value}” is not a known {what}: choose {', '.join(map(str, allowed))}.")
        if self.folds < 1 or (self.max_steps is not None and self.max_steps < 1):
            raise TccError("The numbers of folds and of steps must be at least 1.")
        if not 0 <= self.seed < 2**32:
            raise TccError("The seed must lie between 0 and 4294967295.")
        return self

    def but(self, **changes: object) -> "Settings":
        return Settings.model_validate(self.model_dump() | changes)

    def settled(self, segments: int) -> "Settings":
        """With the step budget filled in, and what this model or protocol ignores set to its default.

        The budget is about ten passes over the cohort, from 400 steps to the paper's 3,000.
        """
        steps = self.max_steps or min(max(round(10 * segments / BATCH_SIZE, -2), 400), 3000)
        return self.but(
            max_steps=None if self.model in WITHOUT_STEPS else int(steps),
            heads=self.heads if self.model in WITH_HEADS else 4,
            folds=self.folds if self.protocol == "speaker" else 1,
        )


def paper_experiments(base: Settings) -> list[Settings]:
    """Each configuration in the paper, and mfcc-logistic, once per protocol. All get the whole step budget."""
    models = [(name, 4) for name in MODELS if name not in WITH_WHISPER]
    models += [("tcc-softmax", heads) for heads in HEADS if heads != 4]
    return [
        base.but(model=model, heads=heads, protocol=protocol, early_stopping=False)
        for protocol in ("speaker", "paper")
        for model, heads in models
    ]
