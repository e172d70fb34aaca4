"""ELAN's own files. The library for them reads only from disk, where an upload must not go."""

import dataclasses
from dataclasses import dataclass
from urllib.parse import unquote
from xml.parsers import expat

from tcc_core import limits
from tcc_core.errors import TccError
from tcc_core.turns.lines import Line, Reading

_UNITS_PER_SECOND = {"milliseconds": 1000, "PAL-frames": 25, "NTSC-frames": 30_000 / 1001}
_DEEPEST = 20
"""The format's elements lie five deep."""


@dataclass(slots=True)
class _Annotation:
    tier: str
    start_slot: str = ""
    end_slot: str = ""
    refers_to: str = ""
    """In place of slots, on a dependent tier."""
    text: str = ""


class _Document:
    """Collects what matters from the stream of elements. A tree of them all would take gigabytes."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.units = "milliseconds"
        self.origins: dict[str, float] = {}
        self.times: dict[str, float] = {}
        self.tiers: dict[str, dict[str, str]] = {}
        self.annotations: list[_Annotation] = []
        self.by_id: dict[str, _Annotation] = {}
        self._path: list[str] = []
        self._tier = ""
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = lambda _: self._path.pop()
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = self._refuse_entity
        parser.Parse(text, True)

    def _refuse_entity(self, *declaration: object) -> None:
        raise ValueError("ELAN declares no entities")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._path.append(tag)
        if len(self._path) > _DEEPEST:
            raise TccError(f"{self.name} is nested more deeply than an ELAN file can be.")
        if tag == "HEADER":
            self.units = attributes.get("TIME_UNITS") or self.units
        elif tag == "MEDIA_DESCRIPTOR":
            url = attributes.get("MEDIA_URL") or attributes.get("RELATIVE_MEDIA_URL", "")
            self.origins[unquote(url)] = float(attributes.get("TIME_ORIGIN") or 0)
        elif tag == "TIME_SLOT" and attributes.get("TIME_VALUE"):
            self.times[attributes["TIME_SLOT_ID"]] = float(attributes["TIME_VALUE"])
        elif tag == "TIER":
            self._tier = attributes["TIER_ID"]
            self.tiers[self._tier] = attributes
            limits.check_tiers(self.name, len(self.tiers))
        elif tag == "ALIGNABLE_ANNOTATION":
            self._add(attributes, _Annotation(self._tier, attributes["TIME_SLOT_REF1"], attributes["TIME_SLOT_REF2"]))
        elif tag == "REF_ANNOTATION":
            self._add(attributes, _Annotation(self._tier, refers_to=attributes.get("ANNOTATION_REF", "")))

    def _add(self, attributes: dict[str, str], annotation: _Annotation) -> None:
        self.annotations.append(annotation)
        if "ANNOTATION_ID" in attributes:
            self.by_id[attributes["ANNOTATION_ID"]] = annotation

    def _text(self, text: str) -> None:
        if self._path[-1:] == ["ANNOTATION_VALUE"] and self.annotations:
            self.annotations[-1].text += text


def _inherit_slots(document: _Document) -> None:
    """An annotation that refers to another has that one's times. Each reference is followed once."""
    for annotation in document.annotations:
        chain = []
        while annotation.refers_to in document.by_id:
            chain.append(annotation)
            parent = document.by_id[annotation.refers_to]
            annotation.refers_to = ""
            annotation = parent
        for child in chain:
            child.start_slot, child.end_slot = annotation.start_slot, annotation.end_slot


def _joined_over_unaligned_slots(document: _Document) -> list[_Annotation]:
    """Neighbours on a tier that meet at a slot without a time are one stretch."""
    joined: list[_Annotation] = []
    for annotation in document.annotations:
        last = joined[-1] if joined else None
        is_unaligned = annotation.start_slot and annotation.start_slot not in document.times
        if last and is_unaligned and (last.tier, last.end_slot) == (annotation.tier, annotation.start_slot):
            text = last.text if last.text == annotation.text else f"{last.text} {annotation.text}".strip()
            joined[-1] = dataclasses.replace(last, end_slot=annotation.end_slot, text=text)
        else:
            joined.append(annotation)
    return joined


def read(name: str, text: str) -> Reading:
    document = _Document(name, text)
    if document.units not in _UNITS_PER_SECOND or (document.units != "milliseconds" and any(document.origins.values())):
        raise TccError(f"{name} counts time in “{document.units}”: save it again in ELAN, which writes milliseconds.")
    per_second = _UNITS_PER_SECOND[document.units]
    reading = Reading(
        [],
        names_speakers=False,
        dependent_tiers={tier for tier, attributes in document.tiers.items() if attributes.get("PARENT_REF")},
        tier_owners={tier: attributes.get("PARTICIPANT", "").strip() for tier, attributes in document.tiers.items()},
        origins_s={url: origin / per_second for url, origin in document.origins.items()},
    )
    _inherit_slots(document)
    for each in _joined_over_unaligned_slots(document):
        start, end = document.times.get(each.start_slot), document.times.get(each.end_slot)
        if start is None or end is None:
            reading.remarks.add("annotation(s) are not aligned in time, and were left out", examples=[each.tier])
        else:
            reading.lines.append(Line(start / per_second, end / per_second, each.tier, text=each.text.strip()))
    if document.units != "milliseconds":
        reading.remarks.add(f"annotation(s) are timed in frames, at {per_second:.4g} a second", len(reading.lines))
    return reading
