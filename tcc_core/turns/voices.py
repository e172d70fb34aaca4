"""Who speaks in each cue of a subtitle file. One file marks its speakers in one way, which its cues show."""

import html
import re
from collections import Counter
from typing import NamedTuple

from tcc_core.turns import labels
from tcc_core.turns.remarks import Remarks
from tcc_core.turns.tiers import MOST_SPEAKERS

_TAG = re.compile(r"<v(?:\.[^\s>]{1,100})?\s+(?P<name>[^>]{1,200})>")
_MARKUP = re.compile(r"<(?!v[\s.])(?:/?(?:[vbiuc]|font|lang|ruby|rt)\b|\d+:)[^>]{0,200}>")
_ROW = r"(?m)^(?:- ?|>> ?)?"
_IN_BRACKETS = re.compile(_ROW + r"\[(?P<name>[^\]\n]{1,200})\]:")
_BEFORE_COLON = re.compile(r"(?m)^(?:- |>> ?)?(?P<name>[^:\\<>\n]{1,60})(?::(?:\s|$)|：)")
_OWN_ROW = re.compile(r"(?m)^(?P<name>[^\n:]{1,60})\n")
_BRACKETS_ALONE = re.compile(_ROW + r"[\[({<](?P<name>[^\])}>\n]{1,60})[\])}>]:?(?=\s*\S)")
_LOOSE_MARKS = (
    _BRACKETS_ALONE,
    re.compile(_ROW + r"(?P<name>[^\W\d_][^:\\<>\n]{0,59}):(?!//)(?!(?<=\d:)\d)"),
    re.compile(_ROW + r"(?P<name>[^\W\d_][^:\n]{0,59}?) [-–—|>] "),
    _OWN_ROW,
)
"""These are also found in what is said, so they mark speakers only where the cues agree."""
_NEW_VOICE = re.compile(r"\n(?:- |>>)\s*\w")
_ROLE_AFTER_SENTENCE = re.compile(r"[.?!…]\s+([A-Z][\w ]{1,30}):")


class Voiced(NamedTuple):
    names: list[str]
    """An empty one stands for a voice that has no name."""
    said: str


class _Marking(NamedTuple):
    pattern: re.Pattern[str]
    names: Counter[str]
    """How many cues each starts."""


def _is_prose(name: str) -> bool:
    """As in "and then I said: no"."""
    return " " in name and any(word.islower() for word in name.split()) and not labels.is_role(name)


def _looks_like_name(name: str) -> bool:
    if labels.is_role(name):
        return True
    is_said = _is_prose(name) or name.islower() or name.endswith((",", "?", "!")) or not name[:1].isalpha()
    return not (is_said or labels.says_nothing(name) or labels.is_unclear_speech(f"[{name}]"))


def _starts(pattern: re.Pattern[str], texts: list[str]) -> Counter[str]:
    return Counter(found["name"].strip() for text in texts if (found := pattern.match(text)))


def _before_colons(texts: list[str]) -> _Marking:
    """A colon may also be part of what was said. A name is one that starts some cue, and is no lone phrase."""
    starts = _starts(_BEFORE_COLON, texts)
    are_few = len(starts) + (starts.total() < len(texts)) <= 2
    names = {name: count for name, count in starts.items() if count > 1 or are_few or not _is_prose(name)}
    return _Marking(_BEFORE_COLON, Counter(names))


def _loose(pattern: re.Pattern[str], texts: list[str]) -> _Marking:
    """Its names are roles, or they are few and come back."""
    names = Counter({name: count for name, count in _starts(pattern, texts).items() if _looks_like_name(name)})
    start_most = names.total() > 2 / 3 * len(texts) and len(names) <= min(max(2, len(texts) // 2), MOST_SPEAKERS)
    recurring = [name for name, count in names.items() if count > 1]
    if start_most and (len(names) > 1 or recurring):
        return _Marking(pattern, names)
    has_roles = any(map(labels.is_role, names))
    take_turns = pattern is not _OWN_ROW and (has_roles or 1 < len(recurring) <= MOST_SPEAKERS)
    kept = [name for name in names if labels.is_role(name) or (take_turns and name in recurring)]
    return _Marking(pattern, Counter({name: names[name] for name in kept}))


def _marking(texts: list[str], is_bare: bool) -> _Marking:
    for pattern in (_TAG, _IN_BRACKETS):
        if names := Counter(found["name"].strip() for text in texts for found in pattern.finditer(text)):
            return _Marking(pattern, names)
    first_rows = _starts(_OWN_ROW, texts)
    if is_bare and first_rows.total() == len(texts) and len(first_rows) <= max(2, len(texts) // 2):
        return _Marking(_OWN_ROW, first_rows)  # Teams' transcript as plain text
    markings = [_before_colons(texts), *(_loose(pattern, texts) for pattern in _LOOSE_MARKS)]
    return max(markings, key=lambda marking: (marking.names.total(), all(map(_looks_like_name, marking.names))))


def _within_text(marking: _Marking) -> re.Pattern[str]:
    """The file's own names, where one takes over in the middle of a row."""
    names = "|".join(re.escape(name) for name, _ in marking.names.most_common(4 * MOST_SPEAKERS))
    bracketed = r"|[\[(](?P<bracketed>" + names + r")[\])]" if marking.pattern is _BRACKETS_ALONE else ""
    return re.compile(rf"(?<!\w)(?P<name>{names})\]?[:：](?!\d){bracketed}")


def _voiced(text: str, marking: _Marking, within: re.Pattern[str]) -> Voiced:
    def is_name(found: re.Match[str]) -> bool:
        name = found["name"].strip()
        is_newcomer = marking.pattern is _BEFORE_COLON and found.start() > 0 and _looks_like_name(name)
        return name in marking.names or labels.is_role(name) or is_newcomer

    marks = [found for found in marking.pattern.finditer(text) if is_name(found)]
    if not marks:
        return Voiced([], text)
    names = [found["name"] for found in marks]
    before = text[: marks[0].start()].strip()
    if re.search(r"\w", before) and not labels.says_nothing(before):
        names.append("")  # the last cue's speaker may be finishing
    ends = [found.start() for found in marks[1:]] + [len(text)]
    parts = [text[found.end() : end] for found, end in zip(marks, ends, strict=True)]
    for part in parts:
        names += [found[found.lastgroup or 0] for found in within.finditer(part)]
        names += filter(labels.is_role, _ROLE_AFTER_SENTENCE.findall(part))
        if _NEW_VOICE.search(part.strip()):
            names.append("")
    return Voiced(list(dict.fromkeys(html.unescape(name).strip() for name in names)), " ".join(parts).strip())


def of_cues(written: list[str], is_bare: bool, remarks: Remarks) -> list[Voiced]:
    """`is_bare` is for a file that starts with a cue's times."""
    texts = [_MARKUP.sub("", text).strip() for text in written]
    marking = _marking(texts, is_bare)
    if not marking.names:
        return [Voiced([], text) for text in texts]
    if marking.pattern is _BEFORE_COLON and len(marking.names) + (marking.names.total() < len(texts)) > 2:
        lone = [name for name, count in marking.names.items() if count == 1 and not labels.is_role(name)]
        remarks.add_each("name(s) start only one cue, and were taken for speakers", lone)
    within = _within_text(marking)
    return [_voiced(text, marking, within) for text in texts]
