"""What the usual names of tiers and the usual labels suggest."""

import functools
import re

from tcc_core.names import vocabulary, words

_ROLE = re.compile(
    r"(participant|patient|subject|client|interviewee|respondent|par|pt"
    r"|interviewer|clinician|therapist|doctor|dr|rater|investigator|examiner|experimenter|researcher|assessor|nurse"
    r"|psychiatrist|psychologist|interpreter|inv|int)\d*|(speaker|spk|voice)(\d*|[a-z])"
)
_TIER_OF_NAMES = re.compile(r"speakers?|speakerids?|turns?|diari[sz]ation|who|roles?")
_LEVELS = ("utterance", "word", "syllable", "phoneme", "phone")
"""Of a speaker's tiers, from the coarsest."""
_LEVEL = "|".join(_LEVELS)
_OWNER_AND_LEVEL = re.compile(rf"(?P<owner>.*?[^\W_])(?:[\W_]+|(?<=[a-z\d])(?=[A-Z]))(?P<level>(?i:{_LEVEL}))[sS]?\W*")
_LEVEL_AND_OWNER = re.compile(rf"(?P<level>{_LEVEL})s?[\W_]+(?P<owner>[^\W_].*)", re.IGNORECASE)
_TRANSCRIPTION = re.compile(r"(.*(word|syllable|phoneme|phone)|comment|note|translation)s?")
_MARKER = re.compile(
    r"(topic|theme|marker|mark|code|event|noise|pause|silence|task|section|segment|phase|item|question|emotion|affect"
    r"|gesture|gaze|comment|note|label|annotation|tone|gloss|overlap|cough|laugh|breath|filler|artifact|artefact)s?"
    r"|coding|laughter|prosody|quality|background|music|creak|vad|default|translation|disfluenc(y|ies)"
)
_SILENCE = re.compile(
    r"(silent|silence|sil|pause|(short|long|silent)pause|(background)?noise|nonspeech|nospeech|noenergy|music)\d*"
)
_SILENCE_MARKS = ("sp", "#", "_", "-", "...", "…")
_BRACKETED = re.compile(r"(\s*(\([^()]{0,40}\)|\(\([^()]{0,40}\)\)|\[[^][]{0,40}\]|<[^<>]{0,40}>|\{[^{}]{0,40}\}))+\.?")
_UNCLEAR_SPEECH = re.compile(
    r"unk|spn|inaudible|unintelligible|unclear|indistinct|crosstalk|overlap|xx|redact|scrub|anonym|name|foreign"
    r"|speech|speak|talk|whisper|mumbl|^(u+[hm]+|m+h*m+|hm+|er+m?|yes|yeah|no|ok|okay)$"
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


def says_nothing(text: str) -> bool:
    """Silence, or nothing but a transcriber's short note in brackets. "[inaudible]" is speech."""
    if len(text) > _LONGEST_NAME or is_role(text):
        return False
    if is_silence(text):
        return True
    return bool(_BRACKETED.fullmatch(text)) and len(text.split()) <= 3 and not _UNCLEAR_SPEECH.search(vocabulary(text))
