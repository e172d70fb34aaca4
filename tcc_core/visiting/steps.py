"""The steps of a visit, and which of them a participant is at. That follows from what is stored, and nothing else."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from tcc_core import workspace
from tcc_core.records.cohorts import Cohort
from tcc_core.records.protocols import FormItem, Protocol, Questionnaire, Task
from tcc_core.records.sittings import Sitting
from tcc_core.records.visits import Visit


@dataclass(frozen=True)
class Screen:
    """A step that records and scores nothing, or where a visit rests."""

    kind: Literal["consent", "check", "support", "declined", "stopped", "finished"]

    @property
    def key(self) -> str:
        return self.kind


@dataclass(frozen=True)
class Speaking:
    task: Task
    kind = "task"

    @property
    def key(self) -> str:
        return f"task {self.task.name}"


@dataclass(frozen=True)
class Asking:
    form: Questionnaire
    number: int
    kind = "item"

    @property
    def key(self) -> str:
        return f"{self.form.name} item {self.number}"

    @property
    def item(self) -> FormItem:
        return self.form.items[self.number - 1]


Step = Screen | Speaking | Asking
CONSENT, CHECK = Screen("consent"), Screen("check")


def items_of(form: Questionnaire) -> list[Asking]:
    return [Asking(form, number) for number in range(1, len(form.items) + 1)]


@dataclass(frozen=True)
class Course:
    """One sitting's way through the protocol."""

    cohort: Cohort
    protocol: Protocol
    sitting: Sitting

    @cached_property
    def visit(self) -> Visit | None:
        if self.sitting.number:
            return self.cohort.by_number()[self.sitting.number]
        return next((visit for visit in self.cohort.visits if visit.id == self.sitting.place), None)

    def _has_total_from_elsewhere(self, form: Questionnaire) -> bool:
        is_begun = any(step.key in self.sitting.answers for step in items_of(form))
        return self.visit is not None and form.name in self.visit.scores and not is_begun

    @cached_property
    def work(self) -> list[Speaking | Asking]:
        """The tasks, and then the items. Speech comes first, since the questions may change the mood."""
        forms = [form for form in self.protocol.questionnaires if not self._has_total_from_elsewhere(form)]
        return [*map(Speaking, self.protocol.tasks), *(step for form in forms for step in items_of(form))]

    def is_done(self, step: Speaking | Asking) -> bool:
        """A task is open again if its recording has been excluded, moved or removed."""
        if isinstance(step, Speaking):
            return self.visit is not None and step.task.name in self.visit.tasks
        return step.key in self.sitting.answers

    @cached_property
    def open_work(self) -> list[Speaking | Asking]:
        return [step for step in self.work if not (self.is_done(step) or step.key in self.sitting.skipped)]

    @cached_property
    def step(self) -> Step:
        sitting = self.sitting
        if sitting.is_support_due:
            return Screen("support")
        if sitting.is_stopped:
            return Screen("declined" if sitting.has_declined else "stopped")
        if not sitting.has_agreed_to(self.protocol.consent_version):
            return CONSENT
        step = next((step for step in self.work if step.key == sitting.gone_back_to), None)
        step = step or next(iter(self.open_work), None)
        if isinstance(step, Speaking) and not (sitting.check or CHECK.key in sitting.skipped):
            return CHECK
        return step or Screen("finished")

    @property
    def mark(self) -> str:
        """Names the step as it is worded. What is sent from a screen with another mark is not acted on."""
        return workspace.digest(repr(self.step), self.protocol.consent_version, self.protocol.consent)

    @property
    def place(self) -> int:
        """How much of the `work` lies before the step."""
        if isinstance(self.step, Speaking | Asking):
            return self.work.index(self.step)
        return len(self.work) - len(self.open_work)

    @property
    def previous(self) -> Speaking | Asking | None:
        """What “Back” leads to. A take that was accepted stands."""
        if self.step.kind not in ("task", "item", "finished") or not self.place:
            return None
        before = self.work[self.place - 1]
        stands = self.is_done(before) if isinstance(before, Speaking) else before.key in self.sitting.sealed
        return None if stands else before
