"""Words in files' names that nothing explains. Each is asked about once, and the answer holds for every file."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from tcc_core.cohorts.tasks import TASK_WORDS, task_name
from tcc_core.cohorts.visit_words import find_visit
from tcc_core.errors import TccError
from tcc_core.importers.draft import UnknownWord
from tcc_core.names import vocabulary, words

IGNORE, LEAVE_OUT = "ignore", "leave-out"


class Meaning(NamedTuple):
    kind: Literal["task", "visit", "ignore", "leave-out"]
    name: str = ""


def _meaning(word: str, stated: str, visits: Collection[str]) -> Meaning:
    kind, _, name = (part.strip() for part in stated.partition(":"))
    if vocabulary(stated) in (IGNORE, vocabulary(LEAVE_OUT)):
        return Meaning("ignore" if vocabulary(stated) == IGNORE else "leave-out")
    if kind.casefold() == "task" and name:
        return Meaning("task", task_name(name))
    if kind.casefold() == "visit" and name:
        return Meaning("visit", find_visit(name, visits) or name)
    if visit := find_visit(stated, visits):
        return Meaning("visit", visit)
    if vocabulary(stated) in TASK_WORDS:
        return Meaning("task", task_name(stated))
    raise TccError(
        f"“{stated}” is neither a visit of the table nor a usual task: say what “{word}” means",
        option=f'--word "{word}=task:{stated}" or "{word}=visit:{stated}"',
    )


def meanings(stated: Mapping[str, str], visits: Collection[str]) -> dict[str, Meaning]:
    """By the word or phrase, without its spaces. An empty meaning takes an earlier one back."""
    return {"".join(words(word)): _meaning(word, text, visits) for word, text in stated.items() if text.strip()}


def _phrases(path: str, unexplained: Sequence[str]) -> list[str]:
    """What is written as one word is one, and a number goes with the word before it. A date is no word."""
    phrases: list[str] = []
    for word in (word.removeprefix("#") for word in unexplained if word.lstrip("#")[:1] not in ("", "@")):
        if phrases and ((word.isdigit() and phrases[-1].isalpha()) or phrases[-1] + word in path.casefold()):
            phrases[-1] += word
        else:
            phrases.append(word)
    return phrases


def unknown_words(unexplained: Mapping[str, Sequence[str]], counted: Collection[str]) -> list[UnknownWord]:
    """From each file's unexplained words. Words that only ever stand together are one phrase. The commonest first."""
    files = defaultdict(list)
    following: dict[str, str] = {}
    for path, own in unexplained.items():
        phrases = _phrases(path, own)
        following |= dict(itertools.pairwise(phrases))
        for phrase in dict.fromkeys(phrases):
            files[phrase].append(path)
    joined = {first: second for first, second in following.items() if first != second and files[first] == files[second]}
    found = []
    for phrase in (phrase for phrase in files if phrase not in joined.values()):
        whole = [phrase]
        while whole[-1] in joined and joined[whole[-1]] not in whole:
            whole.append(joined[whole[-1]])
        is_together = all("".join(whole) in "".join(words(path)) for path in files[phrase])
        for text in [" ".join(whole)] if is_together else whole:
            found.append(UnknownWord(text, files[phrase], is_before_a_number=text in counted))
    return sorted(found, key=lambda each: -len(each.files))
