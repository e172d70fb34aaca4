"""Which of a file's tiers or labels are people speaking.

Speakers take turns, and markers lie over what is said. A name only suggests which of the two a tier is.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from tcc_core import spans
from tcc_core.names import name_key, vocabulary
from tcc_core.records.recordings import REMOVED
from tcc_core.turns import labels
from tcc_core.turns.lines import Line, Reading
from tcc_core.turns.remarks import Remarks

Spans = list[tuple[float, float]]
Verdict = Literal["speaker", "assumed", "annotation", "open"]
MOST_SPEAKERS = 12
_USUAL_TURN_S = 1
"""Stretches that are shorter on average may be coughs or clicks."""
_SAME_S = 0.02
"""Boundaries that were set by hand and differ by less are the same."""


@dataclass(frozen=True)
class Tier:
    """The lines under one name: a speaker's, a tier's or a label's."""

    name: str
    lines: list[Line]
    person: str = ""
    """Whom the file says that it is about."""
    is_dependent: bool = False

    @cached_property
    def times(self) -> Spans:
        return spans.merge((line.start_s, line.end_s) for line in self.lines)

    @cached_property
    def texts(self) -> set[str]:
        return {line.text for line in self.lines}

    @cached_property
    def owner(self) -> str:
        """Ann, for an aligner's "Ann - words"."""
        return labels.owner_and_level(self.name)[0]

    @property
    def level(self) -> int:
        return labels.owner_and_level(self.name)[1]

    @cached_property
    def has_sentences(self) -> bool:
        return any(map(_is_sentence, self.texts))

    @cached_property
    def is_transcript(self) -> bool:
        """Most of its labels read as what someone said. Among codes, one may be as long as a sentence."""
        said = sum(_is_sentence(line.text) or labels.sounds_spoken(line.text) for line in self.lines)
        return said > len(self.lines) / 2

    def seconds_within(self, others: Spans) -> float:
        return spans.length(spans.intersect(self.times, others))

    def share_within(self, others: Spans) -> float:
        return self.seconds_within(others) / spans.length(self.times) if self.times else 1.0


def _is_sentence(text: str) -> bool:
    return sum(word[0].isalpha() for word in text.split()) > 2


def _times_of(tiers: Iterable[Tier]) -> Spans:
    return spans.merge(span for tier in tiers for span in tier.times)


def group(lines: Iterable[Line], reading: Reading | None = None) -> list[Tier]:
    """With each name spelled in one way."""
    by_key: dict[str, list[Line]] = defaultdict(list)
    for line in lines:
        by_key[line.speaker if line.speaker == REMOVED else name_key(line.speaker)].append(line)
    tiers = [Tier(own[-1].speaker, own) for own in by_key.values()]
    if reading is None:
        return tiers
    return [
        Tier(tier.name, tier.lines, reading.tier_owners.get(tier.name, ""), tier.name in reading.dependent_tiers)
        for tier in tiers
    ]


def names_on(tier: Tier) -> set[str]:
    """Its labels, if they are few enough to be speakers' names."""
    names = {text for text in tier.texts if text and text != REMOVED and not labels.says_nothing(text)}
    return names if len(names) <= MOST_SPEAKERS or labels.holds_names(tier.name) else set()


def has_roles_as_labels(tier: Tier, is_alone: bool) -> bool:
    is_a_speakers_own = not is_alone and labels.is_role(tier.name)
    return bool(names := names_on(tier)) and all(map(labels.is_role, names)) and not is_a_speakers_own


def _are_lettered(first: Tier, second: Tier) -> bool:
    """Such as A and B, or S1 and S2."""
    return all(re.fullmatch(r"[A-Z]\d*\W?", tier.owner) for tier in (first, second))


def _is_labelled_as_speech(tier: Tier, participant: Tier) -> bool:
    """With what was said, or as the participant's turns are. Anything else may be codes."""
    if tier.has_sentences or tier.level or tier.texts <= {"", tier.name, *participant.texts}:
        return True
    are_numbered = all(text.isdigit() for text in tier.texts | participant.texts)
    return are_numbered or any(map(labels.sounds_spoken, tier.texts))


def _is_named_as_a_person(tier: Tier, participant: Tier) -> bool:
    return labels.is_role(tier.owner) or _are_lettered(tier, participant)


def _verdict_by_labels(tier: Tier, participant: Tier, share_alone: float, is_only_other: bool) -> Verdict:
    """For a tier that takes turns, under a name that says nothing. A speaker's is labelled as the participant's is."""
    if is_only_other:
        is_long = spans.length(tier.times) / len(tier.lines) > 2 * _USUAL_TURN_S
        is_alike = _is_labelled_as_speech(tier, participant) or (is_long and not participant.has_sentences)
        return "assumed" if is_alike else "open"
    if spans.length(tier.times) / len(tier.lines) < _USUAL_TURN_S:
        return "open"
    if tier.texts == {""}:  # a bare label
        return "assumed" if len(tier.lines) > 1 and share_alone > 0.99 else "open"
    is_alike = tier.texts <= participant.texts or (tier.is_transcript and participant.has_sentences)
    return "assumed" if is_alike and share_alone > 0.75 else "open"


