"""Which recording each row of a table of turns belongs to, whatever its column is called.

A recording is one timeline. Where several share a table, they lie over each other until the right column parts them.
"""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from pathlib import PurePosixPath

from tcc_core import spans
from tcc_core.audio.folders import AUDIO_SUFFIXES
from tcc_core.names import words
from tcc_core.turns.lines import Line
from tcc_core.turns.remarks import Remarks

_HINTS = {"file", "filename", "recording", "audio", "wav", "participant", "subject", "patient", "session", "visit"}
_CHANCE_OVERLAP = 0.1
"""Recognisers let one speaker's segments overlap a little, but by less than this share."""


def _grouped(lines: Iterable[Line], keys: Iterable[Hashable]) -> list[list[Line]]:
    groups = defaultdict(list)
    for line, key in zip(lines, keys, strict=True):
        groups[key].append(line)
    return list(groups.values())


def _seconds(lines: Iterable[Line]) -> float:
    return spans.length(spans.merge((line.start_s, line.end_s) for line in lines))


def _spoken_s(lines: list[Line]) -> float:
    """Summed over the speakers and the recordings. Time in which one overlaps themself counts once."""
    return sum(map(_seconds, _grouped(lines, ((line.recording, line.speaker) for line in lines))))


def overlap_themselves(groups: list[list[Line]]) -> bool:
    """Whether a speaker's lines in one group lie over their lines in another."""
    each_s = [_spoken_s(group) for group in groups]
    shared_s = sum(each_s) - _spoken_s([line for group in groups for line in group])
    return shared_s > _CHANCE_OVERLAP * (sum(each_s) - max(each_s)) + 1e-6


def _has_several_speakers(lines: list[Line]) -> bool:
    return len({line.speaker for line in lines}) > 1


def _are_stacked_conversations(lines: list[Line], values: Sequence[str]) -> bool:
    """Blocks of rows with several speakers each, whose times start again from one block to the next."""
    keys = [(line.recording, value) for line, value in zip(lines, values, strict=True)]
    blocks = _grouped(lines, keys)
    if sum(1 for _ in itertools.groupby(keys)) > len(blocks):
        return False
    return any(
        first[0].recording == second[0].recording
        and _has_several_speakers(first)
        and _has_several_speakers(second)
        and _seconds(first) + _seconds(second) - _seconds(first + second) > min(_seconds(first), _seconds(second)) / 4
        for first, second in itertools.pairwise(blocks)
    )


def _are_audio_files(values: Iterable[str]) -> bool:
    return all(PurePosixPath(value.casefold()).suffix in AUDIO_SUFFIXES for value in set(values))


def _describes_rows(lines: list[Line], values: Sequence[str]) -> bool:
    """As a row's number or its confidence does. Recordings of one row each would all lie over each other."""
    if len(set(values)) <= len(lines) / 2:
        return False
    is_counter = list(values) in ([str(first + n) for n in range(len(values))] for first in (0, 1))
    return is_counter or sum(line.end_s - line.start_s for line in lines) < _seconds(lines) * len(set(values)) / 4


def _parts_recordings(lines: list[Line], values: Sequence[str]) -> bool:
    groups = _grouped(lines, values)
    if _are_audio_files(values) and not lines[0].recording and any(map(_has_several_speakers, groups)):
        return True  # which a file for each speaker or each turn does not
    if len(groups) < 2 or _describes_rows(lines, values):
        return False
    return overlap_themselves(groups) or _are_stacked_conversations(lines, values)


def _filled_down(cells: list[str]) -> list[str]:
    """A spreadsheet may name a recording on its first row only."""
    filled: list[str] = []
    for cell in cells:
        filled.append(cell or (filled[-1] if filled else ""))
    return filled


def _named(lines: list[Line], columns: list[list[str]]) -> list[Line]:
    """Where it takes two columns, such as a participant and a visit, "_" joins their values."""
    return [
        line._replace(recording="_".join(filter(None, [line.recording, *values])))
        for line, *values in zip(lines, *columns, strict=True)
    ]


def _parting_columns(lines: list[Line], columns: dict[str, list[str]]) -> list[str]:
    """In the table's order. Each is needed, since the recordings still lie over each other without it."""

    def likelihood(column: str) -> tuple[bool, bool, bool, int]:
        values = columns[column]
        is_hinted = not _HINTS.isdisjoint(words(column))
        parted_s = sum(map(_spoken_s, _grouped(lines, values)))
        return _are_audio_files(values), is_hinted, _are_stacked_conversations(lines, values), round(parted_s)

    chosen: set[str] = set()
    while found := [name for name in columns if name not in chosen and _parts_recordings(lines, columns[name])]:
        best = max(found, key=likelihood)
        chosen.add(best)
        lines = _named(lines, [columns[best]])
    return [name for name in columns if name in chosen]


def with_recordings(
    lines: list[Line], named: list[str], columns: dict[str, list[str]], telling: list[int], remarks: Remarks
) -> list[Line]:
    """Each line with its recording.

    `named` has the cells of a column such as "file", and `columns` are those with no known meaning. Only the lines at
    the places in `telling` are evidence, since gaze and gesture lie over speech within one recording too.
    """
    lines = _named(lines, [_filled_down(named)])
    filled = {name: _filled_down(cells) for name, cells in columns.items() if telling and cells[0]}
    evidence = {name: [cells[place] for place in telling] for name, cells in filled.items()}
    chosen = _parting_columns([lines[place] for place in telling], evidence)
    lines = _named(lines, [filled[name] for name in chosen])
    if len({line.recording for line in lines}) > 1:
        remarks.add_each("column(s) were taken to tell the recordings apart", chosen)
        for cells in filter(any, [named, *(columns[name] for name in chosen)]):
            remarks.add("row(s) name no recording, and go with the row above", cells.count(""))
    return lines
