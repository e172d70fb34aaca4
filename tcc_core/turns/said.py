"""What was said in each turn, where the file tells. A label may also be a mere mark, such as "x" or "speech"."""

import bisect
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from tcc_core import spans
from tcc_core.names import name_key, vocabulary, words
from tcc_core.records.recordings import Word, Words
from tcc_core.turns import labels
from tcc_core.turns.lines import Line
from tcc_core.turns.remarks import Remarks
from tcc_core.turns.tiers import Spans, Tier

_NAMES_WORDS = re.compile(r"(trans[ck]ri\w+|te?xt|tx|ort|ortho\w*|utterances?|sentences?|words?|speech|content)")
_MARK_OF_SPEECH = re.compile(r"speech|speaking|spoken|sounding|talk(ing)?|voice|turn\d*|x+")
_NAME_IN_FRONT = re.compile(r"[^\W\d][\w .]{0,30}:\s+")
_WORD_LEVEL = labels.owner_and_level("Ann - words")[1]
_WORD_S = (0.12, 1.0)
"""The usual length of a word lies between these. Phones are shorter."""
_FEWEST_DIFFERENT_WORDS = 8


def names_words(name: str) -> bool:
    """Whether a tier's or a column's name suggests what was said, and nothing that is said about it."""
    return any(map(_NAMES_WORDS.fullmatch, words(name))) and not labels.suggests_markers(name)