def _may_hold_codes(tier: Tier, participant: Tier, share_alone: float, has_rival: bool, is_only_other: bool) -> bool:
    """For a tier that is named as a person. A rater's may hold ratings, and T1 may be a task."""
    is_speech = _is_labelled_as_speech(tier, participant)
    if not is_only_other and (labels.may_rate(tier.name) or not labels.is_role(tier.owner)):
        is_brief = spans.length(tier.times) / len(tier.lines) < _USUAL_TURN_S and tier.level < 2
        if is_brief or not is_speech or (tier.has_sentences and not tier.is_transcript):
            return True
    if tier.seconds_within(participant.times) <= _SAME_S:
        return labels.may_rate(tier.name) and participant.has_sentences and all(map(str.isdigit, tier.texts))
    covers_participant = participant.share_within(tier.times) > 0.5
    never_has_floor = share_alone < 0.1 and (has_rival or labels.may_rate(tier.name))
    return covers_participant or never_has_floor or (share_alone < 0.5 and not is_speech)


def _verdict(tier: Tier, participant: Tier, speakers: list[Tier], is_only_other: bool) -> Verdict:
    """`speakers` are the others that have been found so far."""
    others = _times_of(speakers)
    overlaps = tier.seconds_within(participant.times) > _SAME_S
    covers_participant = participant.share_within(tier.times) > 0.5
    share_alone = 1 - tier.share_within(spans.merge(participant.times + others))
    is_speech = _is_labelled_as_speech(tier, participant)
    if is_only_other and _are_lettered(tier, participant) and tier.texts == participant.texts:
        return "speaker"
    if _is_named_as_a_person(tier, participant):
        return "open" if _may_hold_codes(tier, participant, share_alone, bool(speakers), is_only_other) else "speaker"
    if spans.length(tier.times) - tier.seconds_within(others) <= _SAME_S and speakers:
        return "annotation"  # it lies within other speakers' turns, and cannot change the result
    if tier.person and tier.person == participant.person and speakers and tier.share_within(participant.times) > 0.9:
        return "annotation"
    if tier.level > participant.level and share_alone < 0.1 and (speakers or not tier.has_sentences):
        return "annotation"  # the words or phones of what the speakers say
    if vocabulary(tier.name) == "default":  # ELAN's first tier, which may have been used for anyone
        may_speak = share_alone > 0.1 and (overlaps or not speakers)
        return "open" if may_speak or (tier.has_sentences and not speakers and not covers_participant) else "annotation"
    if labels.suggests_markers(tier.name):
        return "open" if overlaps or not speakers else "annotation"
    if covers_participant or share_alone < 0.5:
        return "open"
    is_another_persons = tier.person and participant.person and tier.person != participant.person
    is_first_of_theirs = all(tier.person != each.person for each in speakers)
    if (is_another_persons and is_first_of_theirs) or (is_only_other and not overlaps and is_speech):
        return "speaker"
    return _verdict_by_labels(tier, participant, share_alone, is_only_other)


class Sorted(NamedTuple):
    speakers: list[Tier]
    """Beside the participant."""
    open: list[Tier]
    """Those about which the user has to be asked."""


def _candidates(participant: Tier, tiers: list[Tier]) -> list[Tier]:
    """Without those that only annotate: dependent tiers, and all but the coarsest of each speaker's tiers."""
    owners = {name_key(participant.owner)}
    candidates = []
    for tier in sorted(tiers, key=lambda tier: tier.level):
        only_annotates = labels.is_transcription(tier.name) or (tier.is_dependent and not participant.is_dependent)
        if name_key(tier.owner) not in owners and not only_annotates:
            owners.add(name_key(tier.owner))
            candidates.append(tier)
    return candidates


def _fills_the_gaps(tier: Tier, participant: Tier) -> bool:
    is_apart = not tier.is_dependent and labels.is_transcription(tier.name)
    return is_apart and tier.has_sentences and tier.share_within(participant.times) < 0.9


def sort(participant: Tier, tiers: list[Tier], noun: str, remarks: Remarks) -> Sorted:
    """`tiers` are all but the participant's. `noun` is what the user knows them as."""
    found, candidates = Sorted([], []), _candidates(participant, tiers)
    if len(candidates) > 4 * MOST_SPEAKERS:  # labels that are sentences, or one for each event
        found.open.extend(tier for tier in candidates if not labels.is_role(tier.owner))
        found.speakers.extend(tier for tier in candidates if labels.is_role(tier.owner))
        return found
    # The likeliest speakers come first, since each tier is compared with those before it.
    candidates.sort(
        key=lambda tier: (
            not _is_named_as_a_person(tier, participant),
            labels.suggests_markers(tier.name),
            round(tier.share_within(participant.times), 1),
            -spans.length(tier.times),
        )
    )
    for tier in candidates:
        verdict = _verdict(tier, participant, found.speakers, is_only_other=len(candidates) == 1)
        if verdict == "open":
            found.open.append(tier)
        elif verdict != "annotation":
            found.speakers.append(tier)
        if verdict == "assumed":
            remarks.add_each(f"{noun}(s) take turns with the participant, and were taken for speakers", [tier.name])
    if not found.speakers:  # a name alone does not rule out the only other voice
        found.open.extend(tier for tier in tiers if tier not in candidates and _fills_the_gaps(tier, participant))
    return found
