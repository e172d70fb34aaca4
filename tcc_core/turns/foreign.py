"""Naming the formats that are not read, so that nobody is told to repair a sound file."""

import re
from typing import Any

from tcc_core.errors import TccError

FORMAT_NAMES = (
    "RTTM, TextGrid, ELAN, VTT, SRT, CHAT, WhisperX or Amazon JSON, Audacity labels, "
    "or a table of start, end and speaker"
)
_BINARY = {
    "a PDF": rb"%PDF-",
    "an RTF document": rb"\{\\rtf",
    "an old Word or Excel file": rb"\xd0\xcf\x11\xe0",
    "a recording": rb"RIFF....(WAVE|AVI )|RF64|fLaC|OggS|ID3[\x02-\x04]|FORM....AIF|....ftyp|\x1aE\xdf\xa3|#!AMR"
    rb"|\xff[\xf1-\xfb]|0&\xb2u|caff\0",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a",
    "a compressed file": rb"\x1f\x8b|7z\xbc\xaf|Rar!",
    "an Audacity project or another database": rb"SQLite format",
}
_ARCHIVES = {"word/document.xml": "a Word document", "content.xml": "an OpenDocument file"}
_TEXT = {
    "a Transcriber file": r"<Trans[\s>]",
    "an EXMARaLDA transcription": r"<(basic|segmented)-transcription",
    "a FOLKER transcription": r"<folker-transcription",
    "a TEI document": r"<TEI[\s>]",
    "TTML subtitles": r"<tt[\s>]",
    "a web page": r"(?i)<html[\s>]",
    "SubStation subtitles": r"\A\[Script Info\]",
    "YouTube's SBV subtitles": r"\A\d:\d\d:\d\d\.\d{3},\d:\d\d:\d\d\.\d{3}\n(?!\d+:)",
    "XML that is not ELAN's": r"\A<(\?xml|!DOCTYPE|\w+( [^>]*)?>\s*<)",
}
_JSON_KEYS = {
    "AssemblyAI JSON": {"audio_url", "audio_duration", "acoustic_model"},
    "Rev JSON": {"monologues"},
    "Azure Speech JSON": {"recognizedPhrases"},
    "whisper.cpp JSON": {"systeminfo"},
    "Hugging Face pipeline JSON": {"chunks"},
}


def refusal(name: str, kind: str) -> TccError:
    return TccError(f"{name} is {kind}, from which turns are not read. Give them as {FORMAT_NAMES}.")


def kind_of_bytes(data: bytes) -> str | None:
    return next((kind for kind, sign in _BINARY.items() if re.match(sign, data, re.DOTALL)), None)


def kind_of_archive(members: list[str]) -> str | None:
    """None for a workbook."""
    if any(member.startswith("xl/") for member in members):
        return None
    return next((kind for member, kind in _ARCHIVES.items() if member in members), "a zip archive")


def kind_of_text(head: str) -> str | None:
    if not head.startswith(("<", "[", "0:")):
        return None
    return next((kind for kind, sign in _TEXT.items() if re.search(sign, head)), None)


def kind_of_json(document: Any) -> str:
    if isinstance(document, dict):
        results = document.get("results")
        if isinstance(results, dict) and results.keys() & {"channels", "utterances"}:
            return "Deepgram JSON"
        if isinstance(results, list) and results and isinstance(results[0], dict) and "alternatives" in results[0]:
            return "Speechmatics JSON" if "start_time" in results[0] else "Google Speech-to-Text JSON"
        for kind, keys in _JSON_KEYS.items():
            if keys & document.keys():
                return kind
        if "utterances" in document:
            return "JSON with “utterances”, as AssemblyAI writes it"
    return "JSON without timed segments"