def _length(text: str) -> int:
    """In words. In a script without spaces, two characters count as one."""
    unspaced = len(re.findall(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]", text))
    return max(sum(bool(re.search(r"[^\W\d_]", part)) for part in text.split()), unspaced // 2)


def spoken(texts: Sequence[str]) -> list[str]:
    """Without marks and notes."""
    marks = {
        text
        for text in set(texts)
        if not _length(text)
        or labels.is_note(text)
        or labels.is_role(text)
        or _MARK_OF_SPEECH.fullmatch(vocabulary(text))
    }
    rest = [text for text in texts if text not in marks]
    is_one_mark = len(rest) > 2 and len({re.sub(r"\d", "", text) for text in rest}) == 1
    return [] if is_one_mark else rest


def are_sentences(texts: Sequence[str]) -> bool:
    """Most of their words stand in sentences, or most of them sound spoken. Codes do neither."""
    said = spoken(texts)
    lengths = list(map(_length, said))
    in_sentences = sum(length for length in lengths if length > 2)
    return in_sentences > sum(lengths) / 2 or sum(map(labels.sounds_spoken, said)) > len(said) / 2


def _text(line: Line) -> str:
    return " ".join(word.text for word in line.words) or line.text


def _are_single_words(tier: Tier) -> bool:
    said = spoken(list(map(_text, tier.lines)))
    if not said or sum(map(_length, said)) > 1.2 * len(said):
        return False
    if tier.level or names_words(tier.name):
        return tier.level == _WORD_LEVEL or "word" in tier.name.lower()
    usual_s = statistics.median(line.end_s - line.start_s for line in tier.lines)
    return _WORD_S[0] < usual_s < _WORD_S[1] and len(set(said)) >= _FEWEST_DIFFERENT_WORDS


def _holds_words(tier: Tier, is_stated: bool) -> bool:
    """`is_stated` is for a format in which the text can be nothing but what was said."""
    texts = [text for line in tier.lines if (text := _text(line)) != tier.name]
    return bool(spoken(texts)) if is_stated else are_sentences(texts) or _are_single_words(tier)


def _seconds_within(lines: Sequence[Line], times: Spans) -> np.ndarray:
    if not times:
        return np.zeros(len(lines))
    until_starts = spans.elapsed(times, [line.start_s for line in lines])
    until_ends = spans.elapsed(times, [line.end_s for line in lines])
    return np.subtract(until_ends, until_starts)


def _by_turn(companion: Tier, speaker: Tier, others: Spans) -> dict[Line, list[Word]]:
    """The words of another tier. One of its lines that also lies over `others` is nobody's."""
    turns, lines = sorted(speaker.lines), sorted(companion.lines, key=lambda line: line.start_s)
    starts, are_timed, found = [turn.start_s for turn in turns], _are_single_words(companion), defaultdict(list)
    for line, own_s, other_s in zip(
        lines, _seconds_within(lines, speaker.times), _seconds_within(lines, others), strict=True
    ):
        if line.text and own_s > 4 * other_s and not labels.is_silence(line.text):
            place = max(bisect.bisect_right(starts, (line.start_s + line.end_s) / 2) - 1, 0)
            if turns[place].end_s <= line.start_s:
                place = min(place + 1, len(turns) - 1)
            is_timed = are_timed and line[:2] != turns[place][:2]
            found[turns[place]].append(Word(line.text, *line[:2]) if is_timed else Word(line.text))
    return found


def _from_companion(
    speaker: Tier, speakers: Sequence[Tier], unused: Sequence[Tier]
) -> tuple[str, dict[Line, list[Word]]]:
    """The name of the tier that transcribes a speaker's turns, and its words. The finest has their times."""
    owners = {name_key(each.owner) for each in speakers}
    others = spans.merge(span for each in speakers if each is not speaker for span in each.times)
    candidates = []
    for tier in unused:
        is_theirs = name_key(tier.owner) == name_key(speaker.owner) and 0 < tier.level <= _WORD_LEVEL
        is_theirs_by_file = bool(tier.person) and tier.person == speaker.person and names_words(tier.name)
        is_anybodys = name_key(tier.owner) not in owners and names_words(tier.name)
        if (is_theirs or is_anybodys) and _holds_words(tier, is_stated=False):
            found = _by_turn(tier, speaker, [] if is_theirs or is_theirs_by_file else others)
            rank = is_theirs or is_theirs_by_file, len(found), _are_single_words(tier)
            candidates.append((rank, tier.name, found))
    _, name, found = max(candidates, key=lambda candidate: candidate[0], default=((), "", {}))
    return name, found


def agree(text: str, timed: Sequence[Word]) -> bool:
    """Someone who corrects a sentence seldom corrects its timed words too, and then the sentence holds."""
    return "".join(words(text)) == "".join(words(" ".join(word.text for word in timed)))


def _own_words(line: Line, timed: Sequence[Word]) -> Sequence[Word]:
    return line.words or (timed if timed and agree(line.text, timed) else [Word(line.text)])


def _without_name(found: dict[Line, Sequence[Word]]) -> dict[Line, Sequence[Word]]:
    """Of one speaker, where most of their lines begin with the same name, as in "P: Yes"."""
    names = Counter(front[0] for said in found.values() if (front := _NAME_IN_FRONT.match(said[0].text)))
    if not names or 2 * max(names.values()) <= len(found):
        return found
    name = max(names, key=names.__getitem__)
    return {line: [said[0]._replace(text=said[0].text.removeprefix(name)), *said[1:]] for line, said in found.items()}


def words_of(speakers: Sequence[Tier], unused: Sequence[Tier], is_stated: bool, remarks: Remarks) -> dict[Line, Words]:
    """For those of the speakers' lines that have any. `unused` are the file's other tiers."""
    found: dict[Line, Sequence[Word]] = {}
    used: Counter[str] = Counter()
    for speaker in speakers:
        companion, beside = _from_companion(speaker, speakers, unused)
        if _holds_words(speaker, is_stated):
            found |= _without_name(
                {line: _own_words(line, beside.get(line, [])) for line in filter(_text, speaker.lines)}
            )
        elif beside:
            found |= _without_name(dict(beside))
            used[companion] += sum(map(len, beside.values()))
    remarks.add_each("tier(s) were read as what the speakers said", used)
    for tier in (tier for tier in unused if tier.name in used):
        lost = sum(bool(line.text) and not labels.is_silence(line.text) for line in tier.lines) - used[tier.name]
        remarks.add("label(s) lie in no speaker's turn or in several, so their words were left out", lost, [tier.name])
    return {line: Words(words=tuple(said), origin="given") for line, said in found.items()}
