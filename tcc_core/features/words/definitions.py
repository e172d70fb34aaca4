"""What each language measure is called and means, and the languages that it supports."""

from dataclasses import dataclass

from tcc_core.features.measure import Measure
from tcc_core.records.base import Record

FEWEST_WORDS = 50
"""For a share of the words, their diversity or their sentiment. It is also the window of the diversity."""
FEWEST_FOR_A_RATE = 20
FEWEST_ANSWERS = 3
MOST_UNTRANSCRIBED = 0.1
SENTIMENT_WORDS = 20
PASSAGE_READ, FILLERS = "passage_read_percent", "fillers_per_100_words"
WRONG_PASSAGE = "wrong_passage"
FIRST_PERSON = {
    "en": {"i", "me", "my", "mine", "myself"},
    "de": {"ich", "mich", "mir", "mein", "meine", "meinem", "meinen", "meiner", "meines", "meins"},
}
NEGATIONS = {
    "en": {"no", "not", "n't", "cannot", "never", "none", "nobody", "nothing", "nowhere", "neither", "nor"},
    "de": {"nein", "nicht", "nichts", "nie", "niemals", "nirgends", "nirgendwo", "weder"}
    | {f"kein{ending}" for ending in ("", "e", "em", "en", "er", "es", "s")}
    | {f"niemand{ending}" for ending in ("", "em", "en")},
}
"""Both are closed classes of the grammar, and so can be listed in full."""


@dataclass(frozen=True)
class LanguageMeasure(Measure):
    languages: tuple[str, ...] = ()
    """Empty for any that is written with spaces between its words."""

    @property
    def description(self) -> str:
        """Its meaning, and its languages."""
        only = " and ".join({"en": "English", "de": "German"}[code] for code in self.languages)
        return f"{self.meaning} Only in {only}." if only else self.meaning


LANGUAGE_MEASURES = {
    measure.name: measure
    for measure in [
        LanguageMeasure(
            "words_per_min",
            "Word rate",
            "words/min",
            0,
            "Words per minute of the person's own turns, pauses included and fillers left out.",
        ),
        LanguageMeasure(
            "words_per_answer",
            "Answer length",
            "words",
            1,
            f"The mean number of words between two turns of another speaker. It needs {FEWEST_ANSWERS} answers.",
        ),
        LanguageMeasure(
            "first_person_percent",
            "First-person words",
            "% of words",
            1,
            "The first-person singular pronouns: I, me, my, mine and myself.",
            languages=tuple(FIRST_PERSON),
        ),
        LanguageMeasure(
            "negation_percent",
            "Negations",
            "% of words",
            1,
            "Such as no, not, never and don't.",
            languages=tuple(NEGATIONS),
        ),
        LanguageMeasure(
            "lexical_diversity",
            "Lexical diversity",
            "0 to 1",
            2,
            f"The share of different words among any {FEWEST_WORDS} in a row (MATTR). It does not depend on length.",
        ),
        LanguageMeasure(
            "sentiment",
            "Sentiment",
            "−1 to 1",
            2,
            f"How positive the words are, by the VADER lexicon, averaged over stretches of {SENTIMENT_WORDS} words.",
            languages=("en",),
        ),
        LanguageMeasure(
            FILLERS,
            "Fillers",
            "per 100 words",
            1,
            "Such as um and uh. They are counted only in given transcripts that write them down.",
            languages=("en", "de"),
        ),
        LanguageMeasure(
            PASSAGE_READ,
            "Passage read rightly",
            "%",
            0,
            "The share of the passage's words that the transcript has, in their order.",
        ),
    ]
}


class LanguageMeasurement(Record):
    """Of one task at one visit, or of one recording. It quotes no word."""

    values: dict[str, float] = {}
    """Those that could be measured."""
    words: int
    language: str | None
    origin: str
    """“given”, or the recogniser's name."""
    untranscribed_s: float
    is_corrected: bool = False
    reasons: list[str] = []
    """Why others are left empty, and cautions about these. They are the same for all recordings with the same cause."""
