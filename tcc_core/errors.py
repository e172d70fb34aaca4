"""The one exception that users are meant to see."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class TccError(Exception):
    """A refusal, as one plain sentence that names the thing and the cause.

    Where an option settles it, the sentence has no full stop, and `option` is that option as a command takes it.
    The text of the error then ends with the option. A page names its own control instead. A command that would help
    is given in the same way, since pages never quote one.
    """

    def __init__(self, sentence: str = "", option: str | None = None) -> None:
        super().__init__(f"{sentence} ({option})." if option else sentence)
        self.sentence, self.option = f"{sentence}." if option else sentence, option


class Choice(NamedTuple):
    """One answer to a question."""

    title: str
    options: dict[str, Any]
    """The options that give this answer, by their names in `ImportOptions`."""


class Question(TccError):
    """The input has rival readings, and only the user knows which is right.

    A command ends with it, and names the flag. A page offers the `choices`, of which the first is the proposal.
    """

    def __init__(self, sentence: str = "", option: str | None = None, choices: Sequence[Choice] = ()) -> None:
        super().__init__(sentence, option)
        self.choices = list(choices)


def missing_extra(subject: str, extra: str) -> TccError:
    """`subject` begins the sentence, as "eGeMAPS needs"."""
    return TccError(
        f"{subject} the optional {extra} extra, which the README says how to install",
        f'run pip install ".[{extra}]" in the project folder',
    )


def with_options(assumed: Mapping[str, str]) -> list[str]:
    """Each sentence with the option that would overrule it, as a command prints them."""
    return [f"{sentence.removesuffix('.')} ({option})." for sentence, option in assumed.items()]


class ChangedMeanwhile(TccError):
    """What the user looked at and confirmed no longer holds."""


class NewerFormatError(TccError):
    """A later release wrote the file. It is not damaged, and must be left as it is."""


def describe(error: Exception) -> str:
    """Any failure as a sentence for a user, without a command's options."""
    if isinstance(error, TccError):
        return error.sentence
    if isinstance(error, OSError) and error.strerror:
        where = f" {error.filename}" if error.filename else " a file"
        return f"Could not read or write{where}: {error.strerror}."
    return f"An unexpected fault stopped the work ({type(error).__name__}: {error})."


class Unanswerable(TccError):
    """The request is sound, but the data cannot support an answer."""
