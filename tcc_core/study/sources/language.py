"""The language measures of each task that has a transcript. Nothing here quotes a word."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version

import pandas as pd

from tcc_core.features.voice.cohorts import MeasuredCohort
from tcc_core.features.words import languages
from tcc_core.features.words.definitions import (
    FEWEST_FOR_A_RATE,
    FEWEST_WORDS,
    LANGUAGE_MEASURES,
    MOST_UNTRANSCRIBED,
    SENTIMENT_WORDS,
    LanguageMeasurement,
)
from tcc_core.features.words.transcripts import GIVEN
from tcc_core.records.recordings import VOWEL
from tcc_core.study.outcomes import Column, Outcome, Place

_ABOUT_WORDS = {
    "words_counted": "How many words the participant said, without fillers.",
    "words_language": "Their language's code. It is empty where that is unsure.",
    "words_origin": "“given” for a transcript that came with the turns, and otherwise the recogniser that made it.",
    "words_untranscribed_s": "Seconds of the participant's speech that have no words.",
    "words_warnings": "Why language measures are empty or unsure.",
}
_METHODS = {
    "words_per_min": "Word rate was taken over the participant's own turns, with their pauses.",
    "lexical_diversity": "Lexical diversity was the moving-average type-token ratio over "
    f"{FEWEST_WORDS} words (Covington and McFall, 2010).",
    "sentiment": "Sentiment was the mean compound score of VADER (Hutto and Gilbert, 2014; vaderSentiment {vader}) "
    f"over stretches of {SENTIMENT_WORDS} words.",
    "fillers_per_100_words": "Fillers were counted in supplied transcripts only.",
    "passage_read_percent": "Reading accuracy was the share of the passage's words found in order in the transcript, "
    "so errors of transcription count against it.",
}


def _cells(found: LanguageMeasurement | None) -> dict[str, object]:
    if found is None:
        return {}
    about = found.words, found.language, found.origin, found.untranscribed_s, " ".join(found.reasons) or None
    return {**found.values, **dict(zip(_ABOUT_WORDS, about, strict=True))}


def _counted(counts: Counter[str]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in counts.most_common())


@dataclass(frozen=True)
class LanguageMeasures:
    measured: MeasuredCohort

    def _table(self, places: Sequence[Place]) -> pd.DataFrame:
        rows = [_cells(self.measured.language.get((*visit.id, task))) for visit, task in places]
        types = dict.fromkeys([*LANGUAGE_MEASURES, "words_untranscribed_s"], "float") | {"words_counted": "Int64"}
        return pd.DataFrame(rows, range(len(rows)), [*LANGUAGE_MEASURES, *_ABOUT_WORDS]).astype(types)

    def outcomes(self) -> list[Outcome]:
        cohort, outcomes = self.measured.cohort, []
        for task in cohort.tasks if self.measured.language else ():
            table = self._table([(visit, task) for visit in cohort.visits])
            ending = f", {task}" if task and len(cohort.tasks) > 1 else ""
            outcomes += [
                Outcome("language", name, task or None, measure.title + ending, measure.unit, table[name])
                for name, measure in LANGUAGE_MEASURES.items()
                if table[name].notna().any()
            ]
        return outcomes

    def columns(self, places: Sequence[Place]) -> dict[str, Column]:
        """There are none without any transcript. The user's own columns had their names first."""
        if not self.measured.language:
            return {}
        table, own = self._table(places), self.measured.cohort.own_columns
        about = {name: (each.unit, f"{each.title}. {each.description}") for name, each in LANGUAGE_MEASURES.items()}
        about |= {name: ("", meaning) for name, meaning in _ABOUT_WORDS.items()}
        return {f"{name}_tcc" if name in own else name: Column(table[name], *about[name]) for name in about}

    def warnings(self) -> list[str]:
        if not (found := list(self.measured.language.values())):
            return []
        spoken = sum(task != VOWEL for visit in self.measured.cohort.visits for task in visit.tasks)
        reasons = Counter(reason for each in found for reason in each.reasons)
        warnings = [
            f"Language measures, in {count} of {len(found)} transcripts: {reason}" for reason, count in reasons.items()
        ]
        if lacking := spoken - len(found) - sum(task != VOWEL for *_, task in self.measured.overwritten):
            warnings.append(f"{lacking} of {spoken} recordings of speech have no transcript, and no language measures.")
        used = [each for each in found if each.values]
        if len(origins := Counter(each.origin for each in used)) > 1:
            warnings.append(
                f"The transcripts were made in different ways: {_counted(origins)}. A recogniser drops repeats and "
                "false starts, so part of any difference in a language measure may be due to that."
            )
        if len(tongues := Counter(languages.title(each.language) for each in used if each.language)) > 1:
            warnings.append(f"Language measures differ between languages, and the cohort has {_counted(tongues)}.")
        return warnings

    def methods(self) -> list[str]:
        found = [each for each in self.measured.language.values() if each.values]
        if not found:
            return []
        sentences = [
            f"Transcripts were supplied for {count} of the recordings."
            if origin == GIVEN
            else f"Detected speech was transcribed with {origin}, one speaker at a time, in {count} of the recordings."
            for origin, count in Counter(each.origin for each in found).items()
        ]
        if corrected := sum(each.is_corrected for each in found):
            sentences.append(f"The investigators corrected words in {corrected} of the transcripts.")
        names = {name for each in found for name in each.values}
        return [
            *sentences,
            "Language measures were taken from the participant's words, without fillers.",
            *(text.format(vader=version("vaderSentiment")) for name, text in _METHODS.items() if name in names),
            f"They were treated as missing where over {MOST_UNTRANSCRIBED:.0%} of the speech had no words, or there "
            f"were under {FEWEST_WORDS} words ({FEWEST_FOR_A_RATE} for a rate).",
        ]
