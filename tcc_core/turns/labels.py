"""What the usual names of tiers and the usual labels suggest."""

import functools
import re

from tcc_core.names import vocabulary, words

_ROLE = re.compile(
    r"(participant|patient|subject|client|interviewee|respondent|par|pt"
    r"|interviewer|clinician|therapist|doctor|dr|rater|investigator|examiner|experimenter|researcher|assessor|nurse"
    r"|psychiatrist|psychologist|interpreter|inv|int)\d*|(speaker|spk)\d*|(speaker|spk|voice)(\d+|[a-z])"
)
_TIER_OF_NAMES = re.compile(r"speakers?|speakerids?|turns?|diari[sz]ation|who|roles?")
_LEVELS = ("utterance", "word", "syllable", "phoneme", "phone")
"""Of a speaker's tiers, from the coarsest."""
_LEVEL = "|".join(_LEVELS)
_OWNER_AND_LEVEL = re.compile(rf"(?P<owner>.*?[^\W_])(?:[\W_]+|(?<=[a-z\d])(?=[A-Z]))(?P<level>(?i:{_LEVEL}))[sS]?\W*")
_LEVEL_AND_OWNER = re.compile(rf"(?P<level>{_LEVEL})s?[\W_]+(?P<owner>[^\W_].*)", re.IGNORECASE)
_TRANSCRIPTION = re.compile(r"((key)?word|syllable|phoneme|phone|comment|note|translation)s?")
_MARKER = re.compile(
    r"(topic|theme|marker|mark|code|event|noise|pause|silence|task|section|segment|phase|item|question|emotion|affect"
    r"|gesture|gaze|comment|note|label|annotation|tone|gloss|overlap|cough|laugh|breath|filler|artifact|artefact)s?"
    r"|coding|laughter|prosody|quality|background|music|creak|vad|default|translation|disfluenc(y|ies)"
    r"|latenc(y|ies)|ratings?|scores?|nods?|smiles?|posture"
)
_SILENCE = re.compile(
    r"(silent|silence|sil|pause|(short|long|silent)pause|(background)?noise|nonspeech|nospeech|noenergy|music)\d*"
)
_SILENCE_MARKS = ("sp", "#", "_", "-", "...", "…")
_BRACKETED = re.compile(r"(\s*(\([^()]*\)|\(\([^()]*\)\)|\[[^][]*\]|<[^<>]*>|\{[^{}]*\}|\*[^*]+\*))+\.?")
_UNCLEAR_SPEECH = re.compile(
    r"unk|spn|inaudible|unintelligible|unclear|indistinct|crosstalk|overlap|xx|redact|scrub|anonym|name|foreign"
    r"|speech|speak|talk|whisper|mumbl|^(u+[hm]+|m+h*m+|hm+|er+m?|yes|yeah|no|ok|okay)$"
)
_NO_SPEECH = re.compile(
    r"(pause|silence|noise|cough|laugh|sigh|sniff|sob|breath|yawn|inhale|exhale)(s|ing)?"
    r"|silent|sil|laughter|sobbing|cry|cries|crying|sneez(e|es|ing)|throat"
)
_QUALIFIER = re.compile(r"\d+|m?s|secs?|seconds?|(very|long|short|brief|unfilled|empty|deep|loud|clears?|while|and)")
_NEGATION = {"no", "not", "non", "without", "nobody"}
_OTHER_PERSON = re.compile(
    r"interviewer|clinician|therapist|doctor|rater|investigator|examiner|experimenter|researcher|assessor|nurse"
    r"|psychiatrist|psychologist|interpreter|other|another|someone"
)
_SPEAKING = re.compile(r"speech|(speak|talk|ask)(s|ing)?|speaker|person|voice|else|question")
_CONVERSATION = re.compile(
    r"u+[hm]+|m+h*m+|hm+|huh|er+m?|[ao]h|aha|yes|yeah|yep|no|ok|okay|right|sure|well|so|i|you|your|we|me|my"
    r"|how|what|why|when|where|who|hi|hello|bye|thanks|please|sorry|really|ja|nein|oui|s[ií]"
)
_LONGEST_NAME = 200


