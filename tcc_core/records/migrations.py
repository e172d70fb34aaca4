"""From each format to the next. These functions work on plain JSON values, and must never change their results."""

import datetime
from typing import Any

Values = dict[str, Any]
_DEMONSTRATIONS = {"acted": "acted", "voices": "control"}


def _labels(old: Values) -> Values:
    """Format 1 named a questionnaire only inside the label, as in “PHQ-9 ≥ 10”."""
    scale = old["positive"].rpartition(" ≥ ")[0] if old.get("cutoff") is not None else None
    return {"negative": old["negative"], "positive": old["positive"], "scale": scale, "cutoff": old.get("cutoff")}


def _file(old: Values) -> Values:
    """Format 1 kept only the times at which the participant speaks alone."""
    turns = None
    if old.get("turns") is not None:
        turns = {"participant": "participant", "turns": [[start, end, "participant"] for start, end in old["turns"]]}
    return old | {"turns": turns, "stats": old.get("heard")}


def _total(info: Values) -> float | None:
    try:
        return float(info["score"])
    except (KeyError, ValueError):
        return None


def _visit(old: Values, scale: str, label_is_derived: bool) -> Values:
    info, total = dict(old["info"]), _total(old["info"])
    if total is not None:
        del info["score"]
    return old | {
        "label": None if label_is_derived else old["label"],
        "date": info.pop("date", None),
        "scores": {} if total is None else {scale: total},
        "files": [_file(file) for file in old["files"]],
        "info": info,
    }


def cohort(old: Values) -> Values:
    labels = _labels(old["labels"])
    scale = labels["scale"] or ("PHQ-9" if old["source_format"] == "modma" else "score")
    visits = [_visit(visit, scale, labels["scale"] is not None) for visit in old["visits"]]
    totals = [visit["scores"][scale] for visit in visits if visit["scores"]]
    scales = []
    if labels["scale"] or totals:
        highest = old["labels"].get("highest") or max([27 if scale == "PHQ-9" else 100, *totals])
        scales.append({"name": scale, "highest": highest, "cutoff": labels["cutoff"]})
    withdrawn: list[Values] = [
        {"exact_id": None, "loose_id": loose_id, "files": []} for loose_id in old.get("erased", [])
    ]
    return old | {"labels": labels, "scales": scales, "visits": visits, "withdrawn": withdrawn}


def _facts(old: Values | None) -> Values | None:
    return old and old | {"labels": _labels(old["labels"])}


def _model_parts(old: Values) -> Values:
    """What runs and checkpoints share. Only the bundled ones, and validations of those, had a notice."""
    extractors = {"mfcc": {"identity": "mfcc", "revision": 1}}
    if old.get("encoder"):
        extractors["embedding"] = {"identity": old["encoder"], "revision": 1, "width": old.get("embedding_width", 0)}
    learned_from = old.get("trained_on") or old["cohort"]
    demonstration = _DEMONSTRATIONS.get(learned_from["name"]) if old.get("notice") else None
    return old | {"cohort": _facts(old["cohort"]), "extractors": extractors, "demonstration": demonstration}


def run(old: Values) -> Values:
    return _model_parts(old) | {"trained_on": _facts(old.get("trained_on"))}


def card(old: Values) -> Values:
    return _model_parts(old)


def run_of_format_2(old: Values) -> Values:
    """TCC always learned from nothing then. The command that repeats the run must now say so."""
    settings = old["settings"]
    is_tcc = settings.get("model", "tcc-kernel") in ("tcc-kernel", "tcc-softmax", "tcc-whisper")
    if is_tcc and settings.get("heads", 4) == 4 and old["command"].startswith("tcc train "):
        return old | {"command": f"{old['command']} --no-pretrained"}
    return old


def _with_valid_date(visit: Values) -> Values:
    """Format 3 checks dates. Text that is none is kept among the user's own columns."""
    try:
        datetime.date.fromisoformat(visit.get("date") or "2000-01-01")
    except ValueError:
        return visit | {"date": None, "info": visit["info"] | {"date (own)": visit["date"]}}
    return visit


def cohort_of_format_2(old: Values) -> Values:
    """All else that format 3 adds starts empty."""
    return old | {"visits": [_with_valid_date(visit) for visit in old["visits"]]}
