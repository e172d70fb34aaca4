"""From the transcripts of one task to its language measures. One that rests on too little is left empty."""

import functools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from statistics import fmean
from typing import Any

from tcc_core import spans
from tcc_core.features.words import languages, passages
from tcc_core.features.words.answers import answers, talking_s
from tcc_core.features.words.definitions import (
    FEWEST_ANSWERS,
    FEWEST_FOR_A_RATE,
    FEWEST_WORDS,
    FILLERS,
    FIRST_PERSON,
    LANGUAGE_MEASURES,
    MOST_UNTRANSCRIBED,
    NEGATIONS,
    PASSAGE_READ,
    SENTIMENT_WORDS,
    WRONG_PASSAGE,
    LanguageMeasurement,
)
from tcc_core.features.words.tokens import is_filler, is_unspaced, words_in_brackets
from tcc_core.features.words.transcripts import GIVEN, Line, Transcript, transcripts_of
from tcc_core.records.recordings import INTERVIEW, READING, AudioFile

NOT_THE_PASSAGE = "The words are not those of the passage, or only a part of them."
_WORDS_PER_S = (0.7, 7.0)
"""Of speech without its long pauses. Nobody is slower or faster."""
_FEWEST_FILLERS = 0.3
"""Per 100 words. A transcript with fewer was tidied by its typist or by a recogniser."""
_NO_FILLERS = "The transcripts have next to no fillers, so they seem to leave them out, and none are counted."
_NO_RATE = "The turns name nobody else, so a gap could be a pause or a question, and there is no word rate."
_MOST_IN_BRACKETS = 0.02
_WITHOUT_APOSTROPHE = re.compile(r"^(i(?=m$|ve$)|(?:do|does|did|is|are|was|were|have|has|had|ca|wo|\w+ould|ai)n(?=t$))")


def _as_word(token: str, language: str | None) -> str:
    if is_filler(token, language):
        return ""
    found = _WITHOUT_APOSTROPHE.match(token) if language == "en" else None
    return f"{found[0]}'{token[found.end() :]}" if found else token


def words_of(lines: Iterable[Line], language: str | None) -> list[str]:
    """Without fillers, which only some transcripts have."""
    return [word for line in lines for token in line.tokens if (word := _as_word(token, language))]


def own_words(transcripts: Sequence[Transcript], language: str | None) -> list[str]:
    """The participant's."""
    return words_of((line for each in transcripts for line in each.own), language)


def language_of(transcripts: Sequence[Transcript]) -> str | None:
    """The participant's. It is None where that is unsure, or the recordings differ in it."""
    found = {None if each.recognised.doubt else each.recognised.language for each in transcripts if each.recognised}
    if given := [token for each in transcripts if not each.recognised for line in each.own for token in line.tokens]:
        found.add(languages.of_text(" ".join(given)))
    return found.pop() if len(found) == 1 else None


def diversity(said: Sequence[str]) -> float:
    """The moving-average type-token ratio (Covington and McFall, 2010)."""
    window = Counter(said[:FEWEST_WORDS])
    different = [len(window)]
    for leaving, entering in zip(said, said[FEWEST_WORDS:], strict=False):
        window[entering] += 1
        window[leaving] -= 1
        if not window[leaving]:
            del window[leaving]
        different.append(len(window))
    return fmean(different) / FEWEST_WORDS


@functools.cache
def _vader() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()


