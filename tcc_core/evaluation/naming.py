"""Telling runs apart by what differs between them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from tcc_core.evaluation.targets import target_of
from tcc_core.records.runs import RunInfo
from tcc_core.storage import checkpoint_store

TESTED = {
    "speaker": "new people",
    "paper": "the same people (paper's protocol)",
    "official": "the official split",
    "site": "a new site",
    "external": "another cohort",
}
"""The coin-toss control has only the first two, so this order gives them the same colours in every chart."""


def _model(info: RunInfo, saved: Mapping[str, str]) -> str:
    if info.id in saved:
        return f"{saved[info.id]} ({info.model_title})"
    return info.scorer_title


def _traits(info: RunInfo) -> list[str]:
    """In the same order for every run."""
    settings, facts = info.settings, info.cohort
    last_seed = settings.seed + settings.seeds - 1
    encoder = info.extractors.get("embedding")
    return [
        f"on {facts.name}",
        f"tested on {TESTED[info.protocol]}",
        f"for {target_of(facts).words.aim}",
        f"task {settings.task}" if settings.task else "all speech",
        f"seeds {settings.seed} to {last_seed}" if settings.seeds > 1 else f"seed {settings.seed}",
        f"{settings.folds} fold{'s' if settings.folds > 1 else ''}" if info.protocol == "speaker" else "",
        f"encoder {settings.encoder or encoder.identity.rpartition('-')[0]}" if encoder else "",
        f"columns of {settings.features}" if settings.features else "",
        f"centred on {settings.reference}" if settings.reference else "adapted to sites" if settings.adapts else "",
        "reproduction" if info.reproduction else "",
        f"{settings.max_steps} steps" if settings.max_steps else "",
        "" if settings.early_stopping else "no early stopping",
        "" if settings.augment else "no augmentation",
        "single turns" if settings.sampling == "turns" else "",
        "equal classes" if settings.balance_speakers else "",
        f"{facts.visits} visits",
    ]


def _differences(infos: Sequence[RunInfo], skipped: int = 0) -> list[list[str]]:
    """For each run, the traits that do not hold for all. The first `skipped` traits are shown anyway."""
    traits = [_traits(info)[skipped:] for info in infos]
    differing = [place for place, values in enumerate(zip(*traits, strict=True)) if len(set(values)) > 1]
    found = [[own[place] for place in differing if own[place]] for own in traits]
    alike, seen = Counter(map(tuple, found)), Counter[tuple[str, ...]]()
    for info, own in sorted(zip(infos, found, strict=True), key=lambda pair: pair[0].created):
        if alike[key := tuple(own)] > 1:
            seen[key] += 1
            own.append(f"version {seen[key]} of {info.created[:10]}")
    return found


def run_titles(infos: Sequence[RunInfo]) -> dict[str, str]:
    """By id: the model, cohort and test, and whatever else tells a run from the others in this list."""
    saved, groups = checkpoint_store.names_by_run(), defaultdict(list)
    for info in infos:
        total = f" for the {info.settings.target} total" if info.settings.target else ""
        adapted = ", adapted to sites" if info.settings.adapts else ""
        apart = ", reproduction" if info.reproduction else ""
        tested = "trained elsewhere" if info.outside else f"tested on {TESTED[info.protocol]}"
        where = f"on {info.cohort.name}, {tested}"
        groups[f"{_model(info, saved)}{total} {where}{adapted}{apart}"].append(info)
    titles = {}
    for title, group in groups.items():
        for info, differences in zip(group, _differences(group, skipped=2), strict=True):
            titles[info.id] = f"{title} ({', '.join(differences)})" if differences else title
    return {info.id: titles[info.id] for info in infos}


def pair_names(first: RunInfo, second: RunInfo) -> tuple[str, str]:
    """Their models, with their cohorts if those differ, or with all that differs if the models are the same."""
    if first.id == second.id:
        return "first", "second"
    saved = checkpoint_store.names_by_run()
    models = _model(first, saved), _model(second, saved)
    if models[0] == models[1]:
        one, other = (" ".join([models[0], ", ".join(own)]).strip() for own in _differences([first, second]))
        return one, other
    one, other = (
        model
        + (f" on {info.cohort.name}" if first.cohort.name != second.cohort.name else "")
        + (", adapted to sites" if info.settings.adapts else "")
        for model, info in zip(models, (first, second), strict=True)
    )
    return one, other
