"""A transcript as a Praat TextGrid and as WebVTT. Both can be given back as turns."""

import html
from collections.abc import Callable, Iterable

from tcc_core.features.words.transcripts import Transcript
from tcc_core.turns.writing import textgrid_of

_SHORTEST_S = 0.001
_NO_WORDS = "[unintelligible]"
"""Of speech that has none. An empty interval would be read back as silence."""

Entry = tuple[float, float, str]


def _in_a_row(entries: Iterable[Entry]) -> list[Entry]:
    """A tier's intervals may neither overlap nor lack a length, so such a text joins the one before it."""
    row: list[Entry] = []
    for start_s, end_s, text in entries:
        if row and end_s - max(start_s, row[-1][1]) < _SHORTEST_S:
            row[-1] = (*row[-1][:2], f"{row[-1][2]} {text}")
        else:
            start_s = max(start_s, row[-1][1]) if row else start_s
            row.append((start_s, max(end_s, start_s + _SHORTEST_S), text))
    return row


def _stretches(transcript: Transcript) -> list[tuple[float, float, str, str]]:
    """Its lines, and the turns that have none, with their speakers and texts."""
    named = {line.speaker for line in transcript.lines}
    rest = [turn for turn in transcript.turns.timeline if turn[2] not in named] if transcript.turns else []
    every = [(line.start_s, line.end_s, line.speaker, line.text) for line in transcript.lines]
    every += [(*turn, "") for turn in rest]
    return [
        (start_s, end_s, transcript.speaker_title(speaker), text or _NO_WORDS)
        for start_s, end_s, speaker, text in sorted(every, key=lambda each: each[0])
    ]


def to_textgrid(transcript: Transcript, duration_s: float) -> bytes:
    """A tier for each speaker, and one of their words where those have times."""
    stretches, tiers = _stretches(transcript), {}
    for name in dict.fromkeys(speaker for _, _, speaker, _ in stretches):
        tiers[name] = _in_a_row((start, end, text) for start, end, speaker, text in stretches if speaker == name)
        lines = [line for line in transcript.lines if transcript.speaker_title(line.speaker) == name]
        if any(line.has_word_times for line in lines):
            timed = [(start, end, text) for line in lines for text, start, end in line.timed_words()]
            tiers[f"{name} - words"] = _in_a_row(timed)
    return textgrid_of(tiers, duration_s)


def _clock(time_s: float) -> str:
    minutes, milliseconds = divmod(round(time_s * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def to_vtt(transcript: Transcript, duration_s: float) -> bytes:
    cues = ["WEBVTT"]
    for start_s, end_s, speaker, text in _stretches(transcript):
        said = html.escape(" ".join(text.split()), quote=False)
        cues.append(f"{_clock(start_s)} --> {_clock(end_s)}\n<v {html.escape(speaker, quote=False)}>{said}")
    return ("\n\n".join(cues) + "\n").encode(errors="replace")


WRITERS: dict[str, Callable[[Transcript, float], bytes]] = {"TextGrid": to_textgrid, "vtt": to_vtt}
"""By the file's ending."""