@functools.lru_cache(2**12)
def is_role(name: str) -> bool:
    """Such as "Interviewer" or "SPEAKER_01"."""
    return bool(_ROLE.fullmatch(vocabulary(name)))


def holds_names(tier: str) -> bool:
    return bool(_TIER_OF_NAMES.fullmatch(vocabulary(tier)))


def is_transcription(tier: str) -> bool:
    """Words, phones or comments, of nobody in particular."""
    return bool(_TRANSCRIPTION.fullmatch(vocabulary(tier))) and owner_and_level(tier)[1] == 0


def is_marker(name: str) -> bool:
    return bool(_MARKER.fullmatch(vocabulary(name)))


def may_rate(tier: str) -> bool:
    """A rater's tier holds ratings as often as speech."""
    return not {"rater", "assessor"}.isdisjoint(words(tier))


def suggests_markers(tier: str) -> bool:
    return any(_MARKER.fullmatch(word) for word in words(tier))


def owner_and_level(tier: str) -> tuple[str, int]:
    """Whose tier an aligner's "Ann - words" is, and how fine it is. Any other tier is its own, at level 0."""
    name = tier[:_LONGEST_NAME]
    if found := _OWNER_AND_LEVEL.fullmatch(name) or _LEVEL_AND_OWNER.fullmatch(name):
        return found["owner"].strip(), 1 + _LEVELS.index(found["level"].lower())
    return tier, 0


@functools.lru_cache(2**12)
def is_silence(label: str) -> bool:
    """Silence or noise by name. In capitals, SP may be someone's initials."""
    return label in _SILENCE_MARKS or bool(_SILENCE.fullmatch(vocabulary(label)))


def sounds_spoken(text: str) -> bool:
    """It ends as a sentence does, or has one of conversation's small words. A code does neither."""
    return bool(re.search(r"[^\W\d][.?!…。？]+$", text)) or any(map(_CONVERSATION.fullmatch, words(text)))


def is_note(text: str) -> bool:
    """All of it is in brackets."""
    return len(text) <= _LONGEST_NAME and bool(_BRACKETED.fullmatch(text))


def is_unclear_speech(text: str) -> bool:
    """Such as "[inaudible]"."""
    return is_note(text) and bool(_UNCLEAR_SPEECH.search(vocabulary(text)))


def describes_no_speech(text: str) -> bool:
    """Such as "pause 2s", "cough" or "not speaking". With a full stop, "Coughing." is an answer."""
    rest = [word for word in words(text) if not _QUALIFIER.fullmatch(word)]
    if len(rest) == 2 and rest[0] in _NEGATION:
        return bool(_SPEAKING.fullmatch(rest[1])) or rest[1] in ("answer", "response")
    return bool(rest) and all(map(_NO_SPEECH.fullmatch, rest)) and not text.endswith((".", "?", "!"))


def names_someone_else(text: str, tier: str) -> bool:
    """Such as "[interviewer speaking]", on a tier that is not the interviewer's."""
    named = [word for word in words(text) if _OTHER_PERSON.fullmatch(word) and word not in words(tier)]
    rest = [word for word in words(text) if word not in named]
    if is_note(text):
        return bool(named) and not any(map(_CONVERSATION.fullmatch, rest))
    return bool(named) and all(map(_SPEAKING.fullmatch, rest)) and (bool(rest) or named == ["interviewer"])


def says_nothing(text: str) -> bool:
    """Silence, a sound, or nothing but a transcriber's note in brackets. "[inaudible]" is speech."""
    if len(text) > _LONGEST_NAME or is_role(text):
        return False
    if is_silence(text) or describes_no_speech(text):
        return True
    if not is_note(text) or is_unclear_speech(text):
        return False
    # Brackets also go round words that overlap or were hard to hear.
    return len(text.split()) <= 3 or not any(map(_CONVERSATION.fullmatch, set(words(text)) - _NEGATION))
