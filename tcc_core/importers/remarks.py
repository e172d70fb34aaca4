"""What an import has to say of its own reading."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tcc_core.errors import Choice, Question


@dataclass
class Remarks:
    notes: dict[str, None] = field(default_factory=dict)
    """In their order, and each once."""
    assumed: list[Question] = field(default_factory=list)
    """Conventions that were followed, since nothing spoke against them. The first choice of each is the one taken."""

    def note(self, text: str) -> None:
        self.notes[text] = None

    def assume(self, sentence: str, option: str, choices: Sequence[Choice] = ()) -> None:
        """The sentence has no full stop, as a question's."""
        question = Question(sentence, option, choices)
        if question.sentence not in self.notes:
            self.note(question.sentence)
            self.assumed.append(question)


def listed(names: Sequence[str], most: int = 8) -> str:
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown
