"""The JSON of speech recognisers: WhisperX and Amazon Transcribe."""

import bisect
import itertools
import json
import re
from collections import defaultdict
from typing import Any

from tcc_core.errors import TccError
from tcc_core.records.recordings import REMOVED, Word
from tcc_core.turns import foreign, labels, said
from tcc_core.turns.lines import Line, Reading
from tcc_core.turns.tiers import MOST_SPEAKERS

_SPEAKER_KEYS = ("speaker", "speaker_label", "speaker_id", "speaker_name")
_OF_SPEAKERS = re.compile(r"speaker|spk|talker|who|role|person", re.IGNORECASE)
_OF_LABELS = ("label", "name", "tag")
_NOT_OF_SPEAKERS = ("text", "word", "language", "lang", "id", "start", "end", "type", "sentiment")


def _speaker(entry: dict[str, Any]) -> str:
    return next((str(entry[key]).strip() for key in _SPEAKER_KEYS if entry.get(key) is not None), "")


def _line(entry: dict[str, Any], start: str = "start", end: str = "end") -> Line | None:
    """None without times. WhisperX cannot align numbers, so such words are ordinary."""
    if entry.get(start) is None or entry.get(end) is None:
        return None
    return Line(float(entry[start]), float(entry[end]), _speaker(entry), text=str(entry.get("text", "")).strip())


def _word(entry: dict[str, Any]) -> Word:
    text, line = str(entry.get("word", entry.get("text", ""))).strip(), _line(entry)
    return Word(text, line.start_s, line.end_s) if line else Word(text)


def _words(entries: list[dict[str, Any]]) -> tuple[Word, ...]:
    return tuple(word for word in map(_word, entries) if word.text)


def _by_word(words: list[dict[str, Any]], reading: Reading) -> None:
    """Each run of one speaker's words is a turn. A word between two runs that lacks times or a speaker is nobody's."""
    placed = [(place, line) for place, word in enumerate(words) if (line := _line(word)) and line.speaker]
    used, last_place = 0, -1
    for speaker, group in itertools.groupby(placed, lambda each: each[1].speaker):
        places, lines = zip(*group, strict=True)
        start_s, end_s = lines[0].start_s, lines[-1].end_s
        if used and places[0] > last_place + 1 and reading.lines[-1].end_s < start_s:
            reading.lines.append(Line(reading.lines[-1].end_s, start_s, REMOVED))
        reading.lines.append(Line(start_s, end_s, speaker, words=_words(words[places[0] : places[-1] + 1])))
        used, last_place = used + places[-1] - places[0] + 1, places[-1]
    reading.remarks.add("word(s) beside a change of speaker lack times or a name, and were left out", len(words) - used)


def _whisperx(segments: list[dict[str, Any]]) -> Reading:
    """A segment's speaker is only the one who says most of it, so its words' speakers come first."""
    reading = Reading([])
    for segment in segments:
        words = segment.get("words") or []
        voices = {_speaker(word) for word in words} - {""}
        line = _line(segment)
        if line and len(voices | ({line.speaker} - {""})) <= 1:
            timed = _words(words or [segment] * ("word" in segment))
            timed = timed if not line.text or said.agree(line.text, timed) else ()
            reading.lines.append(line._replace(speaker=line.speaker or "".join(voices), words=timed))
        elif any(_speaker(word) and _line(word) for word in words):
            _by_word(words, reading)
        else:
            reading.remarks.add("segment(s) lack the times of their speakers, and were left out")
    return reading


def _other_speaker_key(segments: list[dict[str, Any]]) -> tuple[str, bool] | None:
    """The key that sorts the segments among a few names, and whether those are surely speakers'."""
    values = defaultdict(list)
    for segment in segments:
        for key, value in segment.items():
            if isinstance(value, str | int) and not isinstance(value, bool) and key not in _NOT_OF_SPEAKERS:
                values[key].append(str(value))
    few = {key: set(own) for key, own in values.items() if len(set(own)) <= MOST_SPEAKERS}
    for key, names in few.items():
        if _OF_SPEAKERS.search(key) or any(map(labels.is_role, names)):
            return key, key not in _OF_LABELS or all(map(labels.is_role, names))
    for key, names in few.items():
        are_names = all(name[:1].isupper() for name in names) and not labels.suggests_markers(key)
        if len(names) > 1 and (key in _OF_LABELS or (are_names and len(names) <= max(2, len(segments) // 2))):
            return key, False
    return None


def _segments(segments: list[dict[str, Any]]) -> Reading:
    is_named = any(_speaker(entry) for segment in segments for entry in (segment, *(segment.get("words") or [])))
    if is_named or not (found := _other_speaker_key(segments)):
        return _whisperx(segments)
    key, names_speakers = found
    reading = _whisperx([segment | {"speaker": segment.get(key)} for segment in segments])
    reading.names_speakers = names_speakers
    return reading


def _amazon_words(items: list[dict[str, Any]]) -> list[Word]:
    """Punctuation is an item of its own, without times."""
    words: list[Word] = []
    for item in items:
        text = "".join(str(each.get("content", "")) for each in item.get("alternatives", [])[:1])
        if line := _line(item, "start_time", "end_time"):
            words.append(Word(text, line.start_s, line.end_s))
        elif words:
            words[-1] = words[-1]._replace(text=words[-1].text + text)
    return [word for word in words if word.text]


def _with_words(lines: list[Line], words: list[Word]) -> list[Line]:
    """Each word goes to the last line that starts before its middle."""
    order = sorted(lines)
    starts, own = [line.start_s for line in order], defaultdict(list)
    for word in words if lines else ():
        middle_s = ((word.start_s or 0) + (word.end_s or 0)) / 2
        line = order[bisect.bisect_right(starts, middle_s) - 1]
        if line.start_s <= middle_s <= line.end_s:
            own[line].append(word)
    return [line._replace(words=tuple(own[line])) for line in lines]


def _amazon(name: str, results: dict[str, Any]) -> Reading:
    if not results.get("speaker_labels"):
        raise TccError(f"{name} is Amazon Transcribe JSON without speakers: transcribe with speaker partitioning.")
    lines = [_line(segment, "start_time", "end_time") for segment in results["speaker_labels"]["segments"]]
    reading = Reading(_with_words([line for line in lines if line], _amazon_words(results.get("items") or [])))
    reading.remarks.add("segment(s) lack the times of their speakers, and were left out", lines.count(None))
    return reading


def read(name: str, text: str) -> Reading:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise TccError(f"{name} is not valid JSON at line {error.lineno}: export it again.") from error
    except RecursionError:
        raise TccError(f"{name} is nested more deeply than a transcript can be.") from None
    segments = document
    if isinstance(document, dict):
        results = document.get("results")
        if isinstance(results, dict) and results.keys() & {"speaker_labels", "transcripts"}:
            return _amazon(name, results)
        segments = document.get("segments") or document.get("word_segments")
    if isinstance(segments, list) and any(isinstance(each, dict) and "start" in each for each in segments):
        return _segments(segments)
    raise foreign.refusal(name, foreign.kind_of_json(document))
