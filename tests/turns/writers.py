"""Turns files as each tool writes them. A tier is a list of (start_s, end_s, label)."""

import json
import tempfile
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

PRAAT_FORMS = ("text", "short text", "chronological text", "binary")


def _quoted(text):
    return '"' + text.replace('"', '""') + '"'


def textgrid(tiers, points=()):
    """The short form, with empty intervals in the gaps."""
    end = max(stop for own in tiers.values() for _, stop, _ in own) + 1
    rows = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", 0, end, "<exists>", len(tiers) + bool(points)]
    for name, own in tiers.items():
        intervals, last = [], 0
        for start, stop, label in [*own, (end, end, "")]:
            intervals += [each for each in ((last, start, ""), (start, stop, label)) if each[0] < each[1]]
            last = stop
        rows += ['"IntervalTier"', _quoted(name), 0, end, len(intervals)]
        rows += [value for start, stop, label in intervals for value in (start, stop, _quoted(label))]
    if points:
        rows += ['"TextTier"', '"beeps"', 0, end, len(points), *(f'{time}\n"beep"' for time in points)]
    return "".join(f"{row}\n" for row in rows)


def saved_by_praat(grid, form):
    """In one of PRAAT_FORMS, or as a "table"."""
    import parselmouth
    from parselmouth.praat import call

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "grid")
        path.write_text(grid, "utf-8")
        opened = parselmouth.read(str(path))
        if form == "table":
            call(call(opened, "Down to Table", False, 6, True, True), "Save as tab-separated file", str(path))
        else:
            call(opened, f"Save as {form} file", str(path))
        return path.read_bytes()


def eaf(tiers, media=None, attributes=None, units="milliseconds"):
    """`media` gives each linked file's origin in ms, and `attributes` a tier's further ones as XML."""
    slots, body = [], []
    for name, own in tiers.items():
        body.append(f"<TIER TIER_ID={quoteattr(name)} {(attributes or {}).get(name, '')}>")
        for start, end, label in own:
            first = len(slots)
            for time in (start, end):
                slots.append(f'<TIME_SLOT TIME_SLOT_ID="t{len(slots)}" TIME_VALUE="{round(time * 1000)}"/>')
            body.append(
                f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{first}" TIME_SLOT_REF1="t{first}" '
                f'TIME_SLOT_REF2="t{first + 1}"><ANNOTATION_VALUE>{escape(label)}</ANNOTATION_VALUE>'
                "</ALIGNABLE_ANNOTATION></ANNOTATION>"
            )
        body.append("</TIER>")
    linked = [
        f'<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/{url}" TIME_ORIGIN="{ms}"/>' for url, ms in (media or {}).items()
    ]
    header = ['<?xml version="1.0" encoding="UTF-8"?>', "<ANNOTATION_DOCUMENT>", f'<HEADER TIME_UNITS="{units}">']
    return "\n".join(
        [*header, *linked, "</HEADER>", "<TIME_ORDER>", *slots, "</TIME_ORDER>", *body, "</ANNOTATION_DOCUMENT>"]
    )


def clock(time_s, style="vtt"):
    seconds, ms = divmod(round(time_s * 1000), 1000)
    hours, minutes, seconds = seconds // 3600, seconds // 60 % 60, seconds % 60
    if style == "teams":
        return f"{hours}:{minutes}:{seconds}.{ms}"
    text = f"{hours:02}:{minutes:02}:{seconds:02}.{ms:03}"
    return {"vtt": text, "srt": text.replace(".", ","), "short": text[3:]}[style]


def subtitles(rows, style="vtt", voice="{who}: {text}"):
    """`rows` are (start_s, end_s, who, text), here and below."""
    cues = []
    for number, (start, end, who, text) in enumerate(rows, 1):
        said = voice.format(who=who, text=text) if who else text
        cues.append(f"{number}\n{clock(start, style)} --> {clock(end, style)}\n{said}\n")
    return "\n".join(cues if style == "srt" else ["WEBVTT\n", *cues])


def chat(rows):
    """A speaker's rows in a row are one utterance, with a bullet on each of its lines."""
    lines, last = ["@UTF8", "@Begin"], None
    for start, end, who, text in rows:
        lines.append(f"{'' if who == last else f'*{who}:'}\t{text} \x15{round(start * 1000)}_{round(end * 1000)}\x15")
        last = who
    return "\n".join([*lines, "@End\n"])


def whisperx(rows, per_segment=1):
    segments = []
    for first in range(0, len(rows), per_segment):
        own = rows[first : first + per_segment]
        words = [{"word": text, "start": start, "end": end, "speaker": who} for start, end, who, text in own]
        end = max(word["end"] for word in words)
        segments.append({"start": own[0][0], "end": end, "speaker": own[0][2], "words": words})
    return json.dumps({"segments": segments})
