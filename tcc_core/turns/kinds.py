"""Which rows of a table of turns are speech, where a column such as "tier" or "type" says what each row is."""

import re
from collections import defaultdict

from tcc_core.errors import TccError
from tcc_core.names import name_key, vocabulary
from tcc_core.turns import labels, timelines
from tcc_core.turns.lines import Line
from tcc_core.turns.remarks import Remarks, listed

_OF_TIERS = re.compile(r"(tier|layer|modality)(name|id|type)?")
_OF_TYPES = re.compile(r"(event|segment|row|annotation|interval)?(type|kind|category|class|label)")
_SPEECH = re.compile(r"speech|spoken|sounding|talk|verbal|utterances?|transcript(ion)?|words?|phones?|ortho\w*")
_WAY_OF_SPEAKING = re.compile(
    r"(question|answer|response|reply|prompt|probe|followup|statement|backchannel|overlap|interruption|filler"
    r"|filledpause|turn|reading|segment|item|task)s?\d*"
)
_MOST_KINDS = 30


def _is_speech(kind: str) -> bool:
    return bool(_SPEECH.fullmatch(vocabulary(kind)))


def _is_spoken(kind: str) -> bool:
    return _is_speech(kind) or bool(_WAY_OF_SPEAKING.fullmatch(vocabulary(kind)))


def _is_no_speech(kind: str) -> bool:
    return not _is_spoken(kind) and (labels.says_nothing(kind) or labels.is_marker(kind))


def _is_titled(column: str) -> bool:
    return bool(_OF_TIERS.fullmatch(vocabulary(column)) or _OF_TYPES.fullmatch(vocabulary(column)))


def has_speech(cells: list[str]) -> bool:
    return any(vocabulary(kind) in ("speech", "utterance") for kind in set(cells))


def tells_kinds(column: str, cells: list[str]) -> bool:
    """By its title, or by setting rows of speech against other rows."""
    kinds = set(cells)
    return _is_titled(column) or (len(kinds) <= _MOST_KINDS and has_speech(cells) and not all(map(_is_spoken, kinds)))


def likely_speech(count: int, columns: dict[str, list[str]]) -> list[int]:
    """The places of the rows that their kinds alone suggest to be speech, among `count` rows."""
    places = list(range(count))
    for cells in columns.values():
        kinds = set(cells)
        wanted = set(filter(_is_speech, kinds)) or {kind for kind in kinds if not _is_no_speech(kind)}
        places = [place for place in places if cells[place] in wanted]
    return places


def _rows_left_out(column: str, cells: list[str], lines: list[Line], remarks: Remarks) -> set[int]:
    """The places of the rows that are no speech. Nobody speaks on two tiers at once, which settles unknown kinds."""
    places: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for place, (line, kind) in enumerate(zip(lines, cells, strict=True)):
        if kind and name_key(kind) != name_key(line.speaker):
            places[line.speaker][kind].append(place)
    left_out: set[int] = set()
    for own in places.values():
        speech = [lines[place] for kind in own if _is_speech(kind) for place in own[kind]]
        has_few_kinds = len(own) <= _MOST_KINDS
        for kind, rows in own.items():
            if _is_spoken(kind):
                continue
            is_beside_speech = (
                has_few_kinds
                and bool(speech)
                and (
                    bool(_OF_TIERS.fullmatch(vocabulary(column)))
                    or timelines.overlap_themselves([speech, [lines[place] for place in rows]])
                )
            )
            if _is_no_speech(kind) or is_beside_speech:
                left_out.update(rows)
                remarks.add(f"row(s) are no speech by their “{column}”, and were left out", len(rows), [kind])
            elif len(own) > 1 and has_few_kinds and not labels.sounds_spoken(kind):
                remarks.add(f"row(s) have a “{column}” that is not known, and count as speech", len(rows), [kind])
    return left_out


def only_speech(name: str, lines: list[Line], columns: dict[str, list[str]], remarks: Remarks) -> list[Line]:
    """`columns` are those that tell kinds, with a cell for each line."""
    left_out: set[int] = set()
    for column, cells in columns.items():
        left_out |= _rows_left_out(column, cells, lines, remarks)
        unknown = defaultdict(list)
        for place, (line, kind) in enumerate(zip(lines, cells, strict=True)):
            if place not in left_out and not _is_spoken(kind):
                unknown[kind].append(line)
        if len(unknown) > 1 and timelines.overlap_themselves(list(unknown.values())):
            raise TccError(
                f"In {name}, a speaker's rows lie over each other, with {listed(unknown)} under “{column}”: "
                "write “speech” there for what is said, or call the column “file” if it names recordings."
            )
    return [line for place, line in enumerate(lines) if place not in left_out]
