"""Where the source and the cohort disagree, and only the user knows which is right."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from tcc_core import workspace
from tcc_core.records.visits import VisitValues

Side = Literal["cohort", "source"]
SIDES: tuple[Side, ...] = ("cohort", "source")
ALL = "all"
"""In place of a key, it answers every disagreement that needs an answer."""


@dataclass(frozen=True)
class Conflict:
    about: VisitValues
    field: str
    sentence: str
    outcomes: tuple[str, str]
    """What taking the cohort's side does, and the source's."""
    was: Any = None
    """What the source said last time."""
    source: Any = None
    cohort: Any = None
    file: str | None = None
    can_wait: bool = False
    """The import may go on without an answer, and then takes the cohort's side."""
    answer: Side | None = None

    @property
    def key(self) -> str:
        """An answer holds for just these values."""
        return workspace.digest(self.sentence, self.was, self.source, self.cohort)[:8]

    @property
    def is_open(self) -> bool:
        return self.answer is None and not self.can_wait

    def sentence_with_keys(self) -> str:
        """As a command says it."""
        if self.answer:
            return f"Settled: {self.sentence} {self.outcomes[SIDES.index(self.answer)]}."
        ways = [f"{outcome} (--prefer {self.key}={side})." for side, outcome in zip(SIDES, self.outcomes, strict=True)]
        return " ".join(["Kept for now:" if self.can_wait else "Disagreement:", self.sentence, *ways])

    def summary(self) -> dict[str, object]:
        where = {"key": self.key, "participant": self.about.participant, "visit": self.about.visit, "file": self.file}
        values = {"field": self.field, "was": self.was, "source": self.source, "cohort": self.cohort}
        return where | values | {"text": self.sentence, "answer": self.answer, "needs_answer": self.is_open}


class Conflicts:
    def __init__(self, answers: Mapping[str, Side]) -> None:
        self._answers = answers
        self.found: dict[str, Conflict] = {}

    def answer(self, conflict: Conflict) -> Side | None:
        """Lists it, and gives the user's answer so far."""
        answer = self._answers.get(conflict.key) or (None if conflict.can_wait else self._answers.get(ALL))
        self.found[conflict.key] = replace(conflict, answer=answer)
        return answer

    def source_wins(self, conflict: Conflict) -> bool:
        return self.answer(conflict) == "source"
