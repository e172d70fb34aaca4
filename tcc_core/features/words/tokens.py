"""From a line of a transcript to the words that are counted, whoever typed it and however."""

import functools
import re
import unicodedata
from collections.abc import Iterable

from tcc_core.turns import labels

_UNSPACED = r"[\u0e00-\u0eff\u0f00-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]"
"""Thai, Lao, Tibetan, Burmese, Khmer, Chinese and Japanese put no spaces between words."""
_NOTE = re.compile(r"\(\([^()]*\)\)|\[[^][]*\]|<[^<>]*>|\{[^{}]*\}|\*[^*]+\*|\([^()]*\)")
_TIME_MARK = re.compile(r"\d+:\d\d:\d\d([-.,]\d+)?")
_UNCLEAR = re.compile(r"x{2,}|yyy|www|unk")
_FILLER = re.compile(r"u+h+|u+h*m+|e+r+m*|e+h+m*|ä+h+m*|ö+h+m*|eu+h+|a+h+|h+m+|m{2,}|m+-?h+m+|uh-?huh")
_REAL_WORDS = {
    "er": {"de", "nl", "da", "no", "nn", "is", "fo", "tr"},
    "um": {"de", "pt", "is", "fo", "lb"},
    "err": {"en"},
}
"""Fillers in one language, and words in these."""


def joined(texts: Iterable[str]) -> str:
    return re.sub(rf"(?<={_UNSPACED}) (?={_UNSPACED})", "", " ".join(texts))


def words_in_brackets(text: str) -> int:
    """Those that may have been said. Brackets hold notes, and also words that overlap or were hard to hear."""
    notes = [note for note in _NOTE.findall(text) if note[0] in "[(" and not note.startswith("((")]
    doubtful = [note for note in notes if not (labels.describes_no_speech(note) or labels.is_unclear_speech(note))]
    return sum(count for note in doubtful if (count := len(note.split())) > 1)


@functools.cache
def _is_in_a_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN" or character in "'-_.,"


def tokens(text: str) -> list[str]:
    """In small letters, without punctuation, whatever stands in brackets, and words that could not be made out."""
    text = unicodedata.normalize("NFC", _TIME_MARK.sub(" ", _NOTE.sub(" ", text))).lower()
    text = re.sub("[’‘ʼ´`]", "'", text)
    text = re.sub(r"(?<=[^\W\d]):+(?=[^\W\d])", "", text)  # a drawn-out sound, as in ye:::s
    text = text.translate({ord(each): " " for each in set(text) if not _is_in_a_word(each)})
    text = re.sub(rf"--+|(?<!\d)[.,]|[.,](?!\d)|(?={_UNSPACED})|(?<={_UNSPACED})", " ", text)
    found = (part.strip("'-_") for part in text.split())
    return [token for token in found if token and not _UNCLEAR.fullmatch(token)]


def is_filler(token: str, language: str | None) -> bool:
    return bool(_FILLER.fullmatch(token)) and language not in _REAL_WORDS.get(token, ())


def is_unspaced(counted: list[str]) -> bool:
    """Whether most of these tokens are single characters of a script without spaces, and so no words."""
    return len(re.findall(_UNSPACED, "".join(counted))) > len(counted) / 2