def sentiment(said: Sequence[str]) -> float:
    """Over even stretches, since VADER's score grows with a text's length and transcripts differ in sentences."""
    last = len(said) - SENTIMENT_WORDS
    starts = {*range(0, last, SENTIMENT_WORDS // 2), last}
    return fmean(
        _vader().polarity_scores(" ".join(said[at : at + SENTIMENT_WORDS]))["compound"] for at in sorted(starts)
    )


def _percent_among(said: Sequence[str], listed: Collection[str]) -> float:
    """I'm counts as I, and don't as n't."""
    return 100 * fmean(
        token.partition("'")[0] in listed or (token.endswith("n't") and "n't" in listed) for token in said
    )


def _has_other_voices(file: AudioFile) -> bool:
    is_settled = file.turns_in_use or file.needs_no_turns or file.channel or file.track
    return not is_settled and (file.task == INTERVIEW or file.turns is not None)


def fault_of(files: Sequence[AudioFile], transcripts: Sequence[Transcript], language: str | None) -> str | None:
    """Why the participant's words in one task's recordings cannot be relied on."""
    if any(map(_has_other_voices, files)):
        return "Another speaker's words may be mixed in, since there are no turns."
    if len(transcripts) < len(files):
        return "Only some of the task's recordings have a transcript."
    if any(each.recognised and each.recognised.doubt for each in transcripts):
        return "The language is in doubt. State the right one, and transcribe again."
    lines_s = sum(spans.length(spans.merge((line.start_s, line.end_s) for line in each.own)) for each in transcripts)
    if sum(each.untranscribed_s for each in transcripts) > MOST_UNTRANSCRIBED * lines_s:
        return f"Over {MOST_UNTRANSCRIBED:.0%} of the participant's speech has no words."
    said = own_words(transcripts, language)
    speech_s = min(lines_s, sum(file.stats.speech_s if file.stats else lines_s for file in files))
    is_unlikely = not _WORDS_PER_S[0] * speech_s <= len(said) <= _WORDS_PER_S[1] * lines_s
    if is_unlikely and len(said) >= FEWEST_FOR_A_RATE and not is_unspaced(said):
        return "There are too few or too many words for the speech, as if they were a summary or of another recording."
    return None


def _of_own_words(transcripts: Sequence[Transcript], language: str | None) -> tuple[dict[str, float], list[str]]:
    lines = [line for each in transcripts for line in each.own]
    said, values, reasons = words_of(lines, language), {}, []
    lengths = [count for each in transcripts for answer in answers(each) if (count := len(words_of(answer, language)))]
    if len(lengths) >= FEWEST_ANSWERS:
        values["words_per_answer"] = fmean(lengths)
    elif lengths:
        reasons.append(f"There are under {FEWEST_ANSWERS} answers, too few for their length.")
    if len(said) < FEWEST_WORDS:
        return values, [*reasons, f"There are under {FEWEST_WORDS} words, too few for shares, diversity and sentiment."]
    fillers = sum(len(line.tokens) for line in lines) - len(said)
    ways = {
        "first_person_percent": lambda: _percent_among(said, FIRST_PERSON[language or ""]),
        "negation_percent": lambda: _percent_among(said, NEGATIONS[language or ""]),
        "lexical_diversity": lambda: diversity(said),
        "sentiment": lambda: sentiment(said),
    }
    if all(each.origin == GIVEN for each in transcripts):
        ways[FILLERS] = lambda: 100 * fillers / len(said)
    unsupported = []
    for name, way in ways.items():
        measure = LANGUAGE_MEASURES[name]
        if measure.languages and language not in measure.languages:
            unsupported.append(measure.title.lower())
        else:
            values[name] = way()
    if unsupported:
        reasons.append(f"These are not measured in {languages.title(language)}: {', '.join(unsupported)}.")
    return values, reasons


def _measured(
    files: Sequence[AudioFile], transcripts: Sequence[Transcript], language: str | None, passage: str | None
) -> tuple[dict[str, float], list[str]]:
    said = own_words(transcripts, language)
    if fault := fault_of(files, transcripts, language):
        return {}, [fault]
    if len(said) < FEWEST_FOR_A_RATE:
        return {}, [f"There are under {FEWEST_FOR_A_RATE} words."]
    values = {}
    if passage:
        share, is_of_passage = passages.compare(passage, said, language)
        if not is_of_passage and not any(WRONG_PASSAGE in file.review for file in files):
            return {}, [NOT_THE_PASSAGE]
        values[PASSAGE_READ] = 100 * share
    if is_unspaced(said):
        return values, ["Words cannot be counted in a script without spaces between them."]
    is_reading = bool(passage) or files[0].task == READING
    times_s = [talking_s(each, is_reading) for each in transcripts]
    if all(times_s):
        values["words_per_min"] = 60 * len(said) / sum(filter(None, times_s))
    own, reasons = ({}, []) if is_reading else _of_own_words(transcripts, language)
    return values | own, reasons if all(times_s) else [_NO_RATE, *reasons]


def _cautions(transcripts: Sequence[Transcript], count: int) -> list[str]:
    found = []
    if sum(words_in_brackets(line.text) for each in transcripts for line in each.own) > _MOST_IN_BRACKETS * count:
        found.append(
            "Many words stand in brackets, and were left out as notes. If they were said, remove the brackets."
        )
    if any(each.lapsed for each in transcripts):
        found.append("Corrections were made to lines that have changed since, and are not used.")
    return found


def measure(files: Sequence[AudioFile], passage: str | None = None) -> LanguageMeasurement | None:
    """Of one task's recordings, if any has a transcript. Pass the results through `without_absent_fillers`."""
    if not (transcripts := transcripts_of(files)):
        return None
    language = language_of(transcripts)
    values, reasons = _measured(files, transcripts, language, passage)
    count = len(own_words(transcripts, language))
    return LanguageMeasurement(
        values={name: round(value, 4) for name, value in values.items()},
        words=count,
        language=language,
        origin="; ".join(dict.fromkeys(each.origin for each in transcripts)),
        untranscribed_s=sum(each.untranscribed_s for each in transcripts),
        is_corrected=any(each.is_corrected for each in transcripts),
        reasons=reasons + _cautions(transcripts, count),
    )


def without_absent_fillers(found: Sequence[LanguageMeasurement]) -> list[LanguageMeasurement]:
    """One person may use no fillers. If hardly anyone does, they were not written down."""
    counted = [each for each in found if FILLERS in each.values]
    if (
        not counted
        or fmean([each.values[FILLERS] for each in counted], [each.words for each in counted]) >= _FEWEST_FILLERS
    ):
        return list(found)

    def without(each: LanguageMeasurement) -> LanguageMeasurement:
        values = {name: value for name, value in each.values.items() if name != FILLERS}
        return each.but(values=values, reasons=[*each.reasons, _NO_FILLERS])

    return [without(each) if FILLERS in each.values else each for each in found]
