"""CLAN's CHAT transcripts, in which a bullet gives the times of the words before it."""

import re

from tcc_core.records.recordings import REMOVED
from tcc_core.turns.lines import Line, Reading, untimed

_UTTERANCE = re.compile(r"^\*(?P<speaker>[^:\s]+):(?P<text>.*(?:\n(?![*%@]).*)*+)", re.MULTILINE)
"""It goes on until a line starts another utterance, a dependent tier or a header."""
_BULLET = re.compile(r'[\x15•·](?:%\w+:"[^"\n]*"_)?(?P<start_ms>\d+)_(?P<end_ms>\d+)-?[\x15•·]')
_NO_WORDS = re.compile(r"(?:0|&=\S+|\[[^\]]*\]|\([\d.:]+\)|[\s.!?])++")
"""0 is an action without speech, &=laughs a sound, and (..) a pause."""
_CODES = re.compile(r"\[[^\]]*\]|\([\d.:]+\)|(?<!\S)(?:&[=+*]|0|\+)\S*|@\S+|&-?|[<>():^⌈⌉⌊⌋↑↓→↗↘‡„]")
"""All that is not a spoken word, such as &+fr for a fragment, 0is for a word that was left out, and a filler's &-."""


def _said(written: str) -> str:
    return re.sub(r"\s+(?=[.?!,])", "", _CODES.sub("", written).replace("+", " "))


def read(name: str, text: str) -> Reading:
    reading = Reading([])
    lines, follows_untimed = reading.lines, False
    for utterance in _UTTERANCE.finditer(text):
        speaker, bullets = utterance["speaker"], list(_BULLET.finditer(utterance["text"]))
        if _NO_WORDS.fullmatch(_BULLET.sub(" ", utterance["text"])) and re.search(r"0 |&=|\(", utterance["text"]):
            reading.remarks.add("utterance(s) hold no words, and were left out", examples=[speaker])
            continue
        if not bullets:
            reading.remarks.add("utterance(s) have no time bullet, and were left out", examples=[speaker])
            follows_untimed = True
            continue
        for bullet, written in zip(bullets, _BULLET.split(utterance["text"])[:: _BULLET.groups + 1], strict=False):
            start_s, end_s = float(bullet["start_ms"]) / 1000, float(bullet["end_ms"]) / 1000
            if follows_untimed and lines and (last_s := max(line.end_s for line in lines[-20:])) < start_s:
                lines.append(Line(last_s, start_s, REMOVED))  # someone speaks in this gap, so it is no pause
            lines.append(Line(start_s, end_s, speaker, words=untimed(_said(written))))
            follows_untimed = False
        if re.search(r"\w", re.sub(r"\[[^\]]*\]", "", utterance["text"][bullets[-1].end() :])):
            reading.remarks.add("utterance(s) go on after their last bullet, and were cut there", examples=[speaker])
            follows_untimed = True
    return reading
