"""Turns from annotation and transcription tools: Praat, ELAN, CLAN, subtitles and WhisperX."""

import html
import json
import re
from xml.etree import ElementTree

from tcc_core.turns.lines import Interval, Line, has_text, lines_of_tiers

_CUE_SPEAKER = re.compile(r"<v(?:\.\S+)? ([^>]+)>|\[([^\]]+)\]:|([^:\\<>]{1,60}): ")
"""As Teams, WhisperX and Zoom write it."""


def textgrid(text: str) -> list[Line]:
    from praatio.utilities.textgrid_io import parseTextgridStr

    tiers = [tier for tier in parseTextgridStr(text, True)["tiers"] if tier["class"] == "IntervalTier"]
    intervals = [
        Interval(tier["name"], float(start), float(end), label)
        for tier in tiers
        for start, end, label in tier["entries"]
    ]
    return lines_of_tiers(filter(has_text, intervals))


def elan(text: str) -> list[Line]:
    """The library for this format reads only from disk, where an upload must never go."""
    document = ElementTree.fromstring(text)
    slots = [slot for slot in document.iter("TIME_SLOT") if "TIME_VALUE" in slot.attrib]
    time_s = {slot.attrib["TIME_SLOT_ID"]: int(slot.attrib["TIME_VALUE"]) / 1000 for slot in slots}
    return lines_of_tiers(
        Interval(
            tier.attrib["TIER_ID"],
            time_s[annotation.attrib["TIME_SLOT_REF1"]],
            time_s[annotation.attrib["TIME_SLOT_REF2"]],
            annotation.findtext("ANNOTATION_VALUE") or "",
        )
        for tier in document.iter("TIER")
        if "PARENT_REF" not in tier.attrib  # such a tier annotates another
        for annotation in tier.iter("ALIGNABLE_ANNOTATION")
    )


def chat(text: str) -> list[Line]:
    import pylangacq

    utterances = pylangacq.CHAT.from_strs([text], strict=False).utterances()
    return [
        Line(each.time_marks[0] / 1000, each.time_marks[1] / 1000, each.participant)
        for each in utterances
        if each.time_marks and each.participant
    ]


def subtitles(text: str) -> list[Line]:
    """A cue that names nobody is nobody's, and so is never taken for the participant's."""
    import pysubs2

    lines = []
    for cue in pysubs2.SSAFile.from_string(
        text, "vtt" if text.lstrip().startswith("WEBVTT") else "srt", keep_html_tags=True
    ):
        named = _CUE_SPEAKER.match(cue.text)
        speaker = next(filter(None, named.groups())) if named else ""
        lines.append(Line(cue.start / 1000, cue.end / 1000, html.unescape(speaker).strip()))
    return lines


def whisperx(text: str) -> list[Line]:
    document = json.loads(text)
    segments = document["segments"] if isinstance(document, dict) else document
    return [Line(float(each["start"]), float(each["end"]), str(each.get("speaker", ""))) for each in segments]
