"""When two ids are the same person."""

import hashlib
import re
import unicodedata

from tcc_core.cohorts.manifest import Visit


def loose(text: str) -> str:
    """An id without its letter case, separators and leading zeros, which spreadsheets and typists change."""
    runs = re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFKC", text).casefold())
    return "-".join(run.lstrip("0") or "0" if run.isdigit() else run for run in runs)


def person_hash(participant: str) -> int:
    return int(hashlib.sha256(loose(participant).encode()).hexdigest()[:15], 16)


def audio_hashes(visit: Visit) -> set[int]:
    return {int(file.heard.identity[:15], 16) for file in visit.files if file.heard}


def may_share_ids(first_format: str, second_format: str) -> bool:
    """E-DAIC contains DAIC-WOZ under the same ids. A table may describe any corpus."""
    formats = {first_format, second_format}
    return len(formats) == 1 or "table" in formats or formats == {"daic-woz", "e-daic"}
