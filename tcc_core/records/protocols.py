"""What a study asks of a participant at the clinic: its visits, consent, speech tasks and questionnaires."""

from typing import Literal

from tcc_core.records.base import Record
from tcc_core.records.instruments import Instrument

Kind = Literal["reading", "free speech", "vowel", "own"]


class PlannedVisit(Record):
    name: str
    day: int
    days_early: int = 0
    days_late: int = 0


class Task(Record):
    name: str
    kind: Kind
    instruction: str
    text: str = ""
    """The passage, or the prompt."""
    least_s: float
    most_s: float


class Option(Record):
    text: str
    score: float | None
    """As the total takes it, after any reversal. None is no answer, such as “I would rather not say”."""


class FormItem(Record):
    text: str
    options: list[Option]


class Questionnaire(Record):
    instrument: Instrument
    introduction: str = ""
    items: list[FormItem]
    """The instrument's own, and then any further questions of its form, which are not scored."""
    self_harm: list[int] = []
    """The items about that, counted from 1."""

    @property
    def name(self) -> str:
        return self.instrument.name

    def is_scored(self, number: int) -> bool:
        return number <= len(self.instrument.items)

    def tells_of_self_harm(self, number: int, option: Option) -> bool:
        """Any answer to such an item but its mildest."""
        mildest = min(each.score for each in self.items[number - 1].options if each.score is not None)
        return number in self.self_harm and option.score is not None and option.score > mildest


class Protocol(Record):
    visits: list[PlannedVisit]
    """By their days."""
    tasks: list[Task] = []
    questionnaires: list[Questionnaire] = []
    consent: str = ""
    consent_version: str = ""
    support: str = ""
    """What a participant is shown after an answer about self-harm."""
    language: str = "en"
    phrases: dict[str, str] = {}
    """Those of the screens' fixed phrases that the researcher has reworded."""

    @property
    def visit_names(self) -> list[str]:
        return [visit.name for visit in self.visits]

    def problems(self) -> list[str]:
        """Why it cannot be used yet."""
        found = []
        if not self.consent:
            found.append("It has no consent text.")
        if not (self.tasks or self.questionnaires):
            found.append("It has neither a task nor a questionnaire.")
        if not self.support and (names := [each.name for each in self.questionnaires if each.self_harm]):
            found.append(f"The {names[0]} asks about self-harm, and there is no message to show after such an answer.")
        return found
