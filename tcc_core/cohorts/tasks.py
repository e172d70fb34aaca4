"""The usual words for speech tasks."""

from tcc_core.names import vocabulary
from tcc_core.records.recordings import VOWEL

TASK_WORDS = {
    **dict.fromkeys(["read", "reading", "readingtask", "passage"], "reading"),
    **dict.fromkeys(["free", "freespeech", "spontaneous", "spontaneousspeech", "monologue"], "free speech"),
    **dict.fromkeys(["interview", "interviews"], "interview"),
    **dict.fromkeys(["vowel", "vowels", "vowela", "sustainedvowel", "sustaineda", "phonation", "aaa", "aah"], VOWEL),
}


def task_name(text: str) -> str:
    """A usual task in its one spelling, or else the user's own word."""
    key = vocabulary(text)
    return TASK_WORDS.get(key, VOWEL if VOWEL in key else " ".join(text.casefold().split()))
