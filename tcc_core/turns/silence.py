"""Which stretches of a speaker's own tier are not that speaker's speech."""

import dataclasses
import itertools
from collections import Counter

from tcc_core.names import vocabulary, words
from tcc_core.turns import labels
from tcc_core.turns.lines import Line
from tcc_core.turns.remarks import Remarks
from tcc_core.turns.tiers import Tier

SILENCE = "stretch(es) are labelled as silence or noise, and were left out"
_SLOWEST_WORD_S = 1


def _holds_single_words(tier: Tier) -> bool:
    return tier.level > 1 or "word" in tier.name.lower()


def _is_silent(text: str, tier: Tier) -> bool:
    if text == "SP":  # alone on a tier, it is short for speech or is someone's initials
        return not all(other == text or labels.says_nothing(other) for other in tier.texts)
    if text.isalpha() and text.islower() and text not in ("sil", "sp") and _holds_single_words(tier):
        return False  # "noise" and "cough" are words that someone said
    return labels.says_nothing(text)


def without_silence(tier: Tier, remarks: Remarks) -> Tier:
    silent = {text for text in tier.texts if _is_silent(text, tier)}
    lines = [line for line in tier.lines if line.text not in silent]
    if not lines and not any(vocabulary(text) for text in silent):
        return tier  # dots or dashes all along stand for words that were not typed
    remarks.add(SILENCE, len(tier.lines) - len(lines), sorted(silent))
    return dataclasses.replace(tier, lines=lines)


def without_other_voices(tier: Tier, remarks: Remarks) -> tuple[Tier, list[Line]]:
    """The participant's tier, and the stretches on it that a note gives to someone else. Those are no pauses."""
    notes = {text for text in tier.texts if labels.is_note(text) or not _holds_single_words(tier)}
    notes = {text for text in notes if labels.names_someone_else(text, tier.name)}
    theirs = [line for line in tier.lines if line.text in notes]
    remarks.add(
        "stretch(es) of the participant are labelled as someone else's, and were left out", len(theirs), sorted(notes)
    )
    return dataclasses.replace(tier, lines=[line for line in tier.lines if line.text not in notes]), theirs


def _unlike_the_rest(tier: Tier) -> list[Line]:
    """Among sentences, a word or two that last too long to be said. Among repeats of one mark, any other label."""
    lines = [line for line in tier.lines if line.text and not labels.is_unclear_speech(line.text)]
    if not lines or _holds_single_words(tier):
        return []
    if tier.has_sentences:
        short = [line for line in lines if len(words(line.text)) <= 2 and not labels.sounds_spoken(line.text)]
        slow = {line for line in short if line.end_s - line.start_s > _SLOWEST_WORD_S * len(words(line.text))}
        return [line for line in lines if line in slow or labels.is_note(line.text)]
    ((mark, count),) = Counter(line.text for line in lines).most_common(1)
    return [line for line in lines if line.text != mark] if count > 1 and count >= len(lines) / 2 else []


def remark_on_labels(tier: Tier, had_silence: bool, remarks: Remarks) -> None:
    """No list has every word for silence, so labels that may be one are named."""
    has_no_gap = all(first[1] == second[0] for first, second in itertools.pairwise(tier.times))
    if has_no_gap and 1 < len(tier.texts) <= 3 and not tier.has_sentences and not had_silence:
        remarks.add_each("label(s) fill the participant's tier, and all count as speech", sorted(tier.texts))
        return
    odd = _unlike_the_rest(tier)
    remark = "stretch(es) are labelled unlike the participant's other turns, and count as speech"
    remarks.add(remark, len(odd), (line.text for line in odd))
